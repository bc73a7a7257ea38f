// Patterns such as `git push (--force|+*) ...`, matched against parsed arguments.
#pragma once

#include <cstdint>
#include <string_view>

#include "effect/command.hpp"
#include "engine/flat.hpp"
#include "text/truth.hpp"

namespace seatbelt {

struct CommandPattern {
  /// Each word is its choices. The first word names the program.
  flat::List<flat::List<flat::Text>> words;
  /// It ends in `...`.
  bool open_ended = false;
};

/// A pattern that restricts is generous; one that loosens is exact.
enum class Strictness : std::uint8_t { generous, exact };

CommandPattern compile_pattern(std::string_view text, flat::Arena& arena);
Truth match(const CommandPattern& pattern, const Command& command, Strictness strictness);

}  // namespace seatbelt
