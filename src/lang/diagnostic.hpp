// Findings about a policy, as data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/span.hpp"

namespace seatbelt {

/// Both count from 1. A column is a character, however many bytes it takes.
struct Place {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

struct Source {
  std::string path;
  std::string text;
  /// Filled by the first question about a place.
  mutable std::vector<std::uint32_t> line_starts;

  std::uint32_t line_of(std::uint32_t offset) const;
  Place place_of(std::uint32_t offset) const;
  /// The line that holds an offset, without its line break or a byte-order mark.
  Span line_around(std::uint32_t offset) const;
};

/// The numbers are stable: SB2001 is Code{2001}. lang/codes.hpp explains each.
enum class Code : std::uint16_t;

enum class Severity : std::uint8_t { warning, error };

constexpr std::string_view name_of(Severity severity) {
  return severity == Severity::error ? "error" : "warning";
}

struct Fix {
  Span span;
  std::string replacement;
};

struct Diagnostic {
  Code code{};
  Severity severity = Severity::error;
  std::shared_ptr<const Source> source;
  Span span;
  std::string message;
  std::string help;
  std::optional<Fix> fix;
};

using Diagnostics = std::vector<Diagnostic>;

/// Each suggestion compares a name with all the others, so only the first findings get one.
inline constexpr std::size_t kMaxSuggestions = 100;

/// Adds a finding with the severity of its code. The result lasts until the next one is added.
Diagnostic& report(Diagnostics& diagnostics, Code code, std::shared_ptr<const Source> source, Span span,
                   std::string message, std::string help = {});
/// If the text at the finding's span is a likely misspelling of a candidate, makes that its help and its fix.
void suggest(Diagnostic& diagnostic, const std::vector<std::string_view>& candidates);
/// Reports that the name at `span` is no known `what`. Unless one of `known` is near, the help is `help`,
/// or by default lists them.
void report_unknown(Diagnostics& diagnostics, Code code, const std::shared_ptr<const Source>& source,
                    Span span, std::string_view what, const std::vector<std::string_view>& known,
                    std::string help = {});
/// Text from a policy as messages show it: in backticks, printable and of bounded length.
std::string cited(std::string_view text);

bool has_errors(const Diagnostics& diagnostics);
/// With the source line, a caret and the help, for the policy's author.
std::string render(const Diagnostic& diagnostic);
/// One line with the place, the code and the kind of mistake. It quotes nothing from the source,
/// which could be a link to a secret, so it is safe to show to an agent.
std::string summarise(const Diagnostic& diagnostic);

}  // namespace seatbelt
