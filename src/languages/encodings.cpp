#include "languages/encodings.hpp"

#include <optional>
#include <string>
#include <string_view>

#include "text/strings.hpp"

namespace seatbelt::languages {
namespace {

bool is_plain(long long code) { return (code >= ' ' && code <= '~') || code == '\n' || code == '\t'; }

/// Nothing unless each digit is in the alphabet, and the result is plain text.
std::optional<std::string> from_digits(std::string_view digits, std::string_view alphabet, unsigned width) {
  std::string text;
  unsigned bits = 0;
  unsigned count = 0;
  for (const char digit : digits) {
    const auto value = alphabet.find(digit);
    if (value == alphabet.npos) return std::nullopt;
    bits = bits << width | static_cast<unsigned>(value);
    count += width;
    if (count < 8) continue;
    count -= 8;
    const unsigned code = bits >> count & 0xFFU;
    if (!is_plain(code)) return std::nullopt;
    text += static_cast<char>(code);
  }
  return text.empty() ? std::nullopt : std::optional(text);
}

}  // namespace

Object from_codes(std::span<const Object> codes, Heap& heap) {
  std::string text;
  for (const Object& each : codes) {
    const long long code = parse_integer(each.text.pattern).value_or(0);
    if (!is_plain(code)) return Object::unknown(heap.flow_of(heap.list({codes.begin(), codes.end()})));
    text += static_cast<char>(code);
  }
  return Object::of({text});
}

Object decoded(std::span<const Object> subjects, Process& process, Heap& heap) {
  constexpr std::string_view kBase64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  if (subjects.empty()) return {};
  const Value source = heap.value_of(subjects.front());
  // A node of its own, or the result would still stand for the file that it was made from.
  Object unknown = Object::unknown(process.merge(process.machine.flows().channel(), source.flow));
  auto text = from_digits(lower(source.pattern), "0123456789abcdef", 4);
  if (!text) text = from_digits(trim(source.pattern, "=\n"), kBase64, 6);
  return text ? heap.either(unknown, Object::of({*text, unknown.text.flow})) : unknown;
}

}  // namespace seatbelt::languages
