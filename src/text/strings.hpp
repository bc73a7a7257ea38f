// Small operations on text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace seatbelt {

inline constexpr std::string_view kBlanks = " \t\r\n";

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }
inline bool contains(std::string_view text, char c) { return text.find(c) != text.npos; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_identifier_char(char c) { return is_letter(c) || is_digit(c) || c == '_'; }
constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// A letter or `_`, then letters, digits and `_`.
bool is_identifier(std::string_view text);
bool is_ascii(std::string_view text);
std::string lower(std::string_view text);
std::string_view trim(std::string_view text, std::string_view characters = kBlanks);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// With a backslash before each of the special characters.
std::string escape(std::string_view text, std::string_view special);

/// The pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);
/// The non-empty pieces between any of the separators.
std::vector<std::string_view> split_words(std::string_view text, std::string_view separators = kBlanks);
/// Whether `word` is one of the space-separated words of `list`.
bool has_word(std::string_view list, std::string_view word);

template <class Range>
std::string join(const Range& pieces, std::string_view separator) {
  std::string joined;
  bool first = true;
  for (const auto& piece : pieces) {
    if (!first) joined += separator;
    joined += std::string_view(piece);
    first = false;
  }
  return joined;
}

/// The whole text as a decimal number.
std::optional<long long> parse_integer(std::string_view text);

/// With each `%XX` of a URL replaced by its byte.
std::string percent_decode(std::string_view text);

/// Valid UTF-8 that cannot drive a terminal: control characters (line breaks too), direction
/// overrides and invalid bytes become escapes such as `\n` and `\x1b`.
std::string printable(std::string_view text);
/// At most `bytes` of the text, cut between characters, with an ellipsis if anything was cut.
std::string shorten(std::string_view text, std::size_t bytes);
/// The text as one shell word.
std::string shell_quote(std::string_view text);
/// The candidate that `word` is most likely a misspelling of, if any is close.
std::optional<std::string_view> nearest(std::string_view word,
                                        const std::vector<std::string_view>& candidates);
/// SHA-256, in lower-case hexadecimal.
std::string sha256(std::string_view text);

}  // namespace seatbelt
