#include "base/glob.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt {
namespace {

/// `@` stands for a hole.
std::string holed(std::string_view text) { return replace_all(text, "@", {&kHole, 1}); }

TEST_CASE("globs match as in the shell") {
  CHECK(glob_match("*.pem", "a.b.pem"));
  CHECK(glob_match("a?[b-d][!x][[:digit:]]", "azcy7"));
  CHECK(glob_match("\\*[", "*["));
  CHECK_FALSE(glob_match("*.pem", "a.pem.txt"));
  CHECK(glob_match(glob_escape("a*[b]"), "a*[b]"));
  CHECK_FALSE(is_glob("a[b\\*"));
}

TEST_CASE("a hole matches for certain only under a star") {
  CHECK(glob_truth("*.pem", holed("@.pem")) == Truth::yes);
  CHECK(glob_truth("*.pem", holed("key@")) == Truth::maybe);
  CHECK(glob_truth("*.pem", holed("@.txt")) == Truth::no);
  CHECK(glob_truth("main", holed("topic/@")) == Truth::no);
}

TEST_CASE("paths are normalised without guessing at holes") {
  CHECK(normalise_path("/a//b/./../c/") == "/a/c");
  CHECK(normalise_path("/../..") == "/");
  CHECK(normalise_path("a/../../b") == "../b");
  CHECK(normalise_path(holed("/a/@/../b")) == holed("/a/@/../b"));
  CHECK(parent_path("/a") == "/");
  CHECK(base_name("a/b//") == "b");
  CHECK(is_within("/a/b", "/a"));
  CHECK_FALSE(is_within("/ab", "/a"));
}

TEST_CASE("printable text cannot drive a terminal") {
  CHECK(printable("a\x1b[0m\n秘密\xff\xc2\x9b") == "a\\x1b[0m\\n秘密\\xff\\xc2\\x9b");
  CHECK(shorten("秘密", 4) == "秘…");
  CHECK(shell_quote("it's") == "'it'\\''s'");
}

TEST_CASE("the nearest name is offered only when it is close") {
  CHECK(nearest("psuh", {"pull", "push"}).value_or("") == "push");
  CHECK_FALSE(nearest("zebra", {"pull", "push"}).has_value());
}

}  // namespace
}  // namespace seatbelt
