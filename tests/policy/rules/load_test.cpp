// What a policy may define, given those before it, and how far a short one may grow.
#include "policy/rules/policy.hpp"

#include <string>
#include <string_view>

#include "base/format.hpp"
#include "policy/syntax/diagnostic.hpp"
#include "tests/policy/rules/bench.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt {
namespace {

/// The code of the first finding, or `clean`.
std::string finding_in(const std::string& project_policy, std::string_view user_policy = {}) {
  testing::RuleBench bench(user_policy);
  const Loaded loaded = load(bench.policy, {.path = "/p/.seatbelt", .text = project_policy}, bench.host);
  return loaded.diagnostics.empty() ? "clean" : name_of(loaded.diagnostics.front().code);
}

/// The line for each number from 1 to `count`, which is `{0}`; `{1}` is the number before it.
std::string repeated(std::string_view line, int count) {
  std::string text;
  for (int number = 1; number <= count; ++number) text += format_text(fmt::runtime(line), number, number - 1);
  return text;
}

TEST_CASE("nested policies can use one file that defines a set") {
  testing::RuleBench bench("");
  bench.host.add_file("team.seatbelt", R"(let dumps = paths "dumps"  deny no-dumps: read dumps)")
      .add_file(".seatbelt", R"(use "team.seatbelt")")
      .add_file("app/.seatbelt", R"(use "../team.seatbelt")");
  for (const char* path : {".seatbelt", "app/.seatbelt"})
    REQUIRE(load(bench.policy, {.path = MemoryHost::absolute(path)}, bench.host).diagnostics.empty());
  CHECK(bench.decide("cat dumps/a") == "deny");
  CHECK(bench.decide("cat app/dumps/a") == "deny");
  CHECK(bench.decide("cat other/dumps/a") == "pass");
}

TEST_CASE("a set's name is taken in its own policy, or by a farther set of another type") {
  CHECK(finding_in(R"(let secrets = names "a"  let project = domains "a.com")") == "clean");
  CHECK(finding_in(R"(let project = paths "a")", R"(project += "b")") == "clean");
  CHECK(finding_in(R"(let s = paths "a"  let s = paths "b")") == "SB2001");
  CHECK(finding_in(R"(let s = paths "a")", R"(let s = names "a")") == "SB2001");
  CHECK(finding_in("s += t", R"(let s = paths "a"  let t = paths s)") == "SB2003");
}

TEST_CASE("a short policy cannot take long to compile or to follow") {
  const std::string first = R"(let s0 = paths "a" )";
  CHECK(finding_in(first + repeated("let s{0} = paths s{1}, s{1} ", 10)) == "clean");
  CHECK(finding_in(first + repeated("let s{0} = paths s{1}, s{1} ", 60)) == "SB1004");
  CHECK(finding_in("command c0 {flag -a} " + repeated("command c{0} {{like c{1}, c{1}}} ", 60)) == "SB2011");
  CHECK(finding_in(repeated("command c{1} {{like c{0}}} ", 100) + "command c100 {}") == "clean");
  CHECK(finding_in(repeated("command c{1} {{like c{0}}} ", 5000) + "command c5000 {}") == "SB2011");
  CHECK(finding_in("deny run `a " + repeated("(b|c)", 12) + "`") == "clean");
  CHECK(finding_in("deny run `a " + repeated("(b|c)", 13) + "`") == "SB2009");
}

TEST_CASE("a shared policy needs a safe URL, a pin and a copy") {
  const std::string pin = " sha256 \"" + std::string(64, 'A') + '"';
  for (const std::string url : {"https://a.example/p?ref=v1@2", "http://localhost:81/p", "http://[::1]/p"})
    CHECK(finding_in(format_text(R"(use "{}"{} deny read its-set)", url, pin)) == "SB3006");
  for (const std::string url :
       {"http://a.example/p", "http://localhost.a.example/p", "file:///etc/p", "p.seatbelt",
        "https://me:pw@a.example/p", "https://a.example/a b", "https://a.example/\\u001b"})
    CHECK(finding_in(format_text(R"(use "{}"{})", url, pin)) == "SB3008");
  for (const std::string rest : {"", R"( sha256 "")", R"( sha256 "../../a")"})
    CHECK(finding_in(R"(use "https://a.example/p")" + rest) == "SB3007");
  CHECK(finding_in(R"(use "https://a.example/p" sha256 abc)") == "SB1001");
  CHECK(finding_in(R"(use cautious  sha256 += "a"  let sha256 = names "b")") == "clean");
}

TEST_CASE("a policy for a newer seatbelt says so, whatever else it holds") {
  for (const char* policy :
       {R"(set requires "0.99")", "set requires 1.0.1", "\xEF\xBB\xBFset\r\n requires # why\n \"10\"",
        "forbid { [ \"open\n  command a {\n  set requires \"7.1\"\ndeny reed x"})
    CHECK(finding_in(policy) == "SB3009");
  CHECK(finding_in(repeated("forbid {0}\ndeny {0}\n", 200) + "set requires \"7\"") == "SB3009");
  for (const char* policy : {R"(set requires "0.2")", "set requires 0.1.10", R"(# set requires "9")",
                             R"(deny run `a` because "set requires 9")"})
    CHECK(finding_in(policy) == "clean");
  for (const std::string version : {"", ">=0.2", "v0.2", "0.2.", "1.2.3.4", "\\u0039"})
    CHECK(finding_in("set requires \"" + version + '"') == "SB2008");
}

TEST_CASE("a network has no more bits than its address") {
  CHECK(finding_in(R"(deny connect "10.0.0.0/8:22", "fd00::/64", "[fd00::/64]:22")") == "clean");
  CHECK(finding_in(R"(deny connect "10.0.0.0/33")") == "SB2010");
}

}  // namespace
}  // namespace seatbelt
