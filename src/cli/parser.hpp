// The command line, parsed by the descriptions in cli/subcommand.hpp.
#pragma once

namespace seatbelt {

/// Runs the subcommand that the arguments name and returns the exit status, which is 2 for wrong use.
int run_command_line(int count, const char* const* arguments);

}  // namespace seatbelt
