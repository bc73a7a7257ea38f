// Completion scripts for the shells, made from the table of subcommands.
#include <fmt/format.h>

#include <string>
#include <vector>

#include "cli/subcommand.hpp"
#include "host/descriptor.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

bool is_option(const Parameter& parameter) { return parameter.name.starts_with('-'); }

/// What the parameter's value is called; empty for a flag.
std::string_view value_name(const Parameter& parameter) {
  return is_option(parameter) ? parameter.value : parameter.name;
}

bool takes_path(const Parameter& parameter) {
  return has_word("PATH FILE FOLDER DIR POLICY", value_name(parameter));
}

std::vector<Parameter> with_help(const Subcommand& subcommand) {
  std::vector<Parameter> parameters = subcommand.parameters;
  parameters.push_back({.name = "--help", .help = "Show the usage"});
  return parameters;
}

std::string bash_offer(const Parameter& parameter) {
  if (takes_path(parameter)) return "paths=yes";
  return fmt::format("words='{}'", join(parameter.choices, " "));
}

std::string bash_case(const Subcommand& subcommand) {
  std::vector<std::string_view> options;
  std::string values, operands;
  for (const Parameter& parameter : with_help(subcommand)) {
    if (is_option(parameter)) options.push_back(parameter.name);
    if (!is_option(parameter)) {
      operands += bash_offer(parameter) + "; ";
    } else if (!parameter.value.empty()) {
      values += fmt::format("        {}:*) {} ;;\n", parameter.name, bash_offer(parameter));
    }
  }
  return fmt::format(
      "    {})\n      case $3:$2 in\n{}        *:-*) words={} ;;\n        *) {};;\n      esac ;;\n",
      subcommand.name, values, shell_quote(join(options, " ")), operands);
}

std::string bash_script(const std::vector<Subcommand>& all) {
  std::string names, cases;
  for (const Subcommand& subcommand : all) {
    names += fmt::format("{} ", subcommand.name);
    cases += bash_case(subcommand);
  }
  return fmt::format(R"sh(# bash completion for seatbelt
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

std::string zsh_specification(const Parameter& parameter) {
  const std::string help = escape(parameter.help, "\\[]:");
  const std::string action = takes_path(parameter)       ? "_files"
                             : parameter.choices.empty() ? " "
                                                         : fmt::format("({})", join(parameter.choices, " "));
  const std::string value =
      value_name(parameter).empty() ? "" : fmt::format(":{}:{}", escape(value_name(parameter), ":"), action);
  const std::string_view repeat = parameter.count == Parameter::Count::many ? "*" : "";
  if (!is_option(parameter)) return fmt::format("{}{}", repeat, value);
  return fmt::format("{}{}{}[{}]{}", repeat, parameter.name, value.empty() ? "" : "=", help, value);
}

std::string zsh_script(const std::vector<Subcommand>& all) {
  std::string names, cases;
  for (const Subcommand& subcommand : all) {
    names += fmt::format("    {}\n", shell_quote(fmt::format("{}:{}", subcommand.name, subcommand.summary)));
    cases += fmt::format("    {}) _arguments", subcommand.name);
    for (const Parameter& parameter : with_help(subcommand))
      cases += " \\\n      " + shell_quote(zsh_specification(parameter));
    cases += " ;;\n";
  }
  return fmt::format(R"sh(#compdef seatbelt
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

std::string fish_line(const Subcommand& subcommand, const Parameter& parameter) {
  std::string line = fmt::format("complete -c seatbelt -n '__seatbelt_in {}'", subcommand.name);
  if (is_option(parameter)) {
    line += fmt::format(" -l {} -d {}", trim(parameter.name, "-"), fish_quote(parameter.help));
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
    script += fmt::format("complete -c seatbelt -n __fish_use_subcommand -a {} -d {}\n", subcommand.name,
                          fish_quote(subcommand.summary));
    for (const Parameter& parameter : with_help(subcommand)) script += fish_line(subcommand, parameter);
  }
  return script;
}

int print_script(const Arguments& arguments) {
  const auto shell = arguments.value("SHELL");
  print_out((shell == "bash" ? bash_script : shell == "zsh" ? zsh_script : fish_script)(subcommands()));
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
                          .count = Parameter::Count::one,
                          .choices = {"bash", "zsh", "fish"}}},
          .run = print_script};
}

}  // namespace seatbelt
