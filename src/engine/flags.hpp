#pragma once

#include <cstdint>

namespace seatbelt {

/// A set of the values of a small enum.
template <class Enum>
struct Flags {
  std::uint32_t bits = 0;

  constexpr bool empty() const { return bits == 0; }
  constexpr bool has(Enum value) const { return (bits >> static_cast<unsigned>(value) & 1U) != 0; }
  constexpr void add(Enum value) { bits |= 1U << static_cast<unsigned>(value); }
  constexpr Flags without(Flags other) const { return {bits & ~other.bits}; }
  constexpr Flags operator|(Flags other) const { return {bits | other.bits}; }
};

}  // namespace seatbelt
