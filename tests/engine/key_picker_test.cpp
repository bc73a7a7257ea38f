#include "engine/key_picker.hpp"

#include <algorithm>
#include <string>

#include "tests/support/catch.hpp"

namespace seatbelt {
namespace {

TEST_CASE("paths with the same last segment spread over keys that they still have") {
  flat::Arena arena;
  KeyPicker picker;
  Keys filed;
  for (int number = 0; number < 100; ++number) {
    const std::string folder = std::to_string(number);
    picker.add_keys({.kind = Target::Kind::path, .text = arena.text(folder + "/*/*.csv")}, filed);
    Keys looked_up;
    add_path_keys(folder + "/a/b.csv", looked_up);
    CHECK(std::ranges::count(looked_up, filed.back()) > 0);
  }
  CHECK(std::ranges::count(filed, filed.front()) < 10);
}

}  // namespace
}  // namespace seatbelt
