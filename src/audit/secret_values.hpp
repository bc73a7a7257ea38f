// Finds where a secret value ends, so that redacting it leaves quotes, operators and substitutions.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "audit/quoting.hpp"
#include "text/span.hpp"

namespace seatbelt {

/// Reads its text forwards only: the positions given to `quote_at` and `add_value` must not decrease.
class SecretValues {
 protected:
  /// How far a value that is not quoted goes.
  enum class Until : std::uint8_t { operator_or_blank, blank, end_of_line };

  SecretValues(std::string_view text, std::vector<Span>& found) : text_(text), found_(found), quotes_(text) {}

  /// Adds the literal parts of the value that begins at `start`, and returns where to go on.
  std::size_t add_value(std::size_t start, Until until = Until::operator_or_blank);

  static constexpr bool is_space(char c) { return c == ' ' || c == '\t'; }
  static constexpr bool is_quote(char c) { return c == '"' || c == '\''; }
  char at(std::size_t position) const { return position < text_.size() ? text_[position] : '\0'; }
  char before(std::size_t position) const { return position > 0 ? text_[position - 1] : '\n'; }
  bool has(std::size_t position, std::string_view part) const {
    return position <= text_.size() && text_.substr(position).starts_with(part);
  }
  /// Also skips one escaped line break.
  std::size_t skip_spaces(std::size_t position) const;
  /// The quote that is open there, or 0.
  char quote_at(std::size_t position);
  /// Whether the position that was last asked about lies in a here-document.
  bool in_document() const { return quotes_.in_document(); }

  std::string_view text_;

 private:
  bool starts_substitution(std::size_t position) const;
  bool is_reference(std::size_t position, bool may_be_literal) const;
  template <class Ends>
  std::size_t add_until(std::size_t start, bool escapes, Ends ends);
  std::size_t add_quoted(std::size_t start, std::string_view mark, char outer);
  std::size_t add_bare(std::size_t start, Until until, char outer);

  std::vector<Span>& found_;
  QuoteTracker quotes_;
};

}  // namespace seatbelt
