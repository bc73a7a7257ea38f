// Starts a command whose words are expanded: a function, a builtin or a program.
#pragma once

#include <cstdint>
#include <span>

#include "shell/run/streams.hpp"
#include "shell/words/expand.hpp"

namespace seatbelt::bash {

/// A simple command on its way to being started.
struct Launch {
  const Statement& statement;
  Redirections& redirections;
  /// The name, then the arguments.
  std::span<const Argument> words;
  /// See Words::open.
  bool open = false;
  Scope scope;
};

/// Passes over functions, as `command` does.
Exits run_builtin_or_program(Interpreter& shell, const Launch& launch);
Exits run_program(Interpreter& shell, const Launch& launch);

}  // namespace seatbelt::bash
