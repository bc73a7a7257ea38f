// A subcommand as data. The parser, the completions and the man page are all made from these.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/reader.hpp"
#include "host/host.hpp"

namespace seatbelt {

struct CliParameter {
  enum class Count : std::uint8_t { optional, one, many };
  /// `--json` for an option; `PATH` for an operand.
  std::string_view name;
  std::string_view help;
  /// What an option's value is called, such as `FILE`; empty for a flag.
  std::string_view value;
  Count count = Count::optional;
  /// If any, the only values allowed.
  std::vector<std::string_view> choices;
};

/// The values given, by parameter name.
struct CommandLine {
  std::map<std::string_view, std::vector<std::string>> given;

  bool has(std::string_view name) const { return given.contains(name); }
  std::vector<std::string> all(std::string_view name) const {
    return has(name) ? given.at(name) : std::vector<std::string>{};
  }
  std::optional<std::string> value(std::string_view name) const {
    return has(name) && !given.at(name).empty() ? std::optional(given.at(name).back()) : std::nullopt;
  }
};

struct Subcommand {
  std::string_view name;
  std::string_view summary;
  /// For `--help` and the man page: details and exit statuses.
  std::string_view description;
  std::vector<CliParameter> parameters;
  /// Returns the exit status. An exception's message goes to standard error, with status 2.
  int (*run)(const CommandLine&) = nullptr;
};

Subcommand approve_subcommand();
Subcommand check_subcommand();
Subcommand classifier_subcommand();
Subcommand completions_subcommand();
Subcommand doctor_subcommand();
Subcommand explain_subcommand();
Subcommand export_subcommand();
Subcommand fmt_subcommand();
Subcommand hook_subcommand();
Subcommand import_subcommand();
Subcommand init_subcommand();
Subcommand install_subcommand();
Subcommand lint_subcommand();
Subcommand log_subcommand();
Subcommand lsp_subcommand();
Subcommand manual_subcommand();
Subcommand replay_subcommand();
Subcommand report_subcommand();
Subcommand resume_subcommand();
Subcommand rules_subcommand();
Subcommand run_subcommand();
Subcommand suggest_subcommand();
Subcommand test_subcommand();
Subcommand trust_subcommand();
Subcommand undo_subcommand();
Subcommand uninstall_subcommand();
Subcommand update_subcommand();

/// All of those, by name.
std::vector<Subcommand> subcommands();

// The files that users name on the command line.

/// The operand of `lint`, `test` and `fmt`.
CliParameter policy_paths();
/// Throws std::runtime_error, which names the file and the cause.
std::string read_named_file(const std::string& path, std::size_t max_bytes);
/// An absolute path as `load_layers` would spell it; nothing if no policy is looked for there.
std::optional<std::string> as_policy_path(const std::string& path, const Host& host);

// What the subcommands that read the audit log share.

/// Whether `--verdict` and `--rule` are among the filters.
enum class ByDecision : bool { no, yes };

/// `own`, then the filters.
std::vector<CliParameter> with_log_filters(std::vector<CliParameter> own,
                                           ByDecision by_decision = ByDecision::yes);
/// Throws if a value is wrong.
LogFilter chosen_filter(const CommandLine& arguments);
/// The value of an option that takes a whole number. Throws if it is none.
std::size_t chosen_count(const CommandLine& arguments, std::string_view name, std::size_t otherwise);

std::string own_log_folder();
/// Says so on standard error if there were any.
void note_unreadable_lines(std::size_t count);

/// Such as `1.2.3`.
std::string_view program_version();
/// One line, without a full stop.
std::string_view program_description();

/// Runs the subcommand that the arguments name and returns the exit status, which is 2 for wrong use.
int run_command_line(int count, const char* const* arguments);

/// Returns the exit status. Whatever goes wrong ends in status 2 with a reason on standard error,
/// which is the one refusal that every agent honours.
int run_hook(std::string_view entry = {});

}  // namespace seatbelt
