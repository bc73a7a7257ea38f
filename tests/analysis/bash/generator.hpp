// Random, harmless bash programs for the differential test. They start only the referee's stand-ins.
#pragma once

#include <cstdint>
#include <string>

namespace seatbelt::testing {

/// The same seed gives the same program on every machine.
std::string generate_program(std::uint64_t seed);

}  // namespace seatbelt::testing
