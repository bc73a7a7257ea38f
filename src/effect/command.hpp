// A started program with its arguments parsed: what command patterns are matched against.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "effect/value.hpp"
#include "text/span.hpp"

namespace seatbelt {

/// An index into Analysis::commands.
using CommandId = std::uint32_t;
inline constexpr CommandId kNoCommand = ~CommandId{0};

/// The exported variables that the call has changed up to some point; see Analysis::variable.
enum class Environment : std::uint32_t { inherited = 0 };

struct Option {
  /// Every declared spelling, separated by spaces ("-f --force"), or the typed one if it is undeclared.
  std::string names;
  std::optional<Value> value;
  bool declared = false;
  /// For an undeclared option: the operand that follows it, which may be its value.
  std::optional<std::uint32_t> next_operand;
};

struct Command {
  /// The program's base name as typed, then its other declared names, separated by spaces.
  /// Holds a hole if the name is unknown.
  std::string names;
  /// Started by a path outside the system's program folders, as in `./git`: no loosening pattern
  /// matches it unless the pattern spells that path.
  std::optional<std::string> foreign_path;
  /// The declared subcommands, outermost first, each as its names separated by spaces.
  std::vector<std::string> subcommands;
  std::vector<Option> options;
  std::vector<Value> operands;
  /// Operands from this index on were not parsed for options, as the words after `sudo`.
  std::optional<std::uint32_t> unparsed_from;
  /// The first operand stands where a subcommand belongs, but is not a declared one.
  bool undeclared_subcommand = false;
  bool declared = false;
  /// It only shows help, or what it would do.
  bool dry_run = false;
  /// The command that encloses it, for `under`.
  CommandId parent = kNoCommand;
  /// Absolute, or starting with a hole.
  Value folder;
  /// The branch that an earlier command of the call checked out there, if any.
  std::optional<Value> branch;
  Environment environment = Environment::inherited;
  /// It runs on another machine or in a container.
  bool remote = false;
  Span span;
};

}  // namespace seatbelt
