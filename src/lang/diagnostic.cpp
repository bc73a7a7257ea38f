#include "lang/diagnostic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lang/codes.hpp"
#include "text/excerpt.hpp"
#include "text/strings.hpp"
#include "text/utf8.hpp"

namespace seatbelt {
namespace {

constexpr std::size_t kMaxCitedBytes = 80;

std::string heading(const Diagnostic& diagnostic, std::string_view message) {
  const Place place = diagnostic.source->place_of(diagnostic.span.begin);
  return fmt::format("{}:{}:{}: {}[{}]: {}", printable(diagnostic.source->path), place.line, place.column,
                     name_of(diagnostic.severity), name_of(diagnostic.code), printable(message));
}

}  // namespace

std::uint32_t Source::line_of(std::uint32_t offset) const {
  if (line_starts.empty()) {
    line_starts.push_back(0);
    for (std::uint32_t at = 0; at < text.size(); ++at) {
      if (text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n')) line_starts.push_back(at + 1);
    }
  }
  return static_cast<std::uint32_t>(std::ranges::upper_bound(line_starts, offset) - line_starts.begin());
}

Span Source::line_around(std::uint32_t offset) const {
  const std::uint32_t line = line_of(offset);
  Span span{line_starts[line - 1],
            line < line_starts.size() ? line_starts[line] : static_cast<std::uint32_t>(text.size())};
  if (line == 1 && text.starts_with(kByteOrderMark)) span.begin = kByteOrderMark.size();
  while (!span.empty() && contains("\r\n", text[span.end - 1])) --span.end;
  return span;
}

Place Source::place_of(std::uint32_t offset) const {
  const std::string_view before = Span{line_around(offset).begin, offset}.of(text);
  const auto characters = before.size() - std::ranges::count_if(before, is_continuation);
  return {line_of(offset), static_cast<std::uint32_t>(characters + 1)};
}

Diagnostic& report(Diagnostics& diagnostics, Code code, std::shared_ptr<const Source> source, Span span,
                   std::string message, std::string help) {
  diagnostics.push_back(
      {code, info_of(code).severity, std::move(source), span, std::move(message), std::move(help)});
  return diagnostics.back();
}

void suggest(Diagnostic& diagnostic, const std::vector<std::string_view>& candidates) {
  const std::string_view typed = diagnostic.span.of(diagnostic.source->text);
  const auto name = nearest(typed, candidates);
  if (!name || *name == typed) return;
  diagnostic.help = fmt::format("the nearest name is {}", cited(*name));
  diagnostic.fix = Fix{diagnostic.span, std::string(*name)};
}

void report_unknown(Diagnostics& diagnostics, Code code, const std::shared_ptr<const Source>& source,
                    Span span, std::string_view what, const std::vector<std::string_view>& known,
                    std::string help) {
  if (help.empty()) help = fmt::format("the choices are {}", join(known, ", "));
  std::string message = fmt::format("no {} is named {}", what, cited(span.of(source->text)));
  suggest(report(diagnostics, code, source, span, std::move(message), std::move(help)), known);
}

std::string cited(std::string_view text) {
  const std::string shown = printable(shorten(text, kMaxCitedBytes));
  return text.starts_with('`') ? shown : fmt::format("`{}`", shown);
}

bool has_errors(const Diagnostics& diagnostics) {
  return std::ranges::find(diagnostics, Severity::error, &Diagnostic::severity) != diagnostics.end();
}

std::string render(const Diagnostic& diagnostic) {
  std::string text = heading(diagnostic, diagnostic.message) + '\n';
  const Span line = diagnostic.source->line_around(diagnostic.span.begin);
  if (!line.empty()) {
    const auto in_line = [&](std::uint32_t offset) { return std::max(offset, line.begin) - line.begin; };
    text += underline(line.of(diagnostic.source->text),
                      {in_line(diagnostic.span.begin), in_line(diagnostic.span.end)});
  }
  if (!diagnostic.help.empty()) text += fmt::format("help: {}\n", printable(diagnostic.help));
  return text;
}

std::string summarise(const Diagnostic& diagnostic) {
  return heading(diagnostic, info_of(diagnostic.code).title);
}

}  // namespace seatbelt
