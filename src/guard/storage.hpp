// How stored state writes text, and the digests by which it recognises a call without holding it.
#pragma once

#include <string>
#include <string_view>

#include "effect/call.hpp"
#include "host/shared_file.hpp"

namespace seatbelt {

/// Keeps any text on one line; `percent_decode` undoes it.
std::string escape_line(std::string_view text);

/// The shell command, or else the tool's name and its whole input.
std::string exact_text(const Call& call);
/// The same before and after the call runs, and whatever description the model gives a command.
std::string fingerprint(const Call& call);

}  // namespace seatbelt
