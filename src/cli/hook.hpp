// The hook as a process: a payload on standard input, a reply on standard output.
#pragma once

namespace seatbelt {

/// Returns the exit status. Whatever goes wrong ends in status 2 with a reason on standard error,
/// which is the one refusal that every agent honours.
int run_hook();

}  // namespace seatbelt
