// Findings about a policy, as data.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "text/span.hpp"

namespace seatbelt {

struct Source {
  std::string path;
  std::string text;
};

/// The numbers are stable: SB2001 is Code{2001}. lang/codes.hpp explains each.
enum class Code : std::uint16_t;

enum class Severity : std::uint8_t { warning, error };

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

bool has_errors(const Diagnostics& diagnostics);
/// With the source line, a caret and the help, for the policy's author.
std::string render(const Diagnostic& diagnostic);
/// One line with the place, the code and the kind of mistake. It quotes nothing from the source,
/// which could be a link to a secret, so it is safe to show to an agent.
std::string summarise(const Diagnostic& diagnostic);

}  // namespace seatbelt
