#include "authoring/import/import.hpp"

#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/strings.hpp"
#include "guard/assess.hpp"
#include "host/memory_host.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt {
namespace {

ImportedPolicy imported(const std::string& path, const std::string& text) {
  return import_policy({{.path = MemoryHost::absolute(path), .text = text}}, MemoryHost());
}

ImportedPolicy from_claude(const nlohmann::json& permissions) {
  return imported(".claude/settings.json", nlohmann::json{{"permissions", permissions}}.dump());
}

/// The rules on one line, without comments.
std::string rules_of(const ImportedPolicy& policy) {
  std::vector<std::string_view> lines;
  for (const std::string_view line : split_words(policy.text, "\n")) {
    if (!line.starts_with('#')) lines.push_back(trim(line));
  }
  return join(lines, " ");
}

/// As the user's own policy, with `set approve on`.
Decision verdict(const ImportedPolicy& policy, const std::string& command) {
  MemoryHost host;
  host.add_file("~/.config/seatbelt/policy.seatbelt", "set approve on\n" + policy.text)
      .add_file("a/b/key.txt");
  const std::string project(MemoryHost::kProject);
  return assess(shell_call(command, project), load_layers({project}, host), host, History()).decision;
}

std::string refusal(const std::string& path, const std::string& text) {
  try {
    return "accepted: " + imported(path, text).text;
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

TEST_CASE("each entry of Claude Code's becomes a rule or a note") {
  struct Row {
    std::string list, entry, rule;
    bool noted = false;
  };
  const std::vector<Row> rows{
      {"deny", "Bash(git push:*)", "deny run `git push`"},
      {"ask", "Bash(git push --force*)", "ask run `git push --force*`"},
      {"deny", "Bash(git * main)", "deny run `git * main`", true},
      {"deny", "Bash(curl * | sh)", "", true},
      {"deny", "Bash", R"(deny tool "Bash")"},
      {"allow", "Bash", "", true},
      {"allow", "Bash(npm test *)", "default allow run `npm test ...`"},
      {"allow", "Bash(npm run build)", "default allow run `npm run build`"},
      {"allow", "Bash(CI=1 make)", R"(default allow run `make` when env CI "1")"},
      {"allow", "Bash(tool 'a (b|c)' ... [x])", R"(default allow run `tool a\ \(b\|c\) \... \[x\]`)"},
      {"allow", "Bash(echo '`\nallow run any')", "", true},
      {"allow", "Bash(echo $HOME)", "", true},
      {"deny", "Read(*.pem)", R"(deny read "./**/*.pem")"},
      {"deny", "Read(./.env)", R"(deny read "./.env")"},
      {"deny", "Read(//etc/設定)", R"(deny read "/etc/設定")"},
      {"deny", "Read(~/.aws/**)", R"(deny read "~/.aws/**")"},
      {"ask", "Edit(/docs/**)", R"(ask write, delete "./docs/**")"},
      {"allow", "Edit(**/*.md)", R"(default allow write "./**/*.md")"},
      {"allow", "Edit(src/**)", R"(default allow write "src/**")"},
      {"allow", "Write(src/**)", "", true},
      {"deny", "WebFetch(domain:example.com)", R"(deny connect "example.com")"},
      {"allow", "WebFetch(domain:a.example)",
       R"(default allow tool "WebFetch" when input "/url" "https://a.example", "https://a.example/*")"},
      {"allow", "WebFetch(domain:*.example)", "", true},
      {"ask", "mcp__github", R"(ask tool "mcp__github__*")"},
      {"allow", "mcp__github__get_issue", R"(default allow tool "mcp__github__get_issue")"},
      {"deny", "Agent(Explore)", "", true},
      {"deny", "Bash(git\u00A0push)", "", true},
      {"deny", "Bash(unclosed", "", true},
  };
  for (const Row& row : rows) {
    const ImportedPolicy policy = from_claude({{row.list, {row.entry}}});
    INFO(policy.text);
    CHECK(rules_of(policy) == row.rule);
    CHECK(policy.notes.size() == (row.noted ? 1U : 0U));
  }
}

TEST_CASE("a leading slash in the user's settings stands for their folder") {
  const auto policy =
      imported("~/.claude/settings.json", R"json({"permissions": {"deny": ["Read(/notes)"]}})json");
  CHECK(rules_of(policy) == R"(deny read "~/.claude/notes")");
  const auto moved =
      import_policy({{"/srv/claude/settings.json", R"json({"permissions": {"deny": ["Read(/a)"]}})json"}},
                    MemoryHost().set_variable("CLAUDE_CONFIG_DIR", "/srv/claude"));
  CHECK(rules_of(moved) == R"(deny read "/srv/claude/a")");
}

TEST_CASE("an imported policy grants no more than its source") {
  const ImportedPolicy policy =
      from_claude({{"allow", {"Bash(terraform:*)", "Bash(tool build)", "Bash(git:*)"}},
                   {"deny", {"Bash(git * main)", "Read(key.txt)", "Bash(tool 'a b':*)"}}});
  CHECK(verdict(policy, "tool build") == Decision::allow);
  CHECK(verdict(policy, "tool build --all") == Decision::pass);
  CHECK(verdict(policy, "terraform destroy") == Decision::ask);
  CHECK(verdict(policy, "git status") == Decision::pass);
  CHECK(verdict(policy, "git push origin main") == Decision::deny);
  CHECK(verdict(policy, "head a/b/key.txt") == Decision::deny);
  CHECK(verdict(policy, "tool 'a b' c") == Decision::deny);
  CHECK(policy.notes.back().starts_with("Narrower: settings.json: deny Bash(git * main)"));
}

TEST_CASE("Codex's rules are evaluated") {
  const ImportedPolicy policy = imported("default.rules", R"(
GIT = ["git"]  # a comment
def forbid(words, why = "No."):
    prefix_rule(words, "forbidden", justification = why)
for verb, why in [("push", 'Ask\x21'), ("pull", r"a\b")]:
    forbid(GIT + [verb], why = why)
forbid(["tool", "*"])
prefix_rule(pattern = ["npm", ["ci", "i"]], decision = "prompt", match = ["npm ci"])
prefix_rule(["ls"])
network_rule(host = "example.com", protocol = "https", decision = "deny")
)");
  CHECK(
      rules_of(policy) ==
      R"(deny run `git push` because "Ask!" deny run `git pull` because "a\\b" deny run `tool \*` because "No." )"
      R"(deny connect "example.com" ask run `npm (ci|i)` default allow run `ls ...`)");
  CHECK(policy.notes.empty());
}

TEST_CASE("an unread statement takes the grants with it") {
  const auto policy =
      imported("a.rules", "prefix_rule(['ls'])\n[prefix_rule([x], 'forbidden') for x in ['ls']]\n");
  CHECK(rules_of(policy).empty());
  CHECK(policy.notes.size() == 2);
}

TEST_CASE("files are read however they were saved") {
  CHECK(rules_of(imported("A.RULES", "# note\rprefix_rule(['rm'], 'prompt')\r")) == "ask run `rm`");
  CHECK(rules_of(imported("a.rules", "\xEF\xBB\xBFprefix_rule(\r\n\t['rm'], 'prompt')\r\n")) ==
        "ask run `rm`");
  CHECK(rules_of(imported("a.json", "\xEF\xBB\xBF{\"permissions\":\r\n\t{\"ask\": [\"Bash(rm)\"]}}")) ==
        "ask run `rm`");
}

TEST_CASE("bad input is refused by its place, and never quoted") {
  struct Row {
    std::string path, text, message;
  };
  std::string doubling = "a = ['x']\n";
  for (int count = 0; count < 40; ++count) doubling += "a = a + a\n";
  const std::vector<Row> rows{
      {"a.json", "{\n  hunter2", "a.json: it is not valid JSON in UTF-8 at line 2, column 3"},
      {"a.json", "", "a.json: it is empty"},
      {"a.json", R"({"hunter2": 1,})", "a trailing comma"},
      {"a.json", "// hunter2\n{}", "a comment"},
      {"a.json", "{“hunter2”: 1}", "a curly quote"},
      {"a.json", std::string("\xff\xfe{\0", 4), "UTF-16"},
      {"a.json", R"(["hunter2"])", "expected an object"},
      {"a.json", R"({"permissions": {"deny": "hunter2"}})", "`permissions.deny` must be a list of strings"},
      {"a.json",
       R"({"permissions": {"deny": )" + std::string(100'000, '[') + std::string(100'000, ']') + "}}",
       "levels deep"},
      {"a.rules", "x = 'a'\nprefix_rule(['hunter2'", "a.rules:2: not valid Starlark"},
      {"a.rules", "prefix_rule(['a'], 'hunter2')", "a.rules:1: the decision must be"},
      {"a.rules", "prefix_rule('hunter2')", "a.rules:1: the pattern must be a list"},
      {"a.rules", doubling, "too many steps"},
  };
  for (const Row& row : rows) {
    const std::string message = refusal(row.path, row.text);
    INFO(message);
    CHECK(contains(message, row.message));
    CHECK(!contains(message, "hunter2"));
  }
}

}  // namespace
}  // namespace seatbelt
