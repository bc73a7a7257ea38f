// The analysis of one call: starts each command that the shell or other code hands it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/bash/shell.hpp"
#include "analysis/code/code.hpp"
#include "effect/call.hpp"
#include "policy/rules/policy.hpp"

namespace seatbelt {

class Session : public Programs, public Launcher {
 public:
  Session(const Call& of_call, const Policy& policy, CallState& of_state);

  Outcome start(const Invocation& invocation) override;
  Value run_shell(const Value& code, const std::optional<Value>& input, const Scope& scope) override;
  Value run_program(const std::vector<Value>& words, const std::optional<Value>& input,
                    const Scope& scope) override;
  /// Starts a program by its declarations alone, if it has any. `name` is a base name.
  std::optional<Outcome> start_declared(const std::string& name, const Invocation& invocation,
                                        const std::optional<std::string>& foreign_path);

  std::vector<const Declaration*> declarations_of(std::string_view program) const;
  const Form* form(std::string_view name) const;
  /// An option with a value that `command any` declares for all undeclared programs.
  const OptionDeclaration* usual_option(std::string_view name) const;

  const Call& call;
  CallState& state;
  std::vector<const Libraries*> libraries;
  /// Git settings that the call has made so far.
  std::map<std::string, Value> git_settings;
  /// The branch that the call has checked out, and the one before it, by work tree.
  std::map<std::string, Value> branches, previous_branches;
  /// The scripts being followed, outermost first, and how many have been in all.
  std::vector<std::string_view> open_scripts;
  std::size_t scripts_followed = 0;

 private:
  std::optional<Value> local_program(const Invocation& invocation);

  std::vector<const Declarations*> declarations_;
};

// Follows code that a command is given: inline, on standard input or in a file.

struct GivenCode {
  /// Its language.
  Role role = Role::shell;
  /// The code, or a value that stands for a file on disk.
  Value source;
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

// A command's arguments to its effects, by one declaration.

struct Program {
  std::string name;
  std::optional<std::string> foreign_path;
  /// Null if it is undeclared.
  const Declaration* declaration = nullptr;
};

Outcome run_by_declaration(Session& session, const Program& program, const Invocation& invocation);

}  // namespace seatbelt
