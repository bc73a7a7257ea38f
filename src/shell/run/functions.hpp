// Functions and aliases.
#pragma once

#include <optional>
#include <string_view>

#include "shell/run/interpreter.hpp"
#include "shell/words/expand.hpp"

namespace seatbelt::bash {

Exits define_function(Interpreter& shell, const Statement& statement);
/// The shell's own function of that name, or one that it inherited.
std::optional<Function> find_function(Interpreter& shell, std::string_view name);
/// `words` starts with the function's name.
Exits call_function(Interpreter& shell, const Function& function, const Words& words);
/// Makes the variable local to the function at hand, and unset unless it was local already.
/// `keeps_value` lets the elements of `local a=(...)` see the outer array, as they do in bash.
void make_local(Interpreter& shell, std::string_view name, bool keeps_value);

/// Follows the command as its first word's aliases would rewrite it. Not reached if there are none.
Exits run_aliases(Interpreter& shell, const Statement& statement);

}  // namespace seatbelt::bash
