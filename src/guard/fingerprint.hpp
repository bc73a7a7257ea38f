// Digests by which stored state recognises a thing without holding its text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "effect/call.hpp"

namespace seatbelt {

/// FNV-1a. Only for uses where a collision made on purpose gains nothing.
constexpr std::uint64_t quick_digest(std::string_view text) {
  std::uint64_t digest = 0xCBF29CE484222325U;
  for (const char c : text) digest = (digest ^ static_cast<unsigned char>(c)) * 0x100000001B3U;
  return digest;
}

/// The shell command, or else the tool's name and its whole input.
std::string exact_text(const Call& call);
/// The same before and after the call runs, and whatever description the model gives a command.
std::string fingerprint(const Call& call);

}  // namespace seatbelt
