// Shows a part of a line on a terminal, with carets below it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "text/span.hpp"

namespace seatbelt {

/// The terminal columns that printable text takes: two for East Asian characters, none for accents.
std::size_t display_width(std::string_view text);

/// Two lines: `line`, made printable and cut if it is long, and at least one caret under `part` of it.
std::string underline(std::string_view line, Span part);

}  // namespace seatbelt
