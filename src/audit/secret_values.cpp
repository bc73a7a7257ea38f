#include "audit/secret_values.hpp"

#include <algorithm>

#include "audit/secrets.hpp"
#include "text/strings.hpp"

namespace seatbelt {

std::size_t SecretValues::skip_spaces(std::size_t position) const {
  position = end_of_run(text_, position, is_space);
  return has(position, "\\\n") ? end_of_run(text_, position + 2, is_space) : position;
}

char SecretValues::quote_at(std::size_t position) {
  quotes_.advance_to(position);
  return quotes_.quote();
}

bool SecretValues::starts_substitution(std::size_t position) const {
  return has(position, "$(") || has(position, "${") || at(position) == '`';
}

/// `$TOKEN` says where a secret is kept, and is none itself.
bool SecretValues::is_reference(std::size_t position, bool may_be_literal) const {
  if (at(position) != '$' || is_quote(at(position + 1))) return false;
  const auto is_capital = [](char c) { return is_identifier_char(c) && (c < 'a' || c > 'z'); };
  const char after = at(end_of_run(text_, position + 1, is_capital));
  return !may_be_literal || (!is_identifier_char(after) && after != '$');
}

/// Adds the text from `start` until `ends`.
template <class Ends>
std::size_t SecretValues::add_until(std::size_t start, bool escapes, Ends ends) {
  std::size_t end = start;
  while (end < text_.size() && !ends(end)) end += escapes && text_[end] == '\\' ? 2 : 1;
  end = std::min(end, text_.size());
  found_.push_back(span_between(start, end));
  return end;
}

/// `mark` is the quote that opens it at `start`, perhaps escaped, inside the `outer` one.
std::size_t SecretValues::add_quoted(std::size_t start, std::string_view mark, char outer) {
  start += mark.size();
  const bool is_literal = outer == '\'' || (outer == '\0' && mark == "'");
  if (is_reference(start, is_literal || in_document())) return start;
  const bool escapes = mark != "'" || outer == '"' || before(start - 1) == '$';
  const std::size_t end = add_until(start, escapes, [&](std::size_t position) {
    const bool leaves_outer =
        (outer != '\0' && at(position) == outer) || (in_document() && at(position) == '\n');
    return has(position, mark) || leaves_outer || (!is_literal && starts_substitution(position));
  });
  return has(end, mark) ? end + mark.size() : end;
}

std::size_t SecretValues::add_bare(std::size_t start, Until until, char outer) {
  if (is_reference(start, outer == '\'' || in_document())) return start;
  return add_until(start, outer != '\'', [&](std::size_t position) {
    const char c = text_[position];
    if (c == '\n' || c == '\r' || starts_substitution(position) || (outer != '\0' && c == outer)) return true;
    if (c == '\\' && (at(position + 1) == '\n' || (outer != '\0' && contains("\"n", at(position + 1)))))
      return true;
    if (until != Until::operator_or_blank) return until == Until::blank && is_space(c);
    const bool ends_item = contains(",}", c) && !is_identifier_char(at(position + 1));
    return is_space(c) || is_quote(c) || contains(";&|<>()", c) || ends_item;
  });
}

std::size_t SecretValues::add_value(std::size_t start, Until until) {
  char outer = quote_at(start);
  if (outer != '\0' && at(start) == outer) {
    // It closes a quote, as in `grep "token=" log`, unless an apostrophe misled the tracker.
    if (!is_identifier_char(at(start + 1))) return start;
    outer = '\0';
  }
  if (outer == '"' && has(start, "\\\"")) return add_quoted(start, "\\\"", outer);
  // Outside quotes, a word may be made of several parts.
  for (std::size_t end = start;; start = end) {
    if (has(start, "$'")) ++start;
    const bool is_quoted = is_quote(at(start));
    end = is_quoted ? add_quoted(start, text_.substr(start, 1), outer) : add_bare(start, until, outer);
    const bool may_go_on = !in_document() || (!is_quoted && is_quote(at(end)));
    if (end == start || outer != '\0' || !may_go_on || quote_at(end) != '\0') return end;
  }
}

}  // namespace seatbelt
