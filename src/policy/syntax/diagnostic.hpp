// Findings about a policy, as data with stable codes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/strings.hpp"

namespace seatbelt {

/// Both count from 1. A column is a character, however many bytes it takes.
struct Position {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

struct Source {
  std::string path;
  std::string text;
  /// If the file is the copy of a shared policy: where that came from.
  std::string url;
  /// Filled by the first question about a place.
  mutable std::vector<std::uint32_t> line_starts;

  std::uint32_t line_of(std::uint32_t offset) const;
  Position place_of(std::uint32_t offset) const;
  /// The line that holds an offset, without its line break or a byte-order mark.
  Span line_around(std::uint32_t offset) const;
};

/// The numbers are stable: SB2001 is Code{2001}.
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
/// Whether a whole file is out of reach, so that the names in the others cannot be checked.
bool lacks_a_file(const Diagnostics& diagnostics);
/// With the source line, a caret and the help, for the policy's author.
std::string render(const Diagnostic& diagnostic);
/// One line with the place, the code and the kind of mistake. It quotes nothing from the source,
/// which could be a link to a secret, so it is safe to show to an agent.
std::string summarise(const Diagnostic& diagnostic);

// The stable codes of findings. A number keeps its meaning, and a retired one is not used again.

enum class Code : std::uint16_t {
  // Syntax.
  unexpected_token = 1001,
  bad_character = 1002,
  bad_string = 1003,
  nested_too_deep = 1004,

  // Names, types and values.
  redefined_name = 2001,
  wrong_type = 2002,
  set_cycle = 2003,
  unknown_set = 2004,
  unknown_rule = 2005,
  protected_rule = 2006,
  unknown_setting = 2007,
  bad_value = 2008,
  bad_pattern = 2009,
  bad_domain = 2010,
  bad_declaration = 2011,
  unknown_role = 2012,

  // Files and packs.
  unreadable_file = 3001,
  file_too_large = 3002,
  unknown_pack = 3003,
  use_cycle = 3004,
  outside_repository = 3005,
  not_fetched = 3006,
  not_pinned = 3007,
  bad_sharing = 3008,
  newer_version = 3009,

  // Policies that compile, but do not do what they seem to.
  unknown_option = 4001,
  unknown_subcommand = 4002,
  shadowed_rule = 4003,
  defeated_by_builtin = 4004,
  contradiction = 4005,
  wide_allow = 4006,
  shell_operator = 4007,
  top_level_glob = 4008,
  duplicate = 4009,
  unused_set = 4010,
  never_matches = 4011,

  // Examples.
  failing_example = 5001,
};

struct CodeInfo {
  Code code;
  Severity severity;
  /// Quotes nothing from any policy.
  std::string_view title;
  std::string_view explanation;
};

std::span<const CodeInfo> all_codes();
const CodeInfo& info_of(Code code);
/// Such as `SB2004`.
std::string name_of(Code code);

}  // namespace seatbelt
