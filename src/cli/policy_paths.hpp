// The operand that `lint`, `test` and `fmt` share.
#pragma once

#include "cli/subcommand.hpp"

namespace seatbelt {

inline Parameter policy_paths() {
  return {"PATH", "Policy files, or folders to search (default: the repository)", "", Parameter::Count::many};
}

}  // namespace seatbelt
