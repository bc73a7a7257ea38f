// `completions` and `manual`, which are made from the subcommands' descriptions.

#include <string>
#include <vector>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "cli/subcommand.hpp"
#include "host/files.hpp"

namespace seatbelt {
namespace {

// Completion scripts for the shells, made from the table of subcommands.

bool is_option(const CliParameter& parameter) { return parameter.name.starts_with('-'); }

/// What the parameter's value is called; empty for a flag.
std::string_view value_name(const CliParameter& parameter) {
  return is_option(parameter) ? parameter.value : parameter.name;
}

bool takes_path(const CliParameter& parameter) {
  return has_word("PATH FILE FOLDER DIR POLICY", value_name(parameter));
}

std::vector<CliParameter> with_help(const Subcommand& subcommand) {
  std::vector<CliParameter> parameters = subcommand.parameters;
  parameters.push_back({.name = "--help", .help = "Show the usage"});
  return parameters;
}

std::string bash_offer(const CliParameter& parameter) {
  if (takes_path(parameter)) return "paths=yes";
  return format_text("words='{}'", join(parameter.choices, " "));
}

std::string bash_case(const Subcommand& subcommand) {
  std::vector<std::string_view> options;
  std::string values, operands;
  for (const CliParameter& parameter : with_help(subcommand)) {
    if (is_option(parameter)) options.push_back(parameter.name);
    if (!is_option(parameter)) {
      operands += bash_offer(parameter) + "; ";
    } else if (!parameter.value.empty()) {
      values += format_text("        {}:*) {} ;;\n", parameter.name, bash_offer(parameter));
    }
  }
  return format_text(
      "    {})\n      case $3:$2 in\n{}        *:-*) words={} ;;\n        *) {};;\n      esac ;;\n",
      subcommand.name, values, shell_quote(join(options, " ")), operands);
}

std::string bash_script(const std::vector<Subcommand>& all) {
  std::string names, cases;
  for (const Subcommand& subcommand : all) {
    names += format_text("{} ", subcommand.name);
    cases += bash_case(subcommand);
  }
  return format_text(R"sh(# bash completion for seatbelt
_seatbelt() {{
  local words='' paths='' word subcommand=''
  ((COMP_CWORD > 1)) && subcommand=${{COMP_WORDS[1]}}
  case $subcommand in
    '') words='{}--help --version' ;;
{}  esac
  COMPREPLY=()
  for word in $words; do
    [[ $word == "$2"* ]] && COMPREPLY+=("$word")
  done
  [[ -z $paths ]] || compopt -o default 2>/dev/null
  return 0
}}
complete -F _seatbelt seatbelt
)sh",
                     names, cases);
}

std::string zsh_specification(const CliParameter& parameter) {
  const std::string help = escape(parameter.help, "\\[]:");
  const std::string action = takes_path(parameter)       ? "_files"
                             : parameter.choices.empty() ? " "
                                                         : format_text("({})", join(parameter.choices, " "));
  const std::string value =
      value_name(parameter).empty() ? "" : format_text(":{}:{}", escape(value_name(parameter), ":"), action);
  const std::string_view repeat = parameter.count == CliParameter::Count::many ? "*" : "";
  if (!is_option(parameter)) return format_text("{}{}", repeat, value);
  return format_text("{}{}{}[{}]{}", repeat, parameter.name, value.empty() ? "" : "=", help, value);
}

std::string zsh_script(const std::vector<Subcommand>& all) {
  std::string names, cases;
  for (const Subcommand& subcommand : all) {
    names += format_text("    {}\n", shell_quote(format_text("{}:{}", subcommand.name, subcommand.summary)));
    cases += format_text("    {}) _arguments", subcommand.name);
    for (const CliParameter& parameter : with_help(subcommand))
      cases += " \\\n      " + shell_quote(zsh_specification(parameter));
    cases += " ;;\n";
  }
  return format_text(R"sh(#compdef seatbelt
_seatbelt() {{
  local -a subcommands=(
{}  )
  if ((CURRENT == 2)); then
    _describe subcommand subcommands
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _seatbelt ]]; then _seatbelt "$@"; else compdef _seatbelt seatbelt; fi
)sh",
                     names, cases);
}

std::string fish_quote(std::string_view text) { return "'" + escape(text, "\\'") + "'"; }

std::string fish_line(const Subcommand& subcommand, const CliParameter& parameter) {
  std::string line = format_text("complete -c seatbelt -n '__seatbelt_in {}'", subcommand.name);
  if (is_option(parameter)) {
    line += format_text(" -l {} -d {}", trim(parameter.name, "-"), fish_quote(parameter.help));
    if (!parameter.value.empty()) line += takes_path(parameter) ? " -r" : " -x";
  }
  if (takes_path(parameter)) line += " -F";
  if (!parameter.choices.empty()) line += " -a " + fish_quote(join(parameter.choices, " "));
  return line + "\n";
}

std::string fish_script(const std::vector<Subcommand>& all) {
  std::string script = R"sh(# fish completion for seatbelt
function __seatbelt_in
    set -l words (commandline -opc)
    test "$words[2]" = $argv[1]
end
complete -c seatbelt -f
)sh";
  for (const Subcommand& subcommand : all) {
    script += format_text("complete -c seatbelt -n __fish_use_subcommand -a {} -d {}\n", subcommand.name,
                          fish_quote(subcommand.summary));
    for (const CliParameter& parameter : with_help(subcommand)) script += fish_line(subcommand, parameter);
  }
  return script;
}

int print_script(const CommandLine& arguments) {
  const auto shell = arguments.value("SHELL");
  print_out((shell == "bash" ? bash_script : shell == "zsh" ? zsh_script : fish_script)(subcommands()));
  return 0;
}

// The man page, made from the table of subcommands.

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
.IR /etc/seatbelt/policy.seatbelt ", " /etc/seatbelt/policy.d/*.seatbelt
The administrator's policies, which nothing overrides.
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

std::string usage_of(const CliParameter& parameter) {
  if (!parameter.name.starts_with('-')) return format_text("\\fI{}\\fR", roff(parameter.name));
  const std::string value = parameter.value.empty() ? "" : format_text(" \\fI{}\\fR", roff(parameter.value));
  return format_text("\\fB{}\\fR{}", roff(parameter.name), value);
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
  for (const CliParameter& parameter : subcommand.parameters) {
    const std::string usage = usage_of(parameter);
    synopsis += parameter.count == CliParameter::Count::one ? " " + usage : " [" + usage + "]";
    if (parameter.count == CliParameter::Count::many) synopsis += "...";
    details += format_text(".TP\n{}\n{}.\n", usage, roff(trim(parameter.help, ".")));
    if (!parameter.choices.empty())
      details += format_text("One of {}.\n", roff(join(parameter.choices, ", ")));
  }
  return format_text(".SS {0}\n\\fBseatbelt {0}\\fR{1}\n.PP\n{2}.\n.PP\n{3}{4}", subcommand.name, synopsis,
                     roff(subcommand.summary), paragraphs(subcommand.description), details);
}

int print_manual(const CommandLine& /*arguments*/) {
  std::string page = format_text(
      ".TH SEATBELT 1 \"\" \"seatbelt {}\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\nseatbelt \\- {}\n{}",
      program_version(), program_description(), kIntroduction);
  for (const Subcommand& subcommand : subcommands()) page += section_of(subcommand);
  print_out(page += kReference);
  return 0;
}

}  // namespace

Subcommand completions_subcommand() {
  return {.name = "completions",
          .summary = "Print a shell's completion script",
          .description =
              "Load it from the shell's start-up file:\n"
              "  eval \"$(seatbelt completions bash)\"\n"
              "  eval \"$(seatbelt completions zsh)\"     # after compinit\n"
              "  seatbelt completions fish | source",
          .parameters = {{.name = "SHELL",
                          .help = "The shell to write it for",
                          .count = CliParameter::Count::one,
                          .choices = {"bash", "zsh", "fish"}}},
          .run = print_script};
}

Subcommand manual_subcommand() {
  return {.name = "manual",
          .summary = "Print the man page, in roff",
          .description = "To read it:\n  seatbelt manual > seatbelt.1 && man ./seatbelt.1",
          .run = print_manual};
}

}  // namespace seatbelt
