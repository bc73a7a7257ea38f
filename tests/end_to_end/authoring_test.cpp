// `lint`, `test` and `fmt` as their users run them.
#include <nlohmann/json.hpp>
#include <string>

#include "base/strings.hpp"
#include "effect/limits.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/support/secrets.hpp"

namespace seatbelt::testing {
namespace {

TEST_CASE("lint exits by what it finds", "[authoring]") {
  const Sandbox sandbox;
  CHECK(sandbox.run({"lint"}).status == 2);
  CHECK(sandbox.run({"lint", "missing.seatbelt"}).status == 2);
  CHECK(sandbox.run({"lint", "--explain", "SB9999"}).status == 2);
  CHECK(sandbox.run({"lint", "--explain", "sb4008"}).out.starts_with("SB4008 (warning)"));

  sandbox.write(".seatbelt", "deny read \"*.pem\"\n");
  CHECK(sandbox.run({"lint"}).status == 0);
  CHECK(sandbox.run({"lint", "--strict"}).status == 1);
  sandbox.write(".seatbelt", std::string(kMaxPolicyBytes + 1, '\n'));
  const ProcessResult large = sandbox.run({"lint"});
  CHECK((large.status == 1 && contains(large.out, "SB3002")));
}

TEST_CASE("lint's formats agree on the place, and keep a policy's text as text", "[authoring]") {
  const Sandbox sandbox;
  sandbox.write("a,b.seatbelt", "deny read \"顧客\", \"*.%\\n::x\"\n");
  const auto report = [&](const char* format) { return sandbox.run({"lint", "--format", format}).out; };
  const auto region =
      nlohmann::json::parse(R"({"startLine": 1, "startColumn": 17, "endLine": 1, "endColumn": 27})");
  CHECK(nlohmann::json::parse(report("json"))["findings"][0]["region"] == region);
  const auto location =
      nlohmann::json::parse(report("sarif"))["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
  CHECK((location["region"] == region && location["artifactLocation"]["uri"] == "a%2Cb.seatbelt"));
  const std::string github = report("github");
  CHECK(github.starts_with(
      "::warning file=a%2Cb.seatbelt,line=1,endLine=1,col=17,endColumn=27,title=SB4008::`*.%25\\n::x`"));
  CHECK(github.find('\n') == github.size() - 1);
}

TEST_CASE("lint --fix goes on until nothing is left to fix", "[authoring]") {
  const Sandbox sandbox;
  const std::string path = sandbox.write(".seatbelt", "deny\u3000reed “*.pem”, secret # keep\r\n");
  CHECK(sandbox.run({"lint", "--fix", "--strict"}).status == 0);
  CHECK(read_text(path) == "deny read \"**/*.pem\", secrets # keep\r\n");
}

TEST_CASE("lint --fix neither shows a secret nor writes it over", "[authoring]") {
  const Sandbox sandbox;
  const std::string secret = made_up(36), kept = "deny read “ghp_" + secret + "”\n";
  const std::string path = sandbox.write(".seatbelt", "deny read “a”\n" + kept);
  const ProcessResult result = sandbox.run({"lint", "--fix"});
  CHECK(!leaks(result.out + result.error, secret));
  CHECK(read_text(path) == "deny read \"a\"\n" + kept);
}

TEST_CASE("a policy sees those above it and those that use it, but not the user's", "[authoring]") {
  const Sandbox sandbox;
  sandbox.write(".seatbelt",
                R"(use "team/a.seatbelt" let logs = paths "app/log" deny top: write "app/data")");
  sandbox.write("team/a.seatbelt", "deny delete logs");
  sandbox.write("app/.seatbelt", R"(allow write "data/x" overrides top  test deny "touch data/y", "rm log")");
  CHECK(sandbox.run({"lint", "--strict"}).out.empty());
  CHECK(sandbox.run({"lint", "--strict", "team/a.seatbelt", "app"}).status == 0);

  sandbox.write_user_policy(R"(let mine = paths "a")");
  sandbox.write("app/.seatbelt", "deny read mine");
  CHECK(contains(sandbox.run({"lint"}).out, "app/.seatbelt:1:11: error[SB2004]"));

  sandbox.write("one.seatbelt", R"(use "two.seatbelt")");
  sandbox.write("two.seatbelt", R"(use "one.seatbelt")");
  CHECK(contains(sandbox.run({"lint"}).out, "SB3004"));
}

TEST_CASE("test counts examples, names untested rules and writes JUnit", "[authoring]") {
  const Sandbox sandbox;
  sandbox.write(".seatbelt", "deny a: read \"a\" matches \"cat <a\", \"cat b && ls\"\ndeny b: read \"c\"\n");
  const ProcessResult result = sandbox.run({"test", "--junit", "out.xml"});
  CHECK(result.status == 1);
  CHECK(result.out.ends_with(".seatbelt:2: note: no example matches `b`\n1 example passed, 1 failed\n"));
  const std::string xml = read_text(sandbox.path("out.xml"));
  CHECK(contains(xml, R"(<testsuite name=".seatbelt" tests="2" failures="1">)"));
  CHECK(contains(xml, R"(name="a: matches &quot;cat &lt;a&quot;"/>)"));
}

TEST_CASE("fmt writes only when asked, and never over a syntax error", "[authoring]") {
  const Sandbox sandbox;
  const std::string path = sandbox.write(".seatbelt", "deny   read \"a\"");
  CHECK((sandbox.run({"fmt", "--check"}).status == 1 && read_text(path) == "deny   read \"a\""));
  CHECK((sandbox.run({"fmt"}).status == 0 && read_text(path) == "deny read \"a\"\n"));
  CHECK(sandbox.run({"fmt", "--check"}).status == 0);
  sandbox.write(".seatbelt", "deny   reed");
  CHECK((sandbox.run({"fmt"}).status == 1 && read_text(path) == "deny   reed"));
}

TEST_CASE("the example lets a migration change until it is committed", "[authoring]") {
  const Sandbox sandbox;
  sandbox.write(".seatbelt", read_text(source_path("policies/examples/generated-files.seatbelt")));
  sandbox.write("db/migrations/001.sql", "select 1;\n");
  const auto edit_after = [&](const std::string& step) {
    REQUIRE(sandbox.shell(step).succeeded());
    return sandbox.call("echo 'select 2;' >> db/migrations/001.sql").decision;
  };
  CHECK(edit_after("true") == "pass");
  CHECK(edit_after("git add db") == "pass");
  CHECK(edit_after("git -c user.name=dev -c user.email=dev@example.com commit -qm Migrate") == "deny");
}

}  // namespace
}  // namespace seatbelt::testing
