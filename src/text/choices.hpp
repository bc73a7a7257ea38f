// The `{a,b}` choices of a glob.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace seatbelt {

/// The globs without choices that together match the same. Past a bound, a choice becomes `*`.
std::vector<std::string> expand_choices(std::string_view glob);

}  // namespace seatbelt
