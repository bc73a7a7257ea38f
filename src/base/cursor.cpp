#include "base/cursor.hpp"

#include <charconv>

namespace seatbelt {
namespace {

/// The character with the number in these digits. Only ASCII matters to paths and commands, so any
/// other is a hole.
char numbered_character(Cursor& cursor, std::size_t max_digits, int base) {
  const auto digits = cursor.rest.substr(0, max_digits);
  unsigned code = 0;
  const auto* const end = std::from_chars(digits.data(), digits.data() + digits.size(), code, base).ptr;
  cursor.take(static_cast<std::size_t>(end - digits.data()));
  return code < 0x80 ? static_cast<char>(code) : kHole;
}

void append_escape(Cursor& cursor, std::string& text, bool keeps_unknown) {
  constexpr std::string_view kLetters = "ntrabfve";
  constexpr std::string_view kControls = "\n\t\r\a\b\f\v\x1b";
  if (cursor.skip("u{") || cursor.skip("x{")) {
    text += numbered_character(cursor, 8, 16);
    cursor.skip("}");
  } else if (cursor.skip("N{")) {
    cursor.take_through("}");
    text += kHole;
  } else if (cursor.skip("x")) {
    text += numbered_character(cursor, 2, 16);
  } else if (cursor.skip("u")) {
    text += numbered_character(cursor, 4, 16);
  } else if (cursor.skip("U")) {
    text += numbered_character(cursor, 8, 16);
  } else if (cursor.peek() >= '0' && cursor.peek() <= '7') {
    text += numbered_character(cursor, 3, 8);
  } else if (const auto letter = kLetters.find(cursor.peek()); letter != kLetters.npos) {
    cursor.take(1);
    text += kControls[letter];
  } else if (!cursor.skip("\n") && !cursor.skip("\r\n")) {
    if (keeps_unknown && !contains("\\'\"", cursor.peek())) text += '\\';
    text += cursor.take(1);
  }
}

/// The length of the bracket expression that starts the text, or of its line if that does not close it.
std::size_t bracket_length(std::string_view text) {
  Cursor cursor{text.substr(1)};
  cursor.skip("^");
  cursor.skip("]");
  while (cursor.peek() != '\n' && cursor.peek() != ']') {
    if (cursor.skip("[:")) {
      cursor.take_while(is_letter);
      cursor.skip(":]");
    } else {
      cursor.take(1);
    }
  }
  cursor.skip("]");
  return cursor.taken_since(text).size();
}

}  // namespace

std::string_view Cursor::take_delimited() {
  constexpr std::string_view kOpening = "([{<";
  const char open = peek();
  const char close = contains(kOpening, open) ? ")]}>"[kOpening.find(open)] : open;
  take(1);
  std::size_t length = 0;
  for (std::size_t depth = 1; length < rest.size(); length += rest[length] == '\\' ? 2 : 1) {
    if (rest[length] == close && --depth == 0) break;
    if (rest[length] == open && open != close) ++depth;
  }
  const auto inside = take(length);
  take(1);
  return inside;
}

std::string_view Cursor::take_regex() {
  const char delimiter = peek();
  take(1);
  std::size_t length = 0;
  while (length < rest.size() && rest[length] != delimiter) {
    length += rest[length] == '[' ? bracket_length(rest.substr(length)) : rest[length] == '\\' ? 2 : 1;
  }
  const auto inside = take(length);
  take(1);
  return inside;
}

std::string unescape(std::string_view text, bool keeps_unknown) {
  std::string decoded;
  for (Cursor cursor{text}; !cursor.done();) {
    decoded += cursor.take_until_any("\\");
    if (cursor.skip("\\")) append_escape(cursor, decoded, keeps_unknown);
  }
  return decoded;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  auto lines = split(without_byte_order_mark(text), '\n');
  for (std::string_view& line : lines) {
    if (line.ends_with('\r')) line.remove_suffix(1);
  }
  return lines;
}

}  // namespace seatbelt
