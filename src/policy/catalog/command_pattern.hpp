// Patterns such as `git push (--force|+*) ...`, matched against parsed arguments.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/enums.hpp"
#include "base/flat.hpp"
#include "effect/effect.hpp"

namespace seatbelt {

struct CommandPattern {
  /// Each word is its choices. The first word names the program.
  flat::List<flat::List<flat::Text>> words;
  /// It ends in `...`.
  bool open_ended = false;
};

/// As a pattern's first word, any installed program that has no declaration.
inline constexpr std::string_view kUndeclared = "undeclared";

/// A pattern that restricts is generous; one that loosens is exact.
enum class Strictness : std::uint8_t { generous, exact };

/// Which unknown arguments may fit a pattern: any; the values of options; or just those values that are
/// wholly unknown, where the pattern names a keyword and not a number, a path or a piece of text.
enum class Doubt : std::uint8_t { all, values, keywords };

/// Takes the text between the backticks. A choice may stand inside a word, as in `db:(drop|reset)`.
CommandPattern compile_pattern(std::string_view text, flat::Arena& arena);
/// `home` is what a leading `~` of an operand stands for.
Truth match(const CommandPattern& pattern, const Command& command, Strictness strictness,
            std::string_view home = {}, Doubt doubt = Doubt::all);

/// Whether a word of a pattern names an option, not a subcommand or an operand.
constexpr bool is_option_word(std::string_view word) { return word.size() > 1 && word[0] == '-'; }

}  // namespace seatbelt
