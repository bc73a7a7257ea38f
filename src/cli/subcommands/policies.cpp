// The subcommands for writing policies: `lint`, `test`, `fmt`, `init`, `import` and `export`.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <iterator>
#include <map>
#include <memory>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "authoring/compilation.hpp"
#include "authoring/examples.hpp"
#include "authoring/export/export.hpp"
#include "authoring/import/import.hpp"
#include "authoring/lint/lint.hpp"
#include "authoring/starter.hpp"
#include "base/display.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "cli/subcommand.hpp"
#include "effect/limits.hpp"
#include "guard/layers.hpp"
#include "host/files.hpp"
#include "host/places.hpp"
#include "host/system_host.hpp"
#include "policy/syntax/diagnostic.hpp"
#include "policy/syntax/format.hpp"

namespace seatbelt {
namespace {

int explain_code(std::string_view typed) {
  for (const CodeInfo& info : all_codes()) {
    const std::string name = name_of(info.code);
    if (lower(typed) != lower(name) && typed != name.substr(2)) continue;
    print_out(format_text("{} ({}): {}\n\n{}\n", name, name_of(info.severity), info.title, info.explanation));
    return 0;
  }
  throw std::runtime_error(format_text("no finding has the code {}; codes look like SB2004", cited(typed)));
}

/// Changes only files that were asked for, and says whether it changed any.
bool fix_files(const std::vector<std::string>& files, const Diagnostics& findings) {
  std::map<std::string, const Source*> sources;
  for (const Diagnostic& found : findings) {
    if (found.fix && std::ranges::count(files, found.source->path) > 0)
      sources[found.source->path] = found.source.get();
  }
  for (const auto& [path, source] : sources) {
    // The findings' own copy of the text may have its secrets hidden.
    replace_file(path, lint::apply_fixes({path, read_named_file(path, kMaxPolicyBytes)}, findings));
    for (const Diagnostic& found : findings) {
      if (!found.fix || found.source->path != path) continue;
      print_error(format_text("{}:{}: fixed: {}\n", printable(shown_path(path)),
                              source->line_of(found.span.begin), printable(found.message)));
    }
  }
  return !sources.empty();
}

int run_lint(const CommandLine& arguments) {
  // One fix can uncover the next, since reading an item stops at its first syntax error.
  constexpr int kMaxFixRounds = 20;
  if (const auto code = arguments.value("--explain")) return explain_code(*code);
  const std::vector<std::string> files = find_policy_files(arguments.all("PATH"));
  Diagnostics findings = lint::findings_in(load_compilations(files));
  for (int round = 0; arguments.has("--fix") && round < kMaxFixRounds && fix_files(files, findings);
       ++round) {
    findings = lint::findings_in(load_compilations(files));
  }

  const std::string format = arguments.value("--format").value_or("text");
  if (format == "text") print_out(lint::as_text(findings));
  if (format == "json") print_out(lint::as_json(findings));
  if (format == "sarif") print_out(lint::as_sarif(findings, program_version()));
  if (format == "github") print_out(lint::as_github(findings));
  return has_errors(findings) || (arguments.has("--strict") && !findings.empty()) ? 1 : 0;
}

/// Notes the rules that no example names.
std::string untested_rules(const Compilation& compilation, const std::vector<ExampleResult>& results) {
  std::set<const Rule*> tested;
  for (const ExampleResult& result : results) tested.insert(result.rules.begin(), result.rules.end());
  std::string notes;
  compilation.for_each_rule([&](const syntax::File& file, const syntax::Rule& written, const Rule& rule) {
    if (tested.contains(&rule) || !file.source->url.empty()) return;
    notes += format_text("{}:{}: note: no example matches {}\n", printable(shown_path(file.source->path)),
                         rule.line, written.name ? cited(written.name->text) : "this rule");
  });
  return notes;
}

int run_tests(const CommandLine& arguments) {
  std::vector<ExampleResult> results;
  std::string notes;
  for (const Compilation& compilation : load_compilations(find_policy_files(arguments.all("PATH")))) {
    for (const Diagnostic& error : compilation.diagnostics) {
      results.push_back({error.source->path,
                         format_text("line {}: compiles", error.source->line_of(error.span.begin)), error});
    }
    if (has_errors(compilation.diagnostics)) continue;
    std::vector<ExampleResult> more = run_examples(compilation);
    notes += untested_rules(compilation, more);
    std::ranges::move(more, std::back_inserter(results));
  }

  std::size_t failed = 0;
  for (const ExampleResult& result : results) {
    if (!result.failure) continue;
    print_out(render_here(*result.failure) + '\n');
    ++failed;
  }
  print_out(
      format_text("{}{} passed, {} failed\n", notes, counted(results.size() - failed, "example"), failed));
  if (const auto path = arguments.value("--junit")) replace_file(absolute_path(*path), junit_report(results));
  return failed > 0 ? 1 : 0;
}

/// Returns whether the file is now in its layout.
bool format_file(const std::string& path, bool only_checks) {
  const std::string shown = printable(shown_path(path));
  const auto source = std::make_shared<const Source>(Source{path, read_named_file(path, kMaxPolicyBytes)});
  Diagnostics errors;
  const auto text = format_policy(source, errors);
  hide_secrets(errors);
  for (const Diagnostic& error : errors) print_error(render_here(error));
  if (!text || *text == source->text) return text.has_value();
  if (!only_checks) replace_file(path, *text);
  print_out(format_text("{}: {}\n", shown, only_checks ? "not formatted" : "formatted"));
  return !only_checks;
}

int run_fmt(const CommandLine& arguments) {
  int status = 0;
  for (const std::string& path : find_policy_files(arguments.all("PATH"))) {
    if (!format_file(path, arguments.has("--check"))) status = 1;
  }
  return status;
}

void create(const std::string& path, const std::string& text) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kOrdinaryFile));
  if (!file && errno == EEXIST) {
    throw std::runtime_error(printable(path) +
                             " exists already; `seatbelt init --print` shows what it would hold");
  }
  if (!file) throw_system_error("create", path);
  if (!write_all(file.get(), text)) {
    const int cause = errno;
    unlink(path.c_str());
    errno = cause;
    throw_system_error("write", path);
  }
}

int run_init(const CommandLine& arguments) {
  const SystemHost host;
  const std::string project = project_of(working_folder(), host);
  if (project.empty()) throw std::runtime_error("this folder is no project; run `seatbelt init` in one");
  const std::string policy = starter_policy(project, host);
  if (arguments.has("--print")) {
    print_out(policy);
    return 0;
  }
  const std::string path = join_path(project, kProjectPolicyName);
  create(path, policy);
  print_out(
      format_text("Wrote {}. Edit it, check it with `seatbelt lint`, and commit it.\n", printable(path)));
  return 0;
}

constexpr std::size_t kMaxFileBytes = 1 << 20;
constexpr std::size_t kMaxFolderEntries = 10'000;

std::vector<std::string> native_rule_files(const std::string& project, const Host& host) {
  std::vector<std::string> paths;
  for (const char* name : {".claude/settings.json", ".claude/settings.local.json", ".cursor/cli.json",
                           ".cursor/permissions.json", ".gemini/settings.json", "opencode.json",
                           "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"}) {
    if (host.kind(join_path(project, name)) != FileKind::missing) paths.push_back(join_path(project, name));
  }
  for (const auto& [name, ending] :
       {std::pair(".codex/rules", ".rules"), std::pair(".gemini/policies", ".toml")}) {
    const std::string folder = join_path(project, name);
    for (const FolderEntry& entry : host.list(folder, kMaxFolderEntries)) {
      if (entry.name.ends_with(ending)) paths.push_back(join_path(folder, entry.name));
    }
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

int run_import(const CommandLine& arguments) {
  const SystemHost host;
  std::vector<std::string> paths = arguments.all("FILE");
  if (const std::string project = project_of(working_folder(), host); paths.empty() && !project.empty()) {
    paths = native_rule_files(project, host);
  }
  if (paths.empty()) {
    throw std::runtime_error("found no agent's settings or rules in a project here; name a file");
  }
  std::vector<Source> sources;
  sources.reserve(paths.size());
  for (const std::string& path : paths) {
    sources.push_back({.path = absolute_path(path), .text = read_named_file(path, kMaxFileBytes)});
  }
  const ImportedPolicy imported = import_policy(sources, host);
  if (imported.has_rules) print_out(imported.text);
  for (const std::string& note : imported.notes) print_error(note + "\n");
  if (!imported.has_rules) print_error("No rule was imported.\n");
  return imported.has_rules ? 0 : 1;
}

int run_export(const CommandLine& arguments) {
  const SystemHost host;
  const Layers layers = load_layers({working_folder()}, host);
  for (const PolicyFile& file : layers.files) {
    if (file.is_broken()) {
      throw std::runtime_error(printable(file.path) + " does not compile; `seatbelt lint` shows why");
    }
  }
  const auto enforced = enforced_layers(layers);
  Exported exported =
      (arguments.value("FORMAT") == "codex" ? export_codex : export_instructions)(enforced.value_or(layers));
  if (enforced) exported.notes.emplace_back("Left out: the rules that `set mode audit` only logs.");
  print_out(exported.text);
  for (const std::string& note : exported.notes) print_error(note + "\n");
  return 0;
}

}  // namespace

Subcommand lint_subcommand() {
  return {.name = "lint",
          .summary = "Find mistakes in policies, and rules that never fire",
          .description =
              "Reports errors, failing examples, and rules that compile but cannot do what they seem to. The "
              "user's and the administrator's policies play no part. Exits 0 if clean, 1 on an error or a "
              "failing example, and 2 on wrong use.",
          .parameters = {policy_paths(),
                         {"--format",
                          "How to print the findings; by default, text",
                          "FORMAT",
                          CliParameter::Count::optional,
                          {"text", "json", "sarif", "github"}},
                         {"--strict", "Exit 1 on warnings too"},
                         {"--fix", "Rewrite the files where a finding has a fix"},
                         {"--explain", "Describe a code, such as SB2004, and exit", "CODE"}},
          .run = run_lint};
}

Subcommand test_subcommand() {
  return {
      .name = "test",
      .summary = "Run the examples in policies",
      .description =
          "Runs each `matches`, `ignores` and `test` on an imaginary machine, and names the rules that no "
          "example matches. Nothing is executed. Exits 0 if all hold, 1 if one fails or a policy does not "
          "compile, and 2 on wrong use.",
      .parameters = {policy_paths(), {"--junit", "Also write the results there, as JUnit XML", "FILE"}},
      .run = run_tests};
}

Subcommand fmt_subcommand() {
  return {.name = "fmt",
          .summary = "Lay policies out in the one standard way",
          .description =
              "Rewrites the files in place, changing only blanks and keeping comments. A file with a syntax "
              "error is left as it is. Exits 1 on such a file or, with --check, on one that would change.",
          .parameters = {policy_paths(), {"--check", "Name the files that would change, and write nothing"}},
          .run = run_fmt};
}

Subcommand init_subcommand() {
  return {
      .name = "init",
      .summary = "Write a first policy that suits this project",
      .description =
          "Creates .seatbelt at the top of the project, with rules for the tools that it finds there. "
          "It never overwrites a file.",
      .parameters = {{.name = "--print", .help = "Print the policy instead of writing it"}},
      .run = run_init,
  };
}

Subcommand import_subcommand() {
  return {
      .name = "import",
      .summary = "Turn an agent's own permission settings into a policy",
      .description =
          "Prints the policy, and names on standard error what it could not carry over. "
          "The policy grants no more than its sources. A file may hold up to 1 MiB. Exits 1 if no rule "
          "results.",
      .parameters = {{.name = "FILE",
                      .help = "Settings or rules of Claude Code, Codex, Cursor, Gemini CLI or OpenCode; by "
                              "default the project's",
                      .count = CliParameter::Count::many}},
      .run = run_import,
  };
}

Subcommand export_subcommand() {
  return {
      .name = "export",
      .summary = "Print the rules as a Codex rules file, or as instructions for an agent",
      .description =
          "`codex` prints the restrictions in force that a command prefix can state, and names the rest. "
          "`instructions` prints the project's restrictions as Markdown, for CLAUDE.md or AGENTS.md.",
      .parameters = {{.name = "FORMAT",
                      .help = "What to print",
                      .count = CliParameter::Count::one,
                      .choices = {"codex", "instructions"}}},
      .run = run_export,
  };
}

}  // namespace seatbelt
