#include "policy/syntax/version.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "embedded.hpp"
#include "policy/syntax/syntax_error.hpp"

namespace seatbelt {

std::optional<Version> parse_version(std::string_view typed) {
  Version version{};
  const auto numbers = split(trim(typed, "\""), '.');
  if (numbers.size() > version.size()) return std::nullopt;
  for (std::size_t at = 0; at < numbers.size(); ++at) {
    version[at] = parse_integer(numbers[at]).value_or(-1);
    if (version[at] < 0) return std::nullopt;
  }
  return version;
}

bool requires_newer(const std::shared_ptr<const Source>& source, Diagnostics& diagnostics) {
  const std::string_view text = source->text;
  const std::size_t last = text.rfind("requires");
  if (last == text.npos) return false;
  for (Span token = token_from(text, 0); token.begin < last; token = token_from(text, token.end)) {
    if (token.of(text) != "set") continue;
    const Span name = token_from(text, token.end), value = token_from(text, name.end);
    if (name.of(text) != "requires" || parse_version(value.of(text)) <= parse_version(embedded::kVersion))
      continue;
    report(diagnostics, Code::newer_version, source, value,
           format_text("this policy needs seatbelt {} or later, and this is {}", trim(value.of(text), "\""),
                       embedded::kVersion),
           "install a newer seatbelt");
    return true;
  }
  return false;
}

}  // namespace seatbelt
