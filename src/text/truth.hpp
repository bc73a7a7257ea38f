// Three-valued logic, for questions about values that are only partly known.
#pragma once

#include <cstdint>

namespace seatbelt {

enum class Truth : std::uint8_t { no, maybe, yes };

constexpr Truth truth(bool holds) { return holds ? Truth::yes : Truth::no; }
constexpr Truth both(Truth a, Truth b) { return a < b ? a : b; }
constexpr Truth either(Truth a, Truth b) { return a < b ? b : a; }
constexpr Truth negate(Truth a) { return a == Truth::maybe ? a : truth(a == Truth::no); }

}  // namespace seatbelt
