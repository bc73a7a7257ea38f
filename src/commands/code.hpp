// Follows code that a command is given: inline, on standard input or in a file.
#pragma once

#include <optional>
#include <vector>

#include "commands/session.hpp"

namespace seatbelt {

struct GivenCode {
  /// Its language.
  Role role = Role::shell;
  /// The code, or a value that stands for a file on disk.
  Value text;
  /// `$0`, then the arguments.
  std::vector<Value> parameters;
  std::optional<Value> input;
  Scope scope;
  /// Set if it runs in the calling shell.
  CallingShell* shell = nullptr;
  /// As Script::options.
  std::vector<std::string> shell_options;
};

Outcome follow_code(Session& session, GivenCode code);
/// As follow_code, where `code.text` is the path of the file.
Outcome follow_script(Session& session, GivenCode code);
/// Follows a program that is started by its path, if it is a script. Returns its output.
Value follow_executable(Session& session, const Value& path, const Invocation& invocation);

}  // namespace seatbelt
