// Turns words into values, in the order of bash's expansions, and follows the commands inside them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "shell/run/interpreter.hpp"

namespace seatbelt::bash {

struct Words {
  std::vector<Argument> arguments;
  /// An argument with a hole may stand for any number of arguments.
  bool open = false;
};

/// Braces, tildes, substitutions, splitting and globs.
Words expand_words(Interpreter& shell, std::span<const Word> words);
/// The same, except that `export name=$value` and its like are not split.
Words expand_command(Interpreter& shell, std::span<const Word> words);
/// Without braces, splitting and globs.
Value expand_text(Interpreter& shell, const Word& word);
/// The same, with a tilde after each colon too.
Value expand_assigned(Interpreter& shell, const Word& word);
/// As a glob in which what was quoted is escaped.
Value expand_pattern(Interpreter& shell, const Word& word);
/// Expands the `$` and backticks in a value, as bash does in subscripts and prompts.
Value expand_again(Interpreter& shell, const Value& text);

/// A word after its substitutions, and before splitting.
struct Piece {
  enum class Kind : std::uint8_t {
    /// Unquoted text of the word itself: globs in it count.
    literal,
    quoted,
    /// The result of an unquoted substitution, which is split as well.
    substituted,
    /// Stands between the elements of `$@`. Its text joins them where there is no splitting.
    boundary
  };
  Kind kind = Kind::literal;
  Value value;
};

struct Pieces {
  std::vector<Piece> list;
  /// See Words::open.
  bool open = false;

  void add(Value value, bool quoted) {
    list.push_back({quoted ? Piece::Kind::quoted : Piece::Kind::substituted, std::move(value)});
  }
};

/// Adds the word as the operand of `${name:-word}`, whose own text is split too.
void add_operand(Interpreter& shell, const Word& word, Pieces& pieces);

}  // namespace seatbelt::bash
