// Follows bash code without running it. It knows the shell's own syntax and builtins, and hands every
// other command to the launcher.
#pragma once

#include "analysis/state/operations.hpp"

namespace seatbelt {

/// Follows the code in a new shell.
Outcome follow_shell(const GivenCode& code, CallState& state, Launcher& launcher);

}  // namespace seatbelt
