// Explains why a policy does not parse.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/strings.hpp"
#include "policy/syntax/diagnostic.hpp"

namespace seatbelt {

// Walks over a policy's text token by token, without its grammar: for text that has errors.

/// The first token at or after an offset, past blanks and comments. Empty at the end of the text.
Span token_from(std::string_view text, std::uint32_t offset);
/// The bytes of blanks at the start of the line that holds an offset.
std::uint32_t indentation(const Source& source, std::uint32_t offset);
/// Whether only blanks stand before the offset on its line.
bool starts_line(const Source& source, std::uint32_t offset);

/// Characters that word processors and input methods put in place of ASCII ones.
struct Lookalike {
  /// Such as "a full-width space (U+3000)".
  std::string name;
  /// The ASCII text that was probably meant.
  std::string meant;
};

std::optional<Lookalike> lookalike(char32_t code);

// Finds a missing or a stray brace. Parsing notices one only much later, often at the end of the file.

/// If the file's braces do not pair up: the first place where they disagree with its indentation.
std::optional<Diagnostic> find_lost_brace(const std::shared_ptr<const Source>& source);

/// Turns the place where parsing stopped into a message.
struct Expectation {
  enum class Place : std::uint8_t { token, item, escape, closing_quote };
  std::string_view what;
  std::string_view help;
  /// The words that could stand here, separated by spaces.
  std::string_view keywords;
  Place place = Place::token;
};

/// Thrown by the grammar.
struct Unexpected {
  const Expectation* expectation = nullptr;
  /// Where the token at fault starts, and how far into it the grammar came.
  std::uint32_t token = 0, reached = 0;
};

/// `previous` is the token before the one at fault, if it belongs to the same item.
Diagnostic describe(const Unexpected& error, Span previous, const std::shared_ptr<const Source>& source);

}  // namespace seatbelt
