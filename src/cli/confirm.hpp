// Asks the user before a subcommand acts.
#pragma once

#include <string_view>

#include "cli/subcommand.hpp"

namespace seatbelt {

/// The `--yes` flag that `confirm` honours.
Parameter yes_parameter();
/// Goes ahead without a prompt if `--yes` is given or standard input is no terminal.
bool confirm(std::string_view question, const Arguments& arguments);

}  // namespace seatbelt
