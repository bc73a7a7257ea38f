// The output of `check` and `explain`, for people.
#pragma once

#include <string>

#include "cli/trial.hpp"

namespace seatbelt {

std::string verdict_text(const Trial& trial, Detail detail);

}  // namespace seatbelt
