// From a word to the enumerator that it spells.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

namespace seatbelt {

/// `names` is in the order of the enum.
template <class Enum>
constexpr std::optional<Enum> enum_named(std::span<const std::string_view> names, std::string_view word) {
  const auto found = std::ranges::find(names, word);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

}  // namespace seatbelt
