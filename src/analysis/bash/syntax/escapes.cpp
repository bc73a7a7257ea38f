// Backslash escapes, as `$'...'`, `printf` and `echo -e` read them.
#include <charconv>
#include <optional>

#include "analysis/bash/syntax/ast.hpp"
#include "base/strings.hpp"

namespace seatbelt::bash {
namespace {

/// Takes up to `most` digits off the front of the text.
std::optional<unsigned> take_number(std::string_view& text, int base, std::size_t most) {
  const std::string_view digits = text.substr(0, most);
  unsigned number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - digits.data()));
  return number;
}

std::string byte(unsigned code) { return {static_cast<char>(code)}; }

std::string utf8(unsigned code) {
  if (code < 0x80) return byte(code);
  const unsigned following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  std::string text = byte((0xFF80U >> following) | (code >> (6 * following)));
  for (unsigned left = following; left-- > 0;) text += byte(0x80U | ((code >> (6 * left)) & 0x3FU));
  return text;
}

/// Takes the escape that follows a backslash off the front of the text.
std::string take_escape(std::string_view& text, Escapes dialect) {
  constexpr std::string_view kLetters = "abeEfnrtv\\";
  constexpr std::string_view kMeanings = "\a\b\033\033\f\n\r\t\v\\";
  const char letter = text[0];
  const std::size_t octal_digits = dialect == Escapes::echo && letter == '0' ? 4 : 3;
  if (const auto code = take_number(text, 8, octal_digits)) return byte(*code);
  text.remove_prefix(1);
  if (contains(kLetters, letter)) return {kMeanings[kLetters.find(letter)]};
  if (contains("'\"?", letter) && dialect != Escapes::echo) return {letter};
  if (contains("xuU", letter)) {
    const auto code = take_number(text, 16, letter == 'x' ? 2 : letter == 'u' ? 4 : 8);
    if (code) return letter == 'x' ? byte(*code) : utf8(*code);
  }
  if (letter == 'c' && dialect == Escapes::quotes && !text.empty()) {
    const auto control = static_cast<unsigned char>(text[0]);
    text.remove_prefix(1);
    return byte(control & 0x1FU);
  }
  return {'\\', letter};
}

}  // namespace

Unescaped unescape(std::string_view text, Escapes dialect, std::string_view nul) {
  Unescaped result;
  for (auto at = text.find('\\'); at != text.npos && at + 1 < text.size(); at = text.find('\\')) {
    result.text += text.substr(0, at);
    text.remove_prefix(at + 1);
    result.ends_output = dialect == Escapes::echo && text[0] == 'c';
    if (result.ends_output) return result;
    const std::string meaning = take_escape(text, dialect);
    const bool is_nul = meaning[0] == '\0';
    if (is_nul && dialect == Escapes::quotes) return result;
    result.text += is_nul ? nul : std::string_view(meaning);
  }
  result.text += text;
  return result;
}

}  // namespace seatbelt::bash
