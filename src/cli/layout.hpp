// Lays text out for a terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace seatbelt {

/// Each line made printable, after `margin` and with its line break.
std::string indented(std::string_view text, std::string_view margin);
/// The same for a policy's text, in which tabs and CRLF mean nothing.
std::string indented_source(std::string_view text, std::string_view margin);
/// A paragraph, broken between words to fit a terminal.
std::string wrapped(std::string_view text);
/// Rows of printable cells as aligned columns.
std::string columns(const std::vector<std::vector<std::string>>& rows, std::string_view margin = {});
/// The word in backticks, and the name that it is probably a misspelling of.
std::string quote_with_nearest(std::string_view word, const std::vector<std::string_view>& names);

}  // namespace seatbelt
