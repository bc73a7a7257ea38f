// Takes credentials out of text before it is stored, shown or sent.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/strings.hpp"

namespace seatbelt {

inline constexpr std::string_view kRedacted = "[REDACTED]";

/// Replaces tokens, keys and passwords by kRedacted, in a shell command or any other text. Quotes,
/// operators and substitutions stay, so a command still parses as it did. Takes linear time.
/// Redact before `shorten` or `printable`, which could leave a secret unrecognisable.
std::string redact(std::string_view text);

/// At most the first `bytes` of the text, redacted. It ends between words, so no half secret is left.
std::string redact_start(std::string_view text, std::size_t bytes);

// Finds the secrets in a text, for redaction.

/// Those that are known by their shape: providers' tokens, JWTs, private keys, passwords in URLs.
void find_shaped_secrets(std::string_view text, std::vector<Span>& found);
/// Those that are known by what comes before them: a variable, option, header or field.
void find_named_secrets(std::string_view text, std::vector<Span>& found);

enum class Secrecy : std::uint8_t {
  none,
  /// `auth`, `pass`, `SSH_KEY`: it may also be prose, or name a path.
  likely,
  certain,
};

/// What the name of a variable, option or field says of its value.
Secrecy secrecy_of(std::string_view name);

constexpr bool is_token_char(char c) { return is_identifier_char(c) || c == '-'; }

inline Span span_between(std::size_t begin, std::size_t end) {
  return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
}

/// Where the run of characters that satisfy `fits` ends.
template <class Fits>
std::size_t end_of_run(std::string_view text, std::size_t at, Fits fits) {
  while (at < text.size() && fits(text[at])) ++at;
  return at;
}

}  // namespace seatbelt
