// Bash's patterns: the globs of text/glob.hpp, with the extended `@(a|b)`, `?()`, `*()`, `+()` and `!()`.
#pragma once

#include <string>
#include <string_view>

#include "text/truth.hpp"

namespace seatbelt::bash {

/// The pattern that matches just this text.
std::string escape_pattern(std::string_view text);
/// The text of a pattern that has no wildcards.
std::string unescape_pattern(std::string_view pattern);
bool has_wildcards(std::string_view pattern);
/// In doubt where either has a hole, where the locale decides, and where matching would take too long.
Truth match_pattern(std::string_view pattern, std::string_view text);

}  // namespace seatbelt::bash
