// Text inside HTML or XML.
#pragma once

#include <string>
#include <string_view>

namespace seatbelt {

/// Printable but for its line breaks, and free of markup, also between double quotes.
std::string markup_text(std::string_view text);

}  // namespace seatbelt
