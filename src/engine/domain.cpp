#include "engine/domain.hpp"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <algorithm>

#include "text/glob.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

constexpr long long kAddressBits = 128;
constexpr long long kMappedPrefixBits = 96;

/// An IPv4 address is mapped into IPv6.
std::optional<std::string> address_bytes(const std::string& host) {
  if (host.empty() || contains(host, kHole) || !(is_digit(host[0]) || contains(host, ':')))
    return std::nullopt;
  std::string bytes(sizeof(in6_addr), '\0');
  const std::string as_six = contains(host, ':') ? host : "::ffff:" + host;
  return inet_pton(AF_INET6, as_six.c_str(), bytes.data()) == 1 ? std::optional(bytes) : std::nullopt;
}

/// Takes a final `separator` and number off the text.
std::optional<long long> take_number(std::string_view& text, char separator) {
  const auto at = text.rfind(separator);
  const auto number = at == text.npos ? std::nullopt : parse_integer(text.substr(at + 1));
  if (number) text = text.substr(0, at);
  return number;
}

}  // namespace

Domain parse_domain(std::string_view text) {
  Domain domain;
  const bool bare_ipv6 =
      std::count(text.begin(), text.end(), ':') > 1 && text.find_first_of("]/") == text.npos;
  if (!bare_ipv6) domain.port = static_cast<std::uint16_t>(take_number(text, ':').value_or(0));
  auto bits = take_number(text, '/');
  const bool is_ipv6 = contains(text, ':');
  if (is_ipv6) text = trim(text, "[]");
  if (!bits) bits = take_number(text, '/');
  if (text.ends_with('.')) text.remove_suffix(1);
  domain.host = lower(text);
  if (const auto bytes = address_bytes(domain.host)) {
    const long long counted = bits ? *bits + (is_ipv6 ? 0 : kMappedPrefixBits) : kAddressBits;
    domain.host = *bytes;
    domain.bits = static_cast<std::uint8_t>(std::clamp(counted, 0LL, kAddressBits));
  }
  return domain;
}

bool is_in_network(const std::string& host, std::string_view network, unsigned bits) {
  const auto bytes = address_bytes(host);
  const std::size_t whole = bits / 8;
  if (!bytes || !bytes->starts_with(network.substr(0, whole))) return false;
  return bits % 8 == 0 || static_cast<unsigned char>((*bytes)[whole] ^ network[whole]) >> (8 - bits % 8) == 0;
}

}  // namespace seatbelt
