// Digests of text. Stored state holds both kinds, so their values must not change.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace seatbelt {

inline constexpr std::uint64_t kEmptyHash = 0xCBF29CE484222325U;

/// 64-bit FNV-1a, continued from `hash`. Quick, but no defence against a chosen collision.
constexpr std::uint64_t quick_hash(char byte, std::uint64_t hash) {
  return (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3U;
}
constexpr std::uint64_t quick_hash(std::string_view text, std::uint64_t hash = kEmptyHash) {
  for (const char byte : text) hash = quick_hash(byte, hash);
  return hash;
}

/// SHA-256, in lower-case hexadecimal.
std::string sha256(std::string_view text);

}  // namespace seatbelt
