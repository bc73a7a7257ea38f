// The man page, made from the table of subcommands.
#include <fmt/format.h>

#include <string>

#include "cli/about.hpp"
#include "cli/subcommand.hpp"
#include "host/descriptor.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

constexpr std::string_view kIntroduction = R"roff(.SH SYNOPSIS
.B seatbelt
.I SUBCOMMAND
.RI [ ARGUMENT ...]
.br
.B seatbelt
.BR \-\-help " | " \-\-version
.SH DESCRIPTION
A coding agent starts seatbelt as a hook before each tool call.
seatbelt works out what the call would do,
and judges that by its built-in rules and by your
.B .seatbelt
policies.
It then denies the call, has the agent ask you, or stays silent.
It is a guard, not a sandbox.
.PP
Begin with
.BR "seatbelt install" ,
and then
.BR "seatbelt doctor" .
.SH SUBCOMMANDS
)roff";

constexpr std::string_view kReference = R"roff(.SH FILES
.TP
.I .seatbelt
A project's policy, in the working folder or above it.
.TP
.I ~/.config/seatbelt/policy.seatbelt
Your own policy.
.TP
.I /etc/seatbelt/policy.seatbelt
The administrator's policy, which nothing overrides.
.TP
.I ~/.local/state/seatbelt/
The log, and what seatbelt remembers of each conversation.
.SH ENVIRONMENT
.TP
.BR XDG_CONFIG_HOME ", " XDG_STATE_HOME
Stand for
.I ~/.config
and
.IR ~/.local/state .
.TP
.BR CLAUDE_CONFIG_DIR ", " CODEX_HOME ", " COPILOT_HOME ", " GEMINI_CLI_HOME
Where the agents keep their settings, for
.BR install ", " uninstall " and " doctor .
)roff";

/// One line of text that roff shows as it is.
std::string roff(std::string_view text) {
  std::string escaped = replace_all(text, "\\", "\\e");
  escaped = replace_all(replace_all(escaped, "-", "\\-"), "'", "\\(aq");
  return "\\&" + replace_all(escaped, "`", "\\(ga");
}

std::string usage_of(const Parameter& parameter) {
  if (!parameter.name.starts_with('-')) return fmt::format("\\fI{}\\fR", roff(parameter.name));
  const std::string value = parameter.value.empty() ? "" : fmt::format(" \\fI{}\\fR", roff(parameter.value));
  return fmt::format("\\fB{}\\fR{}", roff(parameter.name), value);
}

/// An indented line stands alone, and a list of exit statuses starts a paragraph.
std::string paragraphs(std::string_view description) {
  std::string text;
  for (const std::string_view line : split(description, '\n')) {
    if (line.empty() || line.starts_with("Exit status")) text += ".PP\n";
    if (!line.empty()) text += roff(line) + (line.starts_with(' ') ? "\n.br\n" : "\n");
    if (line.ends_with(':')) text += ".br\n";
  }
  return text;
}

std::string section_of(const Subcommand& subcommand) {
  std::string synopsis, details;
  for (const Parameter& parameter : subcommand.parameters) {
    const std::string usage = usage_of(parameter);
    synopsis += parameter.count == Parameter::Count::one ? " " + usage : " [" + usage + "]";
    if (parameter.count == Parameter::Count::many) synopsis += "...";
    details += fmt::format(".TP\n{}\n{}.\n", usage, roff(trim(parameter.help, ".")));
    if (!parameter.choices.empty())
      details += fmt::format("One of {}.\n", roff(join(parameter.choices, ", ")));
  }
  return fmt::format(".SS {0}\n\\fBseatbelt {0}\\fR{1}\n.PP\n{2}.\n.PP\n{3}{4}", subcommand.name, synopsis,
                     roff(subcommand.summary), paragraphs(subcommand.description), details);
}

int print_manual(const Arguments& /*arguments*/) {
  std::string page = fmt::format(
      ".TH SEATBELT 1 \"\" \"seatbelt {}\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\nseatbelt \\- {}\n{}",
      program_version(), program_description(), kIntroduction);
  for (const Subcommand& subcommand : subcommands()) page += section_of(subcommand);
  print_out(page += kReference);
  return 0;
}

}  // namespace

Subcommand manual_subcommand() {
  return {.name = "manual",
          .summary = "Print the man page, in roff",
          .description = "To read it:\n  seatbelt manual > seatbelt.1 && man ./seatbelt.1",
          .run = print_manual};
}

}  // namespace seatbelt
