// Reads the host and port out of what a network program is given, as leniently as curl does.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace seatbelt {

struct Address {
  /// In lower case, with numbers in their standard form; a hole if it cannot be read.
  std::string host;
  /// The one given, or else the scheme's, or else 0.
  std::uint16_t port = 0;
};

/// Takes a URL, `host:port` or `user@host`, which may have holes.
Address parse_address(std::string_view text);

}  // namespace seatbelt
