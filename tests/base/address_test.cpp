#include "base/address.hpp"

#include "base/glob.hpp"
#include "base/strings.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt {
namespace {

struct Row {
  /// `§` stands for a hole.
  std::string_view text, host;
  std::uint16_t port;
};

constexpr Row kRows[] = {
    {"https://API.example.com./v1", "api.example.com", 443},
    {"eu.example.com:8443/x", "eu.example.com", 8443},
    {"https://api.example.com@docs.example.org/", "docs.example.org", 443},
    {"http://user:p@ss@example.com:81?a=b@c", "example.com", 81},
    {"https://example.org#@example.com", "example.org", 443},
    {"http:/example.com", "example.com", 80},
    {"http://%65xample.com", "example.com", 80},
    {"http://2130706433/", "127.0.0.1", 80},
    {"0x7f.1:9000", "127.0.0.1", 9000},
    {"http://[::FFFF:10.0.0.1]:1/", "10.0.0.1", 1},
    {"[0:0:0:0:0:0:0:1]", "::1", 0},
    {"::1", "::1", 0},
    {"git@example.com:acme/app.git", "example.com", 22},
    {"http://localhost:§/x", "localhost", 0},
    {"https://§.example.com/§", "§.example.com", 443},
    {"§/items", "§", 0},
    {"http://localhost\\@example.com/", "§", 0},
    {"http://{localhost,example.com}/", "§", 80},
    {"", "§", 0},
};

TEST_CASE("an address is read as curl reads it") {
  const auto holed = [](std::string_view text) { return replace_all(text, "§", {&kHole, 1}); };
  for (const Row& row : kRows) {
    INFO(row.text);
    const Address address = parse_address(holed(row.text));
    CHECK(address.host == holed(row.host));
    CHECK(address.port == row.port);
  }
}

}  // namespace
}  // namespace seatbelt
