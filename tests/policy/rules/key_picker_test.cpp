#include "policy/rules/target.hpp"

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

TEST_CASE("branches and statements that start alike have keys of their own") {
  constexpr const char* kRows[][3] = {{"release1/*", "release1/a/b", "release2/a"},
                                      {"DROP TABLE a", "drop table a", "drop table b"}};
  for (const auto& [glob, fitting, other] : kRows) {
    Keys of_fitting, of_other;
    add_name_keys(fitting, of_fitting);
    add_name_keys(other, of_other);
    CHECK(std::ranges::count(of_fitting, name_glob_key(glob)) == 1);
    CHECK(std::ranges::count(of_other, name_glob_key(glob)) == 0);
  }
}

}  // namespace
}  // namespace seatbelt
