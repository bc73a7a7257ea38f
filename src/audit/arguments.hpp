// The arguments of an MCP call, as the log may hold them.
#pragma once

#include <string>

#include "base/json.hpp"
#include "secrets/detector.hpp"

namespace seatbelt {

/// JSON of the same shape, with secrets replaced by kRedacted. It keeps the first 64 values and 512 bytes of
/// each text, and `…` stands for the rest.
std::string redacted_arguments(const Json& input, const Detector& detector);

}  // namespace seatbelt
