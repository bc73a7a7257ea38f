#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace seatbelt {

/// From the most lenient to the strictest. `pass` means that no rule matched.
enum class Decision : std::uint8_t { pass, allow, review, ask, deny };

inline constexpr std::array<std::string_view, 5> kDecisionNames{"pass", "allow", "review", "ask", "deny"};

constexpr std::string_view name_of(Decision decision) {
  return kDecisionNames[static_cast<std::size_t>(decision)];
}

}  // namespace seatbelt
