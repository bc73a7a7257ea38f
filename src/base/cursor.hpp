// Reading text from left to right, and the string escapes that most languages share.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/glob.hpp"
#include "base/strings.hpp"

namespace seatbelt {

struct Cursor {
  std::string_view rest;

  bool done() const { return rest.empty(); }
  /// A line break at the end of the text.
  char peek(std::size_t ahead = 0) const { return ahead < rest.size() ? rest[ahead] : '\n'; }

  std::string_view take(std::size_t count) {
    const auto taken = rest.substr(0, count);
    rest.remove_prefix(taken.size());
    return taken;
  }
  bool skip(std::string_view text) { return rest.starts_with(text) && !take(text.size()).empty(); }
  void skip_any(std::string_view characters) { take(rest.find_first_not_of(characters)); }
  std::string_view take_until_any(std::string_view characters) {
    return take(rest.find_first_of(characters));
  }
  /// What has been taken since `rest` was `start`.
  std::string_view taken_since(std::string_view start) const {
    return start.substr(0, start.size() - rest.size());
  }
  /// The text before `end`, which is skipped too.
  std::string_view take_through(std::string_view end) {
    const auto taken = take(rest.find(end));
    skip(end);
    return taken;
  }
  template <class Predicate>
  std::string_view take_while(Predicate holds) {
    return take(static_cast<std::size_t>(std::ranges::find_if_not(rest, holds) - rest.begin()));
  }
  /// From an opening delimiter through its closing one: what lies between. Brackets nest, and a
  /// backslash protects the next character.
  std::string_view take_delimited();
  /// The same for a POSIX regular expression, in which `[/]` does not hold a delimiter.
  std::string_view take_regex();
};

/// A hole counts, since it may stand for part of a word.
constexpr bool is_word_char(char c) {
  return is_identifier_char(c) || c == kHole || static_cast<unsigned char>(c) > '~';
}

/// Decodes `\n`, `\x41`, `\101`, `\u0041` and their like. A character given by name is a hole.
/// The backslash of an escape without a meaning is dropped, unless it `keeps_unknown`, as Python does.
std::string unescape(std::string_view text, bool keeps_unknown = false);
/// Without a byte-order mark, and without their line breaks (LF or CRLF).
std::vector<std::string_view> lines_of(std::string_view text);

}  // namespace seatbelt
