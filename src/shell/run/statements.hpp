// Follows lists, pipelines and compound statements. Each function starts from Interpreter::state, and
// leaves it to its caller to set that again from the Exits.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "shell/run/interpreter.hpp"

namespace seatbelt::bash {

Exits run_list(Interpreter& shell, std::span<const Statement> statements);
/// Follows a statement even if it defines a function, as the call of that function does.
Exits run_body(Interpreter& shell, const Statement& statement);
/// Follows a list whose status is tested.
Exits run_condition(Interpreter& shell, const List& statements);
Exits run_loop(Interpreter& shell, const Statement& statement);
Exits run_simple_command(Interpreter& shell, const Statement& statement);

/// Follows more code in this shell. `return` ends it if it is a sourced file.
Exits run_code(Interpreter& shell, const Value& code, Origin origin);
/// Follows text that the code at hand made, such as a trap or an alias.
Exits run_own_code(Interpreter& shell, const Value& code);

/// Follows `body` to the end of a shell, traps included. The exits keep no variables.
Exits in_process(Interpreter& shell, const std::function<Exits()>& body);
/// Follows `body` in a copy of this shell. Only its output and status come back.
Exits in_subshell(Interpreter& shell, const std::function<Exits()>& body);
/// The same, with standard output taken. Sets the state to the one after it, and gives the possible texts.
std::vector<Value> capture_output(Interpreter& shell, const std::function<Exits()>& body);
/// Follows a body that `return` can end.
Exits until_return(Interpreter& shell, const std::function<Exits()>& body);
/// The state after the trap for a signal may have fired or, with no signal, after the shell's end.
State run_traps(Interpreter& shell, std::string_view signal = {});

}  // namespace seatbelt::bash
