// Takes credentials out of text before it is stored, shown or sent.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace seatbelt {

inline constexpr std::string_view kRedacted = "[REDACTED]";

/// Replaces tokens, keys and passwords by kRedacted, in a shell command or any other text. Quotes,
/// operators and substitutions stay, so a command still parses as it did. Takes linear time.
/// Redact before `shorten` or `printable`, which could leave a secret unrecognisable.
std::string redact(std::string_view text);

/// At most the first `bytes` of the text, redacted. It ends between words, so no half secret is left.
std::string redact_start(std::string_view text, std::size_t bytes);

}  // namespace seatbelt
