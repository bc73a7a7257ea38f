// Walks over a policy's text token by token, without its grammar: for text that has errors.
#pragma once

#include <cstdint>
#include <string_view>

#include "lang/diagnostic.hpp"
#include "text/span.hpp"

namespace seatbelt {

/// The first token at or after an offset, past blanks and comments. Empty at the end of the text.
Span token_from(std::string_view text, std::uint32_t offset);
/// The bytes of blanks at the start of the line that holds an offset.
std::uint32_t indentation(const Source& source, std::uint32_t offset);
/// Whether only blanks stand before the offset on its line.
bool starts_line(const Source& source, std::uint32_t offset);

}  // namespace seatbelt
