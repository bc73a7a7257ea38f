#include "cli/terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/display.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "host/files.hpp"

namespace seatbelt {

std::string indented(std::string_view text, std::string_view margin) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  std::string lines;
  for (const std::string_view line : split(text, '\n'))
    lines.append(margin).append(printable(line)).append("\n");
  return lines;
}

std::string indented_source(std::string_view text, std::string_view margin) {
  // A lone CR ends a comment too, so what follows it must not look like more of the comment.
  const std::string lines = replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
  return indented(replace_all(lines, "\t", "  "), margin);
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

CliParameter yes_parameter() { return {"--yes", "Do not ask for confirmation"}; }

bool confirm(std::string_view question, const CommandLine& arguments) {
  if (arguments.has("--yes") || isatty(STDIN_FILENO) == 0) return true;
  print_error(std::string(question) + " [y/N] ");
  std::string line;
  for (char c = 0; read(STDIN_FILENO, &c, 1) == 1 && c != '\n';) line += c;
  return has_word("y yes", lower(trim(line)));
}

namespace {

constexpr int kBarWidth = 40;

}  // namespace

ProgressBar::ProgressBar(std::uint64_t total)
    : is_shown_(total > 0 && isatty(STDERR_FILENO) != 0), total_(total) {}

ProgressBar::~ProgressBar() {
  if (is_shown_) print_error("\r\x1b[K");
}

void ProgressBar::advance(std::uint64_t amount) {
  if (!is_shown_) return;
  done_ = std::min(done_ + amount, total_);
  const auto percent = static_cast<int>(done_ * 100 / total_);
  if (std::exchange(percent_, percent) == percent) return;
  const std::string filled(static_cast<std::size_t>(percent * kBarWidth / 100), '#');
  print_error(format_text("\r[{:<{}}] {:3}%", filled, kBarWidth, percent));
}

}  // namespace seatbelt
