// Follows bash code without running it. It knows the shell's own syntax and builtins, and hands every
// simple command to `Programs`.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/state/call_state.hpp"
#include "base/enums.hpp"

namespace seatbelt {

struct Outcome {
  /// Standard output. Whoever started the code routes it to a pipe, a file or the model.
  Value output;
  Truth succeeds = Truth::maybe;
};

struct Script {
  /// A hole inside a word is an unknown part of that word; a hole in place of a command is unseen code.
  Value code;
  /// `$0`, `$1`, ...; with none, `source` keeps the caller's.
  std::vector<Value> parameters;
  /// Standard input; nothing if no pipe or redirection feeds it.
  std::optional<Value> input;
  Scope scope;
  /// The code is the call's own command text, so effects get their own spans and not the scope's.
  bool is_call_text = false;
  /// The options that a new shell starts with, as `set -o` and `shopt` name them.
  std::vector<std::string> options;
};

/// The shell in which a command stands, for `eval` and `source`.
class CallingShell {
 public:
  virtual ~CallingShell() = default;
  /// Follows the script with this shell's variables, functions and folder, and keeps its changes.
  virtual Outcome follow(const Script& script) = 0;
};

struct Invocation {
  /// The program, then its arguments.
  std::span<const Argument> words;
  std::optional<Value> input;
  /// Its span is the whole command's, and its command is the enclosing one.
  Scope scope;
  /// Null if another program starts it.
  CallingShell* shell = nullptr;
};

class Programs {
 public:
  virtual ~Programs() = default;
  /// Records the command and its effects. The first command that it adds to the analysis is this one.
  virtual Outcome start(const Invocation& invocation) = 0;
};

/// Follows a script in a new shell.
Outcome follow_shell(const Script& script, CallState& call_state, Programs& programs);

}  // namespace seatbelt
