#include "audit/redact.hpp"

#include <algorithm>
#include <vector>

#include "audit/secrets.hpp"
#include "text/strings.hpp"

namespace seatbelt {

std::string redact(std::string_view text) {
  std::vector<Span> secrets;
  find_shaped_secrets(text, secrets);
  find_named_secrets(text, secrets);
  std::sort(secrets.begin(), secrets.end(), [](Span a, Span b) { return a.begin < b.begin; });
  std::string redacted;
  std::size_t done = 0;
  for (const Span secret : secrets) {
    if (secret.empty()) continue;
    if (secret.begin > done || done == 0) redacted.append(text, done, secret.begin - done).append(kRedacted);
    done = std::max<std::size_t>(done, secret.end);
  }
  return redacted.append(text, done);
}

std::string redact_start(std::string_view text, std::size_t bytes) {
  if (text.size() > bytes) text = text.substr(0, text.substr(0, bytes).find_last_of(kBlanks) + 1);
  return redact(text);
}

}  // namespace seatbelt
