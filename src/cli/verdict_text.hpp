// The output of `check` and `explain`, for people.
#pragma once

#include <string>

#include "cli/inquiry.hpp"

namespace seatbelt {

std::string verdict_text(const Inquiry& inquiry, Detail detail);

}  // namespace seatbelt
