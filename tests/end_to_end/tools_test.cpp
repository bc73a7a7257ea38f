#include <string>

#include "base/format.hpp"
#include "base/json.hpp"
#include "base/strings.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

namespace seatbelt::testing {
namespace {

TEST_CASE("a policy declares its own server's tools") {
  const Sandbox sandbox;
  sandbox.write("~/project/.env", "DB_PASSWORD=" + std::string("Tr0ub4") + "dor!x\n");
  const auto show = [&] {
    return sandbox.hook(
        sandbox.tool_payload("mcp__docs__show", R"({"pages":[{"file":".env"}],"note":"mine"})"));
  };
  sandbox.run({"install", "claude"});
  CHECK(show().decision == "pass");
  sandbox.hook(sandbox.tool_payload("Glob", "{}"));
  sandbox.hook(sandbox.tool_payload("TodoWrite", "{}"));
  CHECK(contains(sandbox.run({"doctor"}).out, "by name alone: mcp__docs__show\n"));

  sandbox.write_user_policy("tool mcp__docs__show { option --pages.file: read }\n");
  CHECK(show().decision == "deny");
  CHECK(!contains(sandbox.run({"doctor"}).out, "mcp__docs__show"));

  // The log keeps the declared fields, so a replay finds the same effects.
  CHECK(contains(sandbox.run({"log"}).out, "mcp__docs__show .env"));
  CHECK(contains(sandbox.run({"log", "--json"}).out, R"("arguments":{"note":"mine",)"));
  sandbox.write_user_policy("tool mcp__docs__show { option --pages.file: text }\n");
  CHECK(contains(sandbox.run({"replay"}).out, "mcp__docs__show .env"));
}

TEST_CASE("a mistake in a tool's declaration is named") {
  const Sandbox sandbox;
  const std::pair<std::string, std::string> rows[] = {
      {"option path: read", "write `--path`"},
      {"operands read", "`operands` is not a member of a tool"},
      {"when `--force` { does delete \".\" }", "`--force` is not declared"},
      {"option --a  does write \"{--a}/{--b|'x'}\"", "`--b` is not declared"},
      {"option --a  when `--a=1` { option --b: read }", "`--b` is not declared"}};
  for (const auto& [body, message] : rows) {
    const ProcessResult result =
        sandbox.run({"lint", sandbox.write(".seatbelt", "tool t { " + body + " }\n")});
    CHECK(contains(result.out + result.error, message));
  }
}

TEST_CASE("a tool's file is saved before it is overwritten") {
  const Sandbox sandbox;
  const std::string path = sandbox.write("draft.txt", "mine");
  sandbox.hook(sandbox.tool_payload("mcp__files__write_file", R"({"path":"draft.txt","content":"new"})"));
  sandbox.write("draft.txt", "new");
  CHECK(sandbox.run({"undo", "--yes"}).succeeded());
  CHECK(read_text(path) == "mine");
}

TEST_CASE("every root of Cursor's workspace is the project, with its policy") {
  const Sandbox sandbox;
  sandbox.write("~/second/.seatbelt", "deny write \"locked\"\n");
  const auto write = [&](const std::vector<std::string>& roots, std::string_view file) {
    std::vector<std::string> quoted;
    quoted.reserve(roots.size());
    for (const std::string& root : roots) quoted.push_back(json_quote(sandbox.path(root)));
    const std::string payload = format_text(
        R"({{"hook_event_name":"preToolUse","conversation_id":"{}","cwd":"","workspace_roots":{},)"
        R"("tool_name":"Write","tool_input":{{"file_path":{}}}}})",
        roots.size(), json_array(quoted), json_quote(sandbox.path(file)));
    return sandbox.run({"hook"}, payload).out;
  };
  const std::vector<std::string> roots{"~/project", "~/second", "~/"};
  CHECK(contains(write(roots, "~/second/a.txt"), R"("allow")"));
  CHECK(contains(write(roots, "~/second/locked"), "second/.seatbelt:1"));
  CHECK(contains(write(roots, "~/third/a.txt"), "files.outside-project"));
  CHECK(contains(write({}, "/tmp/a.txt"), R"("allow")"));
  CHECK(contains(write({}, "~/a.txt"), "files.outside-project"));
}

TEST_CASE("an ask in a skill is refused with a code, and the log counts it as an ask") {
  const Sandbox sandbox;
  sandbox.write_user_policy("ask write \"a\"\nreview write \"b\"\ndeny write \"c\"\n");
  for (const std::string file : {"a", "b", "c"}) {
    const Outcome outcome = sandbox.hook(sandbox.payload("touch " + file, "claude", "PreSkillShellCommand"));
    CHECK(outcome.decision == "deny");
    CHECK(contains(outcome.reason, "seatbelt approve ") == (file != "c"));
  }
  const std::string asks = sandbox.run({"log", "--verdict", "ask"}).out;
  CHECK(contains(asks, "touch a"));
  CHECK(contains(asks, "touch b"));
  CHECK(!contains(asks, "touch c"));
}

}  // namespace
}  // namespace seatbelt::testing
