// Where the words, assignments and here-documents of bash code stand, for redacting it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "text/span.hpp"

namespace seatbelt {

struct CodeSpan {
  enum class Kind : std::uint8_t {
    /// A command's first word.
    command_name,
    /// Any other word, with its quotes.
    word,
    /// The value of `name=value` before a command or on its own. After `export` it is a `word`.
    assigned_value,
    /// The body of a here-document.
    document,
    /// Source that is not valid bash.
    unparsed
  };
  Kind kind = Kind::word;
  Span span;
  /// Of an assigned value: where the variable's name stands.
  Span name;
};

/// A word comes before those of the substitutions in it. Where bash rewrites text before it reads it
/// (backslashes in backticks, tabs after `<<-`), spans inside that text may fall short by the bytes
/// that it drops. Throws LimitExceeded on nesting past kMaxNesting.
std::vector<CodeSpan> code_spans(std::string_view code);

}  // namespace seatbelt
