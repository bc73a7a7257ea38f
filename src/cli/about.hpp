// What the build knows about the program.
#pragma once

#include <string_view>

namespace seatbelt {

/// Such as `1.2.3`.
std::string_view program_version();
/// One line, without a full stop.
std::string_view program_description();

}  // namespace seatbelt
