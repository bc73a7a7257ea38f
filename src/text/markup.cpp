#include "text/markup.hpp"

#include <utility>
#include <vector>

#include "text/strings.hpp"

namespace seatbelt {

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
