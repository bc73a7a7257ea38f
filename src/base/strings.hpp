// Reads UTF-8 one character at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace seatbelt {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

constexpr bool is_continuation(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U; }

struct Character {
  static constexpr char32_t kInvalid = 0x110000;
  char32_t code = kInvalid;
  std::size_t bytes = 1;
};

/// The text must not be empty. A byte that starts no valid character is an invalid one by itself.
constexpr Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const std::size_t bytes = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < bytes) return {};
  char32_t code = lead & (0xFFU >> (bytes + 1));
  for (const char c : text.substr(1, bytes - 1)) {
    if (!is_continuation(c)) return {};
    code = code << 6U | (static_cast<unsigned char>(c) & 0x3FU);
  }
  constexpr std::array<char32_t, 5> kSmallest{0, 0, 0x80, 0x800, 0x10000};
  const bool invalid = code < kSmallest[bytes] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF);
  return invalid ? Character{} : Character{code, bytes};
}

/// A range of bytes in a source text.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  bool empty() const { return begin >= end; }
  std::string_view of(std::string_view source) const {
    return source.substr(std::min<std::size_t>(begin, source.size()), empty() ? 0 : end - begin);
  }
  bool operator==(const Span&) const = default;
};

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
/// In decimal; 0 if the text is no number.
std::uint64_t parse_unsigned(std::string_view text);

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

// The words of a command that a settings file spells, where no more than quoting has to be understood.

/// What becomes of a `$NAME` that the shell would expand.
enum class Dollars : bool { refused, kept };

/// The words without their quotes. Nothing if the shell would do more than split the command.
std::optional<std::vector<std::string>> plain_words(std::string_view command, Dollars dollars);

}  // namespace seatbelt
