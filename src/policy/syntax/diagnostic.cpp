#include "policy/syntax/diagnostic.hpp"

#include <algorithm>
#include <utility>

#include "base/display.hpp"
#include "base/format.hpp"

namespace seatbelt {
namespace {

constexpr std::size_t kMaxCitedBytes = 80;

std::string heading(const Diagnostic& diagnostic, std::string_view message) {
  const Position place = diagnostic.source->place_of(diagnostic.span.begin);
  return format_text("{}:{}:{}: {}[{}]: {}", printable(diagnostic.source->path), place.line, place.column,
                     name_of(diagnostic.severity), name_of(diagnostic.code), printable(message));
}

constexpr Severity kError = Severity::error;
constexpr Severity kWarning = Severity::warning;

constexpr CodeInfo kCodes[] = {
    {Code::unexpected_token, kError, "syntax error",
     R"(The text does not follow the grammar. A rule is a decision, an optional name, one or more kinds of
effect and their targets, followed by its clauses:

    deny no-dumps: read, write "dumps", "**/*.dump"
      because "Use the fixtures in tests/data."

After a syntax error, reading goes on with the next item that starts a line.)"},
    {Code::bad_character, kError, "a character that does not belong here",
     R"(Outside strings, patterns and comments, a policy is plain ASCII. Word processors and input methods
insert look-alikes, such as curly quotes and full-width spaces; `seatbelt lint --fix` replaces those.
The file must be saved as UTF-8, with or without a byte-order mark.)"},
    {Code::bad_string, kError, "a malformed string or pattern",
     R"(A string or a pattern ends on the line where it starts. Strings take JSON's escapes, so a backslash
is written twice:

    deny read "notes/\\[draft\\].md")"},
    {Code::nested_too_deep, kError, "nested too deeply",
     R"(Conditions, declarations, sets that name sets and files that use files may nest 200 levels deep. A set
may name 100,000 others, counting those that they name in turn.)"},

    {Code::redefined_name, kError, "a name is defined twice",
     R"(A set, a rule's name or a setting is defined once in a policy. Built-in names are taken, and a set
that reuses the name of a farther policy's set must have its type. To add to a set, extend it:

    secrets += "config/keys.json"

To replace a rule, give yours another name and say `overrides` with the old one.)"},
    {Code::wrong_type, kError, "a target of the wrong type",
     R"(Each kind of effect has one type of target. `run` takes command patterns, in backticks. `read`,
`write` and `delete` take paths, `connect` and `send` domains, and `push`, `sql`, `getenv`, `eval` and
`tool` names, all in double quotes. `print` takes only `any`. A set fits where its type does.

    deny run `git push`
    deny read "customers")"},
    {Code::set_cycle, kError, "a set contains itself",
     R"(A set may name other sets, but following those names must not lead back to it.)"},
    {Code::unknown_set, kError, "unknown set",
     R"(A bare word among the targets is the name of a set, built in or defined with `let`. A path, a domain
or a name needs double quotes, and a command needs backticks.

    let exports = paths "dumps", "reports"
    deny read exports, "customers")"},
    {Code::unknown_rule, kError, "`overrides` names no other rule",
     R"(`overrides` takes the names of rules in this policy or in a farther layer. `seatbelt rules` lists
them, and `seatbelt check COMMAND` names the rule that stops a command.)"},
    {Code::protected_rule, kError, "a protected rule",
     R"(Nothing overrides the administrator's rules, or the built-in ones that protect the root, the home
folder and seatbelt itself. Only built-in rules can say `protected`.)"},
    {Code::unknown_setting, kError, "unknown setting",
     R"(`set` takes one of a fixed list of names, which the finding's help shows.)"},
    {Code::bad_value, kError, "a value that is not allowed here",
     R"(Settings, agents' names and JSON pointers take only certain values, which the finding's help shows.)"},
    {Code::bad_pattern, kError, "a malformed command pattern or path",
     R"(A command pattern starts with a program, followed by subcommands, options and globs for operands.
`(a|b)` is a choice, and `...` may only come last. A path is a glob and cannot be empty.

    allow run `npm (test|audit) ...`)"},
    {Code::bad_domain, kError, "not a domain",
     R"(A domain is a host, `*.` and a host, an address or a network, each with an optional port. Rules see
the host that is contacted and nothing else of a URL, so a scheme or a path could never match.

    ask connect "example.com", "*.example.com:8443", "10.0.0.0/8")"},
    {Code::bad_declaration, kError, "a malformed declaration",
     R"(A member of a `command`, `tool`, `form` or `library` lacks the shape that its keyword needs, or
stands where that keyword has no meaning.

    command dbtool {
      flag -n --dry-run: dry-run
      option -o --output: write
      operands read...
    })"},
    {Code::unknown_role, kError, "unknown role or trait",
     R"(A declaration gives each value a role, such as `read`, `write` or `connect`, or the name of a form.
Flags and `is` take traits, such as `recursive` and `dry-run`. docs/commands.md lists both.)"},

    {Code::unreadable_file, kError, "a policy file cannot be read",
     R"(The file is missing, is not a regular file, or may not be read. The path in `use "FILE"` is relative
to the folder of the file that says it.)"},
    {Code::file_too_large, kError, "a policy is too large",
     R"(A policy file and the files that it uses may hold 4 MiB together.)"},
    {Code::unknown_pack, kError, "unknown pack",
     R"(`use` with a bare word takes a built-in pack. A file's path needs double quotes.

    use read-only
    use "team/shared.seatbelt")"},
    {Code::use_cycle, kError, "a file uses itself",
     R"(Following `use` lines leads back to a file that is still being read. Move what the files share into
one that uses neither.)"},
    {Code::outside_repository, kError, "an untrusted policy reaches outside its repository",
     R"(Until `seatbelt trust` has pinned it, a project's policy can load only regular files whose names end
in `.seatbelt` and that lie inside the repository, with links followed.)"},
    {Code::not_fetched, kError, "a shared policy's copy is missing or altered; `seatbelt update` fetches it",
     R"(Only `seatbelt update` uses the network. It keeps a copy of each policy that `use` names by a URL, and
all else reads that copy and checks it against the pin. In CI, run it before `seatbelt lint`.)"},
    {Code::not_pinned, kError, "a shared policy has no pin; `seatbelt update --pin` writes it",
     R"(A URL needs the SHA-256 of the text that you agreed to, so that its server cannot change your rules.
`seatbelt update --pin` shows the text that is served now, and writes its digest after the URL.)"},
    {Code::bad_sharing, kError, "a policy cannot be shared this way",
     R"(A shared policy's URL starts with https://, or with http:// on this machine, and holds no password.
Only a URL takes `sha256`. A shared policy can use packs and pinned URLs, but no files, since its pin
would not cover them.)"},
    {Code::newer_version, kError, "the policy needs a newer seatbelt",
     R"(The file says `set requires` with a later version than `seatbelt --version` shows. Install that version
or a newer one. Nothing else in the file is checked, since it may use what this version does not know.)"},

    {Code::unknown_option, kWarning, "the program has no such option",
     R"(The pattern names an option that the program's declaration lacks, so it matches only calls that
spell it the same way. Correct it or, if the option exists, declare it:

    command rm { flag --new-option })"},
    {Code::unknown_subcommand, kWarning, "the program has no such subcommand",
     R"(The pattern names a subcommand that the program's declaration lacks. Correct it or, if the
subcommand exists, declare it:

    command git { command new-subcommand })"},
    {Code::shadowed_rule, kWarning, "a rule can never decide",
     R"(Wherever this rule matches, another one matches too and wins. Order in a file means nothing: the
strictest rule wins, and any ordinary rule beats a `default` one. To carve out a case, say so:

    deny write "data" except "data/cache")"},
    {Code::defeated_by_builtin, kWarning, "a built-in rule defeats this one",
     R"(A stricter built-in rule matches what this rule names, and the strictest rule wins. To lift the
built-in rule where yours matches, name it after `overrides`; `seatbelt lint` shows the line to add.
`--fix` never adds it, because it loosens the policy.)"},
    {Code::contradiction, kWarning, "a condition can never hold",
     R"(The rule's conditions exclude each other, so it never matches. All `when` clauses of a rule must hold
at once; alternatives are a list of targets, or are joined by `or`:

    deny run `git commit` when branch "main", "release")"},
    {Code::wide_allow, kWarning, "an `allow` is dangerously wide",
     R"(An `allow` lifts every `default ask` that it covers and, with `set approve on`, skips the agent's own
prompt. This one covers nearly everything of its kind, or a program that runs whatever it is given.
Name the commands, folders or hosts that you mean.)"},
    {Code::shell_operator, kWarning, "a shell operator inside a pattern",
     R"(A pattern is matched against the arguments of one command, so it never sees `|`, `&&`, `;` or `>`.
Write a rule for each command, a `write` rule for a redirection, and `from` for a pipe:

    deny run `sh` when from run `curl`)"},
    {Code::top_level_glob, kWarning, "a glob matches in one folder only",
     R"(Unlike in .gitignore, "*.pem" matches only next to the policy file. Write "**/*.pem" for any depth,
or "./*.pem" if that one folder is what you mean.)"},
    {Code::duplicate, kWarning, "a duplicate",
     R"(The same rule, target or `use` stands twice. The second changes nothing, and is often a copy that was
meant to be edited.)"},
    {Code::unused_set, kWarning, "a set is never used",
     R"(No rule names this set, directly or through another set, so it protects nothing.)"},
    {Code::never_matches, kWarning, "a target can never match",
     R"(No effect can fit this target: `except` takes all of it back, or it is written in a way that the
values of effects never are, such as a path that starts with "$HOME", a branch with "origin/", a statement
or a tool's name without its end, or a pattern with `NAME=value` or `:*`.)"},

    {Code::failing_example, kError, "an example does not hold",
     R"(`matches` says that its rule matches some effect of a call, `ignores` that it matches none, and `test`
gives the verdict of the whole policy. Examples run on an imaginary machine: an empty repository on
branch `main`, which `with` can furnish.

    deny read "dumps"
      matches "cat dumps/*" with file "dumps/a.sql"

`seatbelt explain COMMAND` shows the effects of a command.)"},
};

}  // namespace

std::uint32_t Source::line_of(std::uint32_t offset) const {
  if (line_starts.empty()) {
    line_starts.push_back(0);
    for (std::uint32_t at = 0; at < text.size(); ++at) {
      if (text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n')) line_starts.push_back(at + 1);
    }
  }
  return static_cast<std::uint32_t>(std::ranges::upper_bound(line_starts, offset) - line_starts.begin());
}

Span Source::line_around(std::uint32_t offset) const {
  const std::uint32_t line = line_of(offset);
  Span span{line_starts[line - 1],
            line < line_starts.size() ? line_starts[line] : static_cast<std::uint32_t>(text.size())};
  if (line == 1 && text.starts_with(kByteOrderMark)) span.begin = kByteOrderMark.size();
  while (!span.empty() && contains("\r\n", text[span.end - 1])) --span.end;
  return span;
}

Position Source::place_of(std::uint32_t offset) const {
  const std::string_view before = Span{line_around(offset).begin, offset}.of(text);
  const auto characters = before.size() - std::ranges::count_if(before, is_continuation);
  return {line_of(offset), static_cast<std::uint32_t>(characters + 1)};
}

Diagnostic& report(Diagnostics& diagnostics, Code code, std::shared_ptr<const Source> source, Span span,
                   std::string message, std::string help) {
  diagnostics.push_back(
      {code, info_of(code).severity, std::move(source), span, std::move(message), std::move(help)});
  return diagnostics.back();
}

void suggest(Diagnostic& diagnostic, const std::vector<std::string_view>& candidates) {
  const std::string_view typed = diagnostic.span.of(diagnostic.source->text);
  const auto name = nearest(typed, candidates);
  if (!name || *name == typed) return;
  diagnostic.help = format_text("the nearest name is {}", cited(*name));
  diagnostic.fix = Fix{diagnostic.span, std::string(*name)};
}

void report_unknown(Diagnostics& diagnostics, Code code, const std::shared_ptr<const Source>& source,
                    Span span, std::string_view what, const std::vector<std::string_view>& known,
                    std::string help) {
  if (help.empty()) help = format_text("the choices are {}", join(known, ", "));
  std::string message = format_text("no {} is named {}", what, cited(span.of(source->text)));
  suggest(report(diagnostics, code, source, span, std::move(message), std::move(help)), known);
}

std::string cited(std::string_view text) {
  const std::string shown = printable(shorten(text, kMaxCitedBytes));
  return text.starts_with('`') ? shown : format_text("`{}`", shown);
}

bool has_errors(const Diagnostics& diagnostics) {
  return std::ranges::find(diagnostics, Severity::error, &Diagnostic::severity) != diagnostics.end();
}

bool lacks_a_file(const Diagnostics& diagnostics) {
  return std::ranges::any_of(diagnostics, [](const Diagnostic& one) {
    return one.code >= Code::not_fetched && one.code <= Code::newer_version;
  });
}

std::string render(const Diagnostic& diagnostic) {
  std::string text = heading(diagnostic, diagnostic.message) + '\n';
  const Span line = diagnostic.source->line_around(diagnostic.span.begin);
  if (!line.empty()) {
    const auto in_line = [&](std::uint32_t offset) { return std::max(offset, line.begin) - line.begin; };
    text += underline(line.of(diagnostic.source->text),
                      {in_line(diagnostic.span.begin), in_line(diagnostic.span.end)});
  }
  if (!diagnostic.help.empty()) text += format_text("help: {}\n", printable(diagnostic.help));
  return text;
}

std::string summarise(const Diagnostic& diagnostic) {
  return heading(diagnostic, info_of(diagnostic.code).title);
}

std::span<const CodeInfo> all_codes() { return kCodes; }

const CodeInfo& info_of(Code code) { return *std::ranges::find(kCodes, code, &CodeInfo::code); }

std::string name_of(Code code) { return std::string("SB").append(std::to_string(static_cast<int>(code))); }

}  // namespace seatbelt
