// The analysis of one call: starts each command that the shell or other code hands it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "effect/call.hpp"
#include "engine/policy.hpp"
#include "languages/languages.hpp"
#include "shell/shell.hpp"

namespace seatbelt {

class Session : public Programs, public Launcher {
 public:
  Session(const Call& of_call, const Policy& policy, Machine& on_machine);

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
  Machine& machine;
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

}  // namespace seatbelt
