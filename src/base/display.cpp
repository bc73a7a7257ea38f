#include "base/display.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace seatbelt {
namespace {

constexpr std::size_t kMaxShownBytes = 160;

using Range = std::pair<char32_t, char32_t>;
constexpr Range kWide[] = {{0x1100, 0x115F}, {0x2E80, 0xA4CF},   {0xAC00, 0xD7A3},
                           {0xF900, 0xFAFF}, {0xFE30, 0xFE6F},   {0xFF00, 0xFF60},
                           {0xFFE0, 0xFFE6}, {0x1F300, 0x1FAFF}, {0x20000, 0x3FFFD}};
constexpr Range kInvisible[] = {
    {0x300, 0x36F}, {0x200B, 0x200F}, {0x3099, 0x309A}, {0xFE00, 0xFE0F}, {0xFEFF, 0xFEFF}};

std::string shown(std::string_view text) { return printable(replace_all(text, "\t", "    ")); }

std::string shorten_from_left(std::string_view text) {
  if (text.size() <= kMaxShownBytes) return std::string(text);
  text.remove_prefix(text.size() - kMaxShownBytes);
  while (!text.empty() && is_continuation(text.front())) text.remove_prefix(1);
  return std::string("…").append(text);
}

}  // namespace

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const Character character = first_character(text);
    const auto holds = [&](Range range) {
      return character.code >= range.first && character.code <= range.second;
    };
    if (std::ranges::none_of(kInvisible, holds)) width += std::ranges::any_of(kWide, holds) ? 2 : 1;
    text.remove_prefix(character.bytes);
  }
  return width;
}

std::string underline(std::string_view line, Span part) {
  const std::string_view head = line.substr(0, part.begin);
  const std::string before = shown(shorten_from_left(head));
  const std::string marked = shown(shorten(part.of(line), kMaxShownBytes));
  const std::string after = shown(shorten(line.substr(head.size() + part.of(line).size()), kMaxShownBytes));
  return before + marked + after + '\n' + std::string(display_width(before), ' ') +
         std::string(std::max<std::size_t>(display_width(marked), 1), '^') + '\n';
}

std::string markup_text(std::string_view text) {
  // XML has no way to spell the last two.
  constexpr std::pair<std::string_view, std::string_view> kEscapes[] = {
      {"&", "&amp;"},   {"<", "&lt;"},         {">", "&gt;"},
      {"\"", "&quot;"}, {"\uFFFE", "\\uFFFE"}, {"\uFFFF", "\\uFFFF"}};
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.push_back(printable(line));
  std::string escaped = join(lines, "\n");
  for (const auto& [character, escape] : kEscapes) escaped = replace_all(escaped, character, escape);
  return escaped;
}

}  // namespace seatbelt
