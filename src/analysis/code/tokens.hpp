// One tokeniser for Perl, Ruby and PHP: enough to tell their code from their strings and patterns.
// The reader of awk makes the same tokens by itself.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/code/code.hpp"
#include "base/strings.hpp"

namespace seatbelt::code {

struct Token {
  enum class Kind : std::uint8_t {
    symbol,
    /// A name, a variable with its sigil, or a number. `A::b` is one.
    word,
    /// A string in which nothing is filled in.
    literal,
    /// A string with escapes and variables.
    string,
    /// The same, run by a shell.
    command,
    /// A list of words.
    words,
    /// A regular expression, with its replacement.
    pattern,
  };
  Kind kind = Kind::symbol;
  /// Without quotes.
  std::string_view text;

  bool is(std::string_view spelling) const { return kind <= Kind::word && text == spelling; }
  bool is_one_of(std::string_view spellings) const { return kind <= Kind::word && has_word(spellings, text); }
};

/// A line break that may end a statement is a `;`.
std::vector<Token> tokenise(std::string_view code, Language language);

/// How the tokens nest.
struct Outline {
  /// Of each loop with no fixed number of rounds: its first token, and the one after its last.
  std::vector<std::pair<std::size_t, std::size_t>> open_loops;
  /// For each token, whether it lies in a function's body, and whether in any other block or loop.
  std::vector<bool> in_function, may_repeat;
};

Outline outline_of(const std::vector<Token>& tokens, Language language);

}  // namespace seatbelt::code
