#include "cli/layout.hpp"

#include <algorithm>

#include "text/excerpt.hpp"
#include "text/strings.hpp"

namespace seatbelt {

std::string indented(std::string_view text, std::string_view margin) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  std::string lines;
  for (const std::string_view line : split(text, '\n'))
    lines.append(margin).append(printable(line)).append("\n");
  return lines;
}

std::string indented_source(std::string_view text, std::string_view margin) {
  return indented(replace_all(replace_all(text, "\r\n", "\n"), "\t", "  "), margin);
}

std::string wrapped(std::string_view text) {
  constexpr std::size_t kWidth = 80;
  std::string lines(text);
  for (std::size_t start = 0; start + kWidth < lines.size();) {
    const std::size_t line_break = lines.find('\n', start);
    const std::size_t end = line_break <= start + kWidth ? line_break : lines.rfind(' ', start + kWidth);
    if (end == lines.npos || end < start) break;
    lines[end] = '\n';
    start = end + 1;
  }
  return lines;
}

std::string columns(const std::vector<std::vector<std::string>>& rows, std::string_view margin) {
  constexpr std::size_t kGap = 2;
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t at = 0; at + 1 < row.size(); ++at)
      widths[at] = std::max(widths[at], display_width(row[at]));
  }
  std::string text;
  for (const auto& row : rows) {
    text += margin;
    for (std::size_t at = 0; at < row.size(); ++at) {
      text += row[at];
      if (at + 1 < row.size()) text.append(widths[at] - display_width(row[at]) + kGap, ' ');
    }
    text += '\n';
  }
  return text;
}

std::string quote_with_nearest(std::string_view word, const std::vector<std::string_view>& names) {
  const auto meant = nearest(word, names);
  return "`" + printable(word) + "`" + (meant ? "; the nearest is `" + std::string(*meant) + "`" : "");
}

}  // namespace seatbelt
