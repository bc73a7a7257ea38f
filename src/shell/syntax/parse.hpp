// Bash text to a syntax tree. Every byte ends up in the tree, in a comment or blank, or in an
// `unparsed` statement. Nesting past kMaxNesting throws LimitExceeded.
#pragma once

#include <cstdint>
#include <string>

#include "shell/syntax/tree.hpp"

namespace seatbelt::bash {

enum class Grammar : std::uint8_t {
  script,
  /// One argument. The tree has one statement with one word.
  word,
  /// Text in which only `$`, backticks and backslashes count, as in a here-document. Also one word.
  text
};

Tree parse(std::string code, Grammar grammar = Grammar::script);

}  // namespace seatbelt::bash
