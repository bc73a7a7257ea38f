// Turns the place where parsing stopped into a message.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "lang/diagnostic.hpp"

namespace seatbelt {

struct Expectation {
  enum class Place : std::uint8_t { token, item, escape, closing_quote };
  std::string_view what;
  std::string_view help;
  /// The words that could stand here, separated by spaces.
  std::string_view keywords;
  Place place = Place::token;
};

/// Thrown by the grammar.
struct Unexpected {
  const Expectation* expectation = nullptr;
  /// Where the token at fault starts, and how far into it the grammar came.
  std::uint32_t token = 0, reached = 0;
};

/// `previous` is the token before the one at fault, if it belongs to the same item.
Diagnostic describe(const Unexpected& error, Span previous, const std::shared_ptr<const Source>& source);

}  // namespace seatbelt
