// The command line, parsed by the descriptions in cli/subcommand.hpp.
#include <CLI/CLI.hpp>
#include <exception>
#include <string>
#include <vector>

#include "base/strings.hpp"
#include "cli/subcommand.hpp"
#include "cli/terminal.hpp"
#include "host/files.hpp"

namespace seatbelt {

std::string_view program_version() { return SEATBELT_VERSION; }

std::string_view program_description() { return SEATBELT_DESCRIPTION; }

namespace {

constexpr int kWrongUse = 2;

/// CLI11 reads a word such as `[slug]` or `{}` as a list, unless something follows the bracket.
constexpr std::string_view kListStopper{"\0", 1};

/// Without the program's name, and the last first, as CLI11 takes them.
std::vector<std::string> for_parser(int count, const char* const* words) {
  std::vector<std::string> reversed;
  while (--count > 0) {
    std::string& word = reversed.emplace_back(words[count]);
    if ((word.starts_with('[') && word.ends_with(']')) || word == "{}") word += kListStopper;
  }
  return reversed;
}

void add_parameter(CLI::App& parser, const CliParameter& parameter, CommandLine& arguments) {
  const std::string name(parameter.name), help(parameter.help);
  const bool is_operand = !name.starts_with('-');
  if (!is_operand && parameter.value.empty()) {
    parser.add_flag_callback(
        name, [&] { arguments.given[parameter.name]; }, help);
    return;
  }
  const auto keep = [&](const CLI::results_t& values) {
    for (const std::string& value : values)
      arguments.given[parameter.name].push_back(replace_all(value, kListStopper, ""));
    return true;
  };
  CLI::Option* const option = parser.add_option(name, keep, help);
  option->type_name(std::string(parameter.value))->required(parameter.count == CliParameter::Count::one);
  if (parameter.count == CliParameter::Count::many) {
    option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (is_operand) option->expected(1, -1)->allow_extra_args();
  }
  if (!parameter.choices.empty()) {
    option->check(
        CLI::IsMember(std::vector<std::string>(parameter.choices.begin(), parameter.choices.end())));
  }
}

int refuse(const std::string& problem) {
  print_error("seatbelt: " + problem + "\n");
  return kWrongUse;
}

/// CLI11 would only say that the word was not expected.
std::string unknown_subcommand(std::string_view word, const std::vector<Subcommand>& known) {
  std::vector<std::string_view> names;
  names.reserve(known.size());
  for (const Subcommand& subcommand : known) names.push_back(subcommand.name);
  return "there is no subcommand " + quote_with_nearest(word, names);
}

int parse_and_run(int count, const char* const* words) {
  CLI::App parser(std::string(program_description()), "seatbelt");
  parser.set_version_flag("--version", "seatbelt " + std::string(program_version()));
  parser.require_subcommand(0, 1);
  const std::vector<Subcommand> known = subcommands();
  const Subcommand* chosen = nullptr;
  CommandLine arguments;
  for (const Subcommand& subcommand : known) {
    CLI::App* const part =
        parser.add_subcommand(std::string(subcommand.name), std::string(subcommand.summary));
    part->footer(wrapped(subcommand.description) + '\n');
    part->preparse_callback([&](std::size_t) { chosen = &subcommand; });
    for (const CliParameter& parameter : subcommand.parameters) add_parameter(*part, parameter, arguments);
  }

  try {
    parser.parse(for_parser(count, words));
  } catch (const CLI::Success& request) {
    return parser.exit(request);
  } catch (const CLI::ParseError& error) {
    const bool is_unknown = chosen == nullptr && count > 1 && words[1][0] != '-';
    const std::string topic = chosen != nullptr ? std::string(chosen->name) + " " : "";
    return refuse((is_unknown ? unknown_subcommand(words[1], known) : printable(error.what())) +
                  "\nRun `seatbelt " + topic + "--help` for the usage.");
  }
  if (chosen != nullptr) return chosen->run(arguments);
  print_error(parser.help());
  return kWrongUse;
}

}  // namespace

std::vector<Subcommand> subcommands() {
  return {approve_subcommand(), check_subcommand(),     classifier_subcommand(), completions_subcommand(),
          doctor_subcommand(),  explain_subcommand(),   export_subcommand(),     fmt_subcommand(),
          hook_subcommand(),    import_subcommand(),    init_subcommand(),       install_subcommand(),
          lint_subcommand(),    log_subcommand(),       lsp_subcommand(),        manual_subcommand(),
          replay_subcommand(),  report_subcommand(),    resume_subcommand(),     rules_subcommand(),
          run_subcommand(),     suggest_subcommand(),   test_subcommand(),       trust_subcommand(),
          undo_subcommand(),    uninstall_subcommand(), update_subcommand()};
}

int run_command_line(int count, const char* const* arguments) {
  try {
    return parse_and_run(count, arguments);
  } catch (const std::exception& error) {
    return refuse(error.what());
  }
}

}  // namespace seatbelt
