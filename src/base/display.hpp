// Text as people see it: on a terminal, in a page, in a sentence.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/strings.hpp"

namespace seatbelt {

/// `1 call`, `2 calls`.
inline std::string counted(std::size_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

/// The terminal columns that printable text takes: two for East Asian characters, none for accents.
std::size_t display_width(std::string_view text);

/// Two lines: `line`, made printable and cut if it is long, and at least one caret under `part` of it.
std::string underline(std::string_view line, Span part);

/// Printable but for its line breaks, and free of markup, also between double quotes.
std::string markup_text(std::string_view text);

}  // namespace seatbelt
