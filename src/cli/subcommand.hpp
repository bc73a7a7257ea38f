// A subcommand as data. The parser, the completions and the man page are all made from these.
// src/cli/commands/NAME.cpp defines `Subcommand NAME_subcommand()`, and the build lists them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace seatbelt {

struct Parameter {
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
struct Arguments {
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
  std::vector<Parameter> parameters;
  /// Returns the exit status. An exception's message goes to standard error, with status 2.
  int (*run)(const Arguments&) = nullptr;
};

std::vector<Subcommand> subcommands();

}  // namespace seatbelt
