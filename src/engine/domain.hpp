// Targets of `connect` and `send`: `example.com`, `*.example.com` or `10.0.0.0/8`, with an optional port.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace seatbelt {

struct Domain {
  /// A glob in lower case or, for a network, the 16 bytes of its address as IPv6.
  std::string host;
  /// For a network: how many leading bits count.
  std::optional<std::uint8_t> bits;
  /// 0 for any.
  std::uint16_t port = 0;
};

Domain parse_domain(std::string_view text);
/// Whether `host` is an address whose first `bits` are those of `network`.
bool is_in_network(const std::string& host, std::string_view network, unsigned bits);

}  // namespace seatbelt
