// Shell-style globs (`*`, `?`, `[a-z]`, `[!a]`, `[[:digit:]]`, `\x`) over text that may have holes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/enums.hpp"

namespace seatbelt {

/// Stands for a run of text that is known only at run time. No argument, variable or path holds a NUL.
inline constexpr char kHole = '\0';

/// The text before the first hole, and after the last.
inline std::string_view known_start(std::string_view text) { return text.substr(0, text.find(kHole)); }
inline std::string_view known_end(std::string_view text) { return text.substr(text.rfind(kHole) + 1); }

/// Whether the pattern has an unescaped wildcard.
bool is_glob(std::string_view pattern);
/// The pattern that matches just this text.
std::string glob_escape(std::string_view text);
/// Without the backslashes that protect characters.
std::string glob_unescape(std::string_view pattern);
/// `/` is an ordinary character here, and only `*` matches a hole.
bool glob_match(std::string_view pattern, std::string_view text);
/// Whether the text matches however its holes are filled (yes), in some way (maybe) or in none (no).
Truth glob_truth(std::string_view pattern, std::string_view text);

/// The globs without choices that together match the same. Past a bound, a choice becomes `*`.
std::vector<std::string> expand_choices(std::string_view glob);

}  // namespace seatbelt
