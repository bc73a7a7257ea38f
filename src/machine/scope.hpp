#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "effect/command.hpp"
#include "effect/value.hpp"
#include "text/span.hpp"

namespace seatbelt {

/// Where something happens. Every effect is recorded in a scope.
struct Scope {
  /// Absolute and normalised, or starting with a hole.
  Value folder;
  Environment environment = Environment::inherited;
  /// The command that causes effects here, and encloses commands started here.
  CommandId command = kNoCommand;
  /// The part of the call's command text to blame.
  Span span;
  /// On another machine or in a container.
  bool remote = false;
  /// Inside a script that was read from disk.
  bool definite_only = false;
  /// It may not happen although later commands do, so what it writes does not replace what was there.
  bool uncertain = false;
  /// The path of the script that is being followed, if any; lasts as long as the Machine.
  std::string_view script;
  /// How many commands and scripts enclose this one.
  unsigned depth = 0;

  /// The depth of what it encloses. Throws LimitExceeded past kMaxNesting.
  unsigned deeper() const;
};

/// The scope of what a command or script starts.
Scope nested(Scope scope);

/// One word of a command, after expansion.
struct Argument {
  Value value;
  Span span;
  /// It came from the glob `FOLDER/*` or `*`, which takes the whole folder, whether or not it matched.
  bool sweeps_folder = false;
};

std::vector<Value> values_of(std::span<const Argument> arguments);

}  // namespace seatbelt
