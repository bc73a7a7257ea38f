// Small enums: three-valued logic, sets of enumerators, and the words that spell them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace seatbelt {

// Three-valued logic, for questions about values that are only partly known.

enum class Truth : std::uint8_t { no, maybe, yes };

constexpr Truth truth(bool holds) { return holds ? Truth::yes : Truth::no; }
constexpr Truth both(Truth a, Truth b) { return a < b ? a : b; }
constexpr Truth either(Truth a, Truth b) { return a < b ? b : a; }
constexpr Truth negate(Truth a) { return a == Truth::maybe ? a : truth(a == Truth::no); }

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

// From a word to the enumerator that it spells.

/// `names` is in the order of the enum.
template <class Enum>
constexpr std::optional<Enum> enum_named(std::span<const std::string_view> names, std::string_view word) {
  const auto found = std::ranges::find(names, word);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

}  // namespace seatbelt
