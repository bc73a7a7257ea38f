// Brace expansion: `a{b,c}` and `{1..9}`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shell/syntax/tree.hpp"

namespace seatbelt::bash {

/// The source of each word.
using BraceExpansion = std::vector<std::string>;

/// Nothing if the word has no braces to expand. A long range becomes its two ends with a hole between
/// them. Throws LimitExceeded past kMaxExpansion words.
std::optional<BraceExpansion> expand_braces(const Word& word);

}  // namespace seatbelt::bash
