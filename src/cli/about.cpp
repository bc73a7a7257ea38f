#include "cli/about.hpp"

namespace seatbelt {

std::string_view program_version() { return SEATBELT_VERSION; }

std::string_view program_description() { return SEATBELT_DESCRIPTION; }

}  // namespace seatbelt
