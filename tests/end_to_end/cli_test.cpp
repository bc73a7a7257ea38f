#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

namespace seatbelt::testing {
namespace {

using nlohmann::json;

struct Terminal : Sandbox {
  Terminal() {
    write(".seatbelt",
          "deny no-frob: run `frob` because \"Use `twiddle`.\"\n"
          "ask run `deploy` when agent \"codex\"\n");
  }

  /// Standard output, with `~` for the scratch home.
  std::string out(std::vector<std::string> arguments) const {
    return replace_all(run(std::move(arguments)).out, home(), "~");
  }
};

TEST_CASE_METHOD(Terminal, "exit statuses tell verdicts and wrong use apart from success") {
  const struct {
    std::vector<std::string> arguments;
    int status;
    std::string_view said;
  } rows[] = {{{"check", "ls"}, 0, "pass"},
              {{"check", "--agent", "codex", "deploy"}, 1, "ask"},
              {{"explain", "frob"}, 2, "deny"},
              {{"check", "--folder", "..", "frob"}, 0, "pass"},
              {{"check", "--tool", "Read", R"({"file_path":".env"})"}, 2, "deny"},
              {{"--version"}, 0, "seatbelt 0."},
              {{"check", "--help"}, 0, "--json"},
              {{}, 2, "seatbelt [OPTIONS] [SUBCOMMAND]"},
              {{"chekc"}, 2, "the nearest is `check`"},
              {{"check"}, 2, "COMMAND is required"},
              {{"check", "ls", "more"}, 2, "not expected"},
              {{"check", "--agent", "nobody", "ls"}, 2, "nobody"},
              {{"check", "--folder", "absent", "ls"}, 2, "is not a folder"},
              {{"check", "--tool", "Read", "{"}, 2, "JSON"},
              {{"check", "--tool", "Read", "{}"}, 2, "no input for Read"},
              {{"check", "--tool", "mcp__files__read_file", R"({"path":".env"})"}, 2, "secrets.print"},
              {{"resume", "--help"}, 0, "has the code.\n"},
              {{"install", "--dry-run", "claude", "codex"}, 0, "codex"},
              {{"import", "[a,b]"}, 2, "[a,b] does not exist"},
              {{"hook", "--unknown"}, 2, "not expected"},
              {{"rules", "no-forb"}, 2, "the nearest is `no-frob`"}};
  for (const auto& row : rows) {
    const ProcessResult result = run(row.arguments);
    INFO(join(row.arguments, " ") << ": " << result.out << result.error);
    CHECK(result.status == row.status);
    CHECK(contains(result.out + result.error, row.said));
  }
  CHECK(run({"check", "-"}, "ls\nfrob").status == 2);
  CHECK(!std::filesystem::exists(state()));
}

TEST_CASE_METHOD(Terminal, "check underlines the cause") {
  CHECK(out({"check", "cd src\nls && frob -a\nls"}) ==
        "deny\n"
        "  ls && frob -a\n"
        "        ^^^^^^^\n"
        "  effect:   run frob\n"
        "  rule:     no-frob (~/project/.seatbelt:1)\n"
        "  because:  Use `twiddle`.\n");
  CHECK(!contains(out({"explain", "frob '\x1b[2J' > '\x1b[2J'"}), '\x1b'));
}

TEST_CASE_METHOD(Terminal, "explain lists each effect and the rules that it meets") {
  CHECK(contains(out({"explain", "frob < README.md"}),
                 "  deny    run frob\n            deny no-frob (~/project/.seatbelt:1), which decides\n"));
  const json result = json::parse(out({"explain", "--json", "ls; frob"}));
  CHECK(result["version"] == 1);
  CHECK(result["decision"] == "deny");
  CHECK(result["part"] == "frob");
  CHECK(result["rule"]["name"] == "no-frob");
  CHECK(result["effect"]["span"] == json{{"begin", 4}, {"end", 8}});
  CHECK(result["effects"][0]["kind"] == "tool");
  CHECK(json::parse(out({"check", "--json", "ls"}))["rule"].is_null());
}

TEST_CASE_METHOD(Terminal, "rules lists and shows the rules in force") {
  CHECK(contains(out({"rules"}), "built-in, protected"));
  CHECK(out({"rules", "no-frob"}) ==
        "# ~/project/.seatbelt:1 (project, not trusted)\ndeny no-frob: run `frob` because \"Use "
        "`twiddle`.\"\n");
  CHECK(json::parse(out({"rules", "--json", ".seatbelt:2"}))["rules"].size() == 1);
  write(".seatbelt",
        "\xEF\xBB\xBF"
        "deny saved:\r\n\trun `a`\r\n");
  CHECK(out({"rules", "saved"}).ends_with("\ndeny saved:\n  run `a`\n"));
  write(".seatbelt", "deny reed any");
  CHECK(run({"rules"}).status == 1);
}

TEST_CASE_METHOD(Terminal, "trust shows what loosens, pins it, and can be revoked") {
  const std::string command = "echo x > ~/Documents/a";
  write(".seatbelt", "deny run `frob`\nallow write \"~/Documents\"\n");
  CHECK(contains(call(command).reason, "seatbelt trust"));
  const std::string shown = out({"trust"});
  CHECK((contains(shown, "allow write \"~/Documents\"") && !contains(shown, "frob")));
  CHECK(call(command).decision == "pass");
  CHECK(contains(out({"trust", "src"}), "trusted already"));
  CHECK(run({"trust", "--revoke", ".seatbelt"}).succeeded());
  CHECK(call(command).decision == "ask");

  write(".seatbelt", "deny reed any");
  CHECK(run({"trust", "--yes"}).status == 1);
  CHECK(run({"trust", "README.md"}).status == 2);
}

}  // namespace
}  // namespace seatbelt::testing
