#include "policy/rules/shared.hpp"

#include <algorithm>

#include "base/address.hpp"
#include "base/format.hpp"
#include "base/hash.hpp"
#include "base/strings.hpp"

namespace seatbelt {

std::string_view problem_with_url(std::string_view url) {
  if (std::ranges::any_of(url, [](char c) { return c <= ' ' || c > '~' || c == '\\'; }))
    return "a URL is ASCII without spaces or backslashes; write other characters as %XX";
  const std::string_view rest = url.substr(url.find("://") + 3);
  if (contains(rest.substr(0, rest.find('/')), '@'))
    return "a URL in a policy holds no name or password; put those in ~/.netrc";
  if (url.starts_with("https://") || (url.starts_with("http://") && is_loopback(parse_address(url).host)))
    return {};
  return "a shared policy is fetched by https://, or by http:// from this machine";
}

std::string pinned_digest(const syntax::Use& use) {
  constexpr std::size_t kDigits = 64;
  const std::string digest = use.digest ? lower(use.digest->text) : "";
  return digest.size() == kDigits && digest.find_first_not_of("0123456789abcdef") == digest.npos ? digest
                                                                                                 : "";
}

std::string copy_path(std::string_view folder, std::string_view url, std::string_view digest) {
  return format_text("{}/{}/{:016x}.seatbelt", folder, digest, quick_hash(url));
}

}  // namespace seatbelt
