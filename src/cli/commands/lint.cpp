#include "authoring/lint/lint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "authoring/lint/formats.hpp"
#include "authoring/policy_files.hpp"
#include "authoring/specimen.hpp"
#include "cli/about.hpp"
#include "cli/file_operands.hpp"
#include "cli/subcommand.hpp"
#include "host/descriptor.hpp"
#include "host/files.hpp"
#include "lang/codes.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

int explain_code(std::string_view typed) {
  for (const CodeInfo& info : all_codes()) {
    const std::string name = name_of(info.code);
    if (lower(typed) != lower(name) && typed != name.substr(2)) continue;
    print_out(fmt::format("{} ({}): {}\n\n{}\n", name, name_of(info.severity), info.title, info.explanation));
    return 0;
  }
  throw std::runtime_error(fmt::format("no finding has the code {}; codes look like SB2004", cited(typed)));
}

/// Changes only files that were asked for, and says whether it changed any.
bool fix_files(const std::vector<std::string>& files, const Diagnostics& findings) {
  std::map<std::string, const Source*> sources;
  for (const Diagnostic& found : findings) {
    if (found.fix && std::ranges::count(files, found.source->path) > 0)
      sources[found.source->path] = found.source.get();
  }
  for (const auto& [path, source] : sources) {
    replace_file(path, lint::apply_fixes(*source, findings));
    for (const Diagnostic& found : findings) {
      if (!found.fix || found.source->path != path) continue;
      print_error(fmt::format("{}:{}: fixed: {}\n", printable(shown_path(path)),
                              source->line_of(found.span.begin), printable(found.message)));
    }
  }
  return !sources.empty();
}

int run_lint(const Arguments& arguments) {
  // One fix can uncover the next, since reading an item stops at its first syntax error.
  constexpr int kMaxFixRounds = 20;
  if (const auto code = arguments.value("--explain")) return explain_code(*code);
  const std::vector<std::string> files = find_policy_files(arguments.all("PATH"));
  Diagnostics findings = lint::findings_in(load_specimens(files));
  for (int round = 0; arguments.has("--fix") && round < kMaxFixRounds && fix_files(files, findings);
       ++round) {
    findings = lint::findings_in(load_specimens(files));
  }

  const std::string format = arguments.value("--format").value_or("text");
  if (format == "text") print_out(lint::as_text(findings));
  if (format == "json") print_out(lint::as_json(findings));
  if (format == "sarif") print_out(lint::as_sarif(findings, program_version()));
  if (format == "github") print_out(lint::as_github(findings));
  return has_errors(findings) || (arguments.has("--strict") && !findings.empty()) ? 1 : 0;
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
                          Parameter::Count::optional,
                          {"text", "json", "sarif", "github"}},
                         {"--strict", "Exit 1 on warnings too"},
                         {"--fix", "Rewrite the files where a finding has a fix"},
                         {"--explain", "Describe a code, such as SB2004, and exit", "CODE"}},
          .run = run_lint};
}

}  // namespace seatbelt
