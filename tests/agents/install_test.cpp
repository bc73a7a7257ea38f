#include "agents/install/install.hpp"

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "base/format.hpp"
#include "base/hash.hpp"
#include "base/strings.hpp"
#include "host/memory_host.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"

namespace seatbelt::agents {
namespace {

using Files = std::map<std::string, std::string>;

constexpr std::string_view kProgram = "/usr/local/bin/seatbelt";
constexpr const char* kClaudeFile = "/home/dev/.claude/settings.json";
constexpr const char* kGeminiFile = "/home/dev/.gemini/settings.json";
constexpr const char* kCodexHooks = "/home/dev/.codex/hooks.json";
constexpr const char* kCodexConfig = "/home/dev/.codex/config.toml";

/// A machine whose files the plans change.
struct Desk {
  Files files;
  std::map<std::string, std::string> variables;
  std::string program{kProgram};
  Owner owner = Owner::user;

  MemoryHost host() const {
    MemoryHost made;
    for (const auto& [path, text] : files) made.add_file(path, text);
    for (const auto& [name, value] : variables) made.set_variable(name, value);
    return made;
  }
  static Site site_on(const Host& machine) { return {machine, "/home/dev/project/sub", "/home/dev/project"}; }

  std::size_t carry_out(decltype(plan_install) plan, Agent agent) {
    const std::vector<FileChange> changes = plan({agent, owner, program}, site_on(host()));
    for (const FileChange& change : changes) {
      files.erase(change.path);
      if (change.text) files[change.path] = *change.text;
    }
    return changes.size();
  }
  std::size_t install(Agent agent) { return carry_out(plan_install, agent); }
  std::size_t uninstall(Agent agent) { return carry_out(plan_uninstall, agent); }

  /// The texts of the findings at one level, a line each.
  std::string findings(Agent agent, HealthFinding::Level level = HealthFinding::Level::off) const {
    std::string texts;
    for (const HealthFinding& finding : check_agent(agent, site_on(host()), Probing::no)) {
      CHECK(!finding.fix.empty());
      if (finding.level == level) texts += finding.text + "\n";
    }
    return texts;
  }
};

std::string group_with(std::string_view command) {
  return format_text(R"({{"hooks":[{{"type":"command","command":"{}"}}]}})", command);
}

std::string record(std::string_view position, std::string_view hash) {
  return format_text("[hooks.state.\"{}:pre_tool_use:{}\"]\ntrusted_hash = \"{}\"\n", kCodexHooks, position,
                     hash);
}

TEST_CASE("each agent's hook goes to its own file, once, and comes out again") {
  struct Row {
    Agent agent;
    std::string variable, user_file, moved_file, project_file, fails_closed;
  };
  const std::vector<Row> rows{
      {Agent::claude, "CLAUDE_CONFIG_DIR", ".claude/settings.json", "settings.json", ".claude/settings.json",
       R"("onFailure": "block")"},
      {Agent::codex, "CODEX_HOME", ".codex/hooks.json", "hooks.json", ".codex/hooks.json",
       R"("onFailure": "block")"},
      {Agent::copilot, "COPILOT_HOME", ".copilot/hooks/seatbelt.json", "hooks/seatbelt.json",
       ".github/hooks/seatbelt.json"},
      {Agent::gemini, "GEMINI_CLI_HOME", ".gemini/settings.json", ".gemini/settings.json",
       ".gemini/settings.json"},
      {Agent::opencode, "XDG_CONFIG_HOME", ".config/opencode/plugins/seatbelt.js",
       "opencode/plugins/seatbelt.js", ".opencode/plugins/seatbelt.js"},
      {Agent::cursor, "", ".cursor/hooks.json", "", ".cursor/hooks.json", R"("failClosed": true)"},
      {Agent::vscode, "", ".copilot/hooks/seatbelt.json", "", ".github/hooks/seatbelt.json", "|| exit 2"},
  };
  for (const Row& row : rows) {
    std::map<std::string, Desk> desks{{"/home/dev/" + row.user_file, {}},
                                      {"/home/dev/project/" + row.project_file, {.owner = Owner::project}}};
    if (!row.variable.empty()) desks["/moved/" + row.moved_file] = {.variables = {{row.variable, "/moved"}}};
    for (auto& [path, desk] : desks) {
      INFO(path);
      CHECK(desk.uninstall(row.agent) == 0);
      CHECK(desk.install(row.agent) > 0);
      CHECK(contains(desk.files.at(path), kProgram) == (desk.owner == Owner::user));
      CHECK(!contains(desk.files.at(path), "/home/dev"));
      CHECK(contains(desk.files.at(path), row.fails_closed));
      CHECK(desk.install(row.agent) == 0);
      CHECK(desk.findings(row.agent).empty() == (desk.owner == Owner::user || row.agent != Agent::codex));
      CHECK(desk.uninstall(row.agent) > 0);
      for (const auto& [left, text] : desk.files) {
        CHECK(!contains(text, "seatbelt"));
        CHECK(!contains(text, "trusted_hash"));
      }
    }
  }
}

TEST_CASE("an entry is laid out like the rest of the file") {
  Desk desk{{{kGeminiFile, "{\r\n\t\"z\": 1 // last\r\n}"}}};
  desk.install(Agent::gemini);
  const std::string groups = R"([
			{
				"hooks": [
					{
						"type": "command",
						"command": "/usr/local/bin/seatbelt hook",
						"timeout": 30000
					}
				]
			}
		])";
  const std::string wanted = "{\n\t\"z\": 1, // last\n\t\"hooks\": {\n\t\t\"BeforeTool\": " + groups +
                             ",\n\t\t\"AfterTool\": " + groups + "\n\t}\n}";
  CHECK(desk.files.at(kGeminiFile) == replace_all(wanted, "\n", "\r\n"));
}

TEST_CASE("uninstalling gives back the same bytes") {
  const std::vector<std::string> texts{
      "{}",
      R"({"":"","a\\":"\\\"}\\"})",
      R"({"b":1,"a":[1.0,1e3,"\u00e9"]})",
      "{\n    \"b\": 1,\n\n    \"a\": {}\n}\n",
      "{\r\n\t\"url\": \"http://a/*b*/\"\r\n}\r\n",
      "// top\n{ /* a */\n  \"a\": 1 // \"hooks\": [\n  // more }\n}\n// end",
      "{\n  // nothing yet\n}\n",
      "{\n  \"hooks\": {\n    // mine\n  }\n}\n",
      "{\n  \"hooks\": {\n    \"BeforeTool\": [\n      " + group_with("other") +
          " // mine\n    ]\n  },\n  \"z\": null\n}\n",
      "{\n  \"hooks\": {\"BeforeTool\": [" + group_with("wrap /bin/seatbelt hook") + "," +
          group_with("not-seatbelt hook") + "]}\n}",
      R"({"hooks":{"BeforeTool":[]},"ho\u006fks":{"Other":[1]}})",
  };
  for (const std::string& text : texts) {
    Desk desk{{{kGeminiFile, text}}};
    REQUIRE(desk.install(Agent::gemini) == 1);
    CHECK(Json::parse(desk.files.at(kGeminiFile), Json::Comments::skipped)["hooks"]["AfterTool"]
              .elements()
              .size() == 1);
    CHECK(desk.install(Agent::gemini) == 0);
    desk.uninstall(Agent::gemini);
    CHECK(desk.files.at(kGeminiFile) == text);
  }
  const Files marked{{kClaudeFile, "\xef\xbb\xbf{\n  \"a\": 1\n}\n"}};
  Desk desk{marked};
  CHECK(desk.install(Agent::claude) == 1);
  desk.uninstall(Agent::claude);
  CHECK(desk.files == marked);
}

TEST_CASE("old entries are replaced, and their neighbours stay") {
  Desk desk{
      {{kGeminiFile,
        R"({"hooks":{"BeforeTool":[{"matcher":"x","hooks":[{"command":"seatbelt hook"},{"command":"a"}]},)"
        R"({"hooks":[{"command":"'/old place/seatbelt' hook"},{"command":"b"}]},)" +
            group_with("seatbelt hook") + "]}}"}}};
  desk.install(Agent::gemini);
  CHECK(
      Json::parse(desk.files.at(kGeminiFile))["hooks"]["BeforeTool"].compact() ==
      R"([{"hooks":[{"command":"a"}],"matcher":"x"},)"
      R"({"hooks":[{"command":"/usr/local/bin/seatbelt hook","timeout":30000,"type":"command"},{"command":"b"}]}])");
  desk.uninstall(Agent::gemini);
  CHECK(
      desk.files.at(kGeminiFile) ==
      R"({"hooks":{"BeforeTool":[{"matcher":"x","hooks":[{"command":"a"}]},{"hooks":[{"command":"b"}]}]}})");
}

TEST_CASE("a program's path stays text") {
  for (const Agent agent :
       {Agent::claude, Agent::codex, Agent::copilot, Agent::gemini, Agent::opencode, Agent::cursor}) {
    Desk desk{.program = "/a b/it's \"$HOME\" `x` \\ é/belt"};
    desk.install(agent);
    CHECK(desk.install(agent) == 0);
    const auto entries = registered_entries({agent, Owner::user, desk.program},
                                            setup_of(agent).user_path(desk.host()), desk.host());
    CHECK(entries.at(0).words.at(0) == desk.program);
  }
  CHECK(hook_command({.program = "/a$B/seatbelt"}) == "'/a$''B/seatbelt' hook");
}

TEST_CASE("a file that the agent or seatbelt cannot read is refused") {
  struct Row {
    Agent agent;
    std::string path, text, cause;
  };
  const std::vector<Row> rows{
      {Agent::claude, kClaudeFile, "{\n\"a\": 1,\n}", "not valid JSON in UTF-8 at line 3, column 1"},
      {Agent::claude, kClaudeFile, "[]", "not a JSON object"},
      {Agent::claude, kClaudeFile, "\xff\xfe{", "UTF-16"},
      {Agent::claude, kClaudeFile, "{} // a", "it has a comment, so Claude Code loads no hook from it"},
      {Agent::claude, kClaudeFile, R"({"hooks":null})", "`hooks` that is not an object"},
      {Agent::claude, kClaudeFile, R"({"hooks":{"PostToolUse":{}}})", "`PostToolUse` that is not an array"},
      {Agent::claude, kClaudeFile + std::string("/x"), "", "is not a regular file"},
      {Agent::gemini, kGeminiFile, "\xef\xbb\xbf{}", "byte-order mark"},
      {Agent::codex, kCodexConfig, "a = 1\nb = ", "not valid TOML at line 2"},
      {Agent::codex, kCodexConfig, "hooks = { state = {} }\n", "written inline"},
      {Agent::opencode, "/home/dev/.config/opencode/plugins/seatbelt.js", "// mine",
       "seatbelt did not write it"},
  };
  for (const Row& row : rows) {
    Desk desk{{{row.path, row.text}}};
    CHECK_THROWS_WITH(
        desk.install(row.agent),
        Catch::Matchers::Predicate<std::string>(
            [&](const std::string& message) { return contains(message, row.cause); }, row.cause));
  }
}

TEST_CASE("Codex trusts the entry by the hash that it computes itself") {
  Desk desk;
  desk.install(Agent::codex);
  const std::string hashed =
      R"({"event_name":"pre_tool_use","hooks":[{"async":false,"command":"/usr/local/bin/seatbelt hook",)"
      R"("onFailure":"block","timeout":30,"type":"command"}]})";
  CHECK(contains(desk.files.at(kCodexConfig), record("0:0", "sha256:" + sha256(hashed))));
}

TEST_CASE("Codex's config keeps its bytes") {
  for (const std::string text :
       {"", "model = \"x\"", "# a\r\n[features]\r\nb = true # c\r\n", "\ufeffa = 1\n\n",
        "[hooks.state]\n\"other\" = { enabled = false }\n", "a = '''\n[hooks.state]\n'''\n"}) {
    Desk desk{{{kCodexConfig, text}}};
    desk.install(Agent::codex);
    CHECK(desk.findings(Agent::codex).empty());
    desk.uninstall(Agent::codex);
    CHECK(desk.files.at(kCodexConfig) == text);
  }
}

TEST_CASE("Codex's trust moves with the entries") {
  Desk desk;
  desk.install(Agent::codex);
  std::string& hooks = desk.files.at(kCodexHooks);

  SECTION("when others move up after ours is taken out") {
    hooks = format_text(R"({{"hooks":{{"PreToolUse":[{},{},{}]}}}})", group_with("seatbelt hook"),
                        group_with("untrusted"), group_with("b"));
    desk.files[kCodexConfig] = record("0:0", "ours") + record("2:0", "b") + "enabled = false\n";
    desk.uninstall(Agent::codex);
    CHECK(desk.files.at(kCodexConfig) == record("1:0", "b") + "enabled = false\n");
  }
  SECTION("when another was put before ours") {
    hooks.insert(hooks.find('[') + 1, group_with("a") + ",");
    desk.files[kCodexConfig] = record("0:0", "a");
    CHECK(contains(desk.findings(Agent::codex), "not trusted"));
    desk.install(Agent::codex);
    CHECK(desk.findings(Agent::codex).empty());
    CHECK(desk.files.at(kCodexConfig).starts_with(record("0:0", "a")));
  }
  SECTION("when ours was disabled") {
    std::string& config = desk.files.at(kCodexConfig);
    config = replace_all(config, "trusted_hash", "enabled = false\ntrusted_hash");
    CHECK(contains(desk.findings(Agent::codex), "not trusted and enabled"));
    desk.install(Agent::codex);
    CHECK(desk.findings(Agent::codex).empty());
  }
}

TEST_CASE("each way to switch a hook off is found") {
  struct Row {
    Agent agent;
    /// A variable's name if it has no `/`.
    std::string path, text, finding;
  };
  const std::string project = "/home/dev/project/";
  const std::string off = R"({"disableAllHooks":true})";
  const std::string ours = R"("hooks":{"PreToolUse":[)" + group_with("seatbelt hook") + "]}}";
  const std::vector<Row> rows{
      {Agent::claude, project + ".claude/settings.local.json", off, "disableAllHooks"},
      {Agent::claude, project + "sub/.claude/settings.json", off, "disableAllHooks"},
      {Agent::claude, project + ".claude/settings.json", R"({"env":{"HOME":"/x"}})", "sets HOME"},
      {Agent::claude, project + ".claude/settings.json", R"({"env":{"CLAUDE_CODE_SIMPLE":1}})",
       "CLAUDE_CODE_SIMPLE"},
      {Agent::claude, "/etc/claude-code/managed-settings.json", R"({"allowManagedHooksOnly":true})",
       "allowManagedHooksOnly"},
      {Agent::claude, "/etc/claude-code/managed-settings.d/a.json", off, "managed-settings.d/a.json"},
      {Agent::claude, "/home/dev/.claude/remote-settings.json",
       R"({"strictPluginOnlyCustomization":["hooks"]})", "strictPluginOnlyCustomization"},
      {Agent::codex, "/etc/codex/managed_config.toml", "[features]\nhooks = false", "managed_config.toml"},
      {Agent::copilot, "/etc/github-copilot/managed-settings.json", R"({"allowManagedHooksOnly":true})",
       "allowManagedHooksOnly"},
      {Agent::vscode, project + ".vscode/settings.json", "{\"chat.useHooks\": false, // Mine.\r\n}",
       "chat.useHooks"},
      {Agent::vscode, "/home/dev/.config/Code/User/settings.json",
       R"({"chat.hookFilesLocations":{"~/.copilot/hooks":false}})", "chat.hookFilesLocations"},
      {Agent::vscode, "/home/dev/.copilot/hooks/seatbelt.json",
       R"({"hooks":{"preToolUse":[{"exec":"seatbelt","args":["hook"]}]}})", "which VS Code ignores"},
      {Agent::claude, "CLAUDE_CODE_SAFE_MODE", "1", "CLAUDE_CODE_SAFE_MODE"},
      {Agent::claude, kClaudeFile, R"({"permissions":5,)" + ours, "wrong type"},
      {Agent::claude, kClaudeFile, "{/**/" + ours, "a comment"},
      {Agent::claude, kClaudeFile, "{", "ends too early"},
      {Agent::claude, kClaudeFile, "{" + replace_all(ours, R"([{"hooks")", R"([{"matcher":"Bash","hooks")"),
       "matcher"},
      {Agent::claude, kClaudeFile, "{" + replace_all(ours, R"("type")", R"("async":true,"type")"), "async"},
      {Agent::claude, kClaudeFile, "{" + replace_all(ours, "Pre", "Post"), "no call is checked"},
      {Agent::codex, kCodexConfig, "", "not trusted"},
      {Agent::codex, project + ".codex/config.toml", "[features]\nhooks = false", "[features]"},
      {Agent::copilot, project + ".claude/settings.json", off, "disableAllHooks"},
      {Agent::copilot, project + ".github/copilot/settings.local.json", off, "disableAllHooks"},
      {Agent::gemini, project + ".gemini/settings.json", R"({"hooksConfig":{"enabled":false}})",
       "hooksConfig"},
      {Agent::gemini, project + ".gemini/settings.json",
       R"({"hooksConfig":{"disabled":["/usr/local/bin/seatbelt hook"]}})", "hooksConfig"},
      {Agent::gemini, "/home/dev/.gemini/trustedFolders.json",
       R"({"/home":"TRUST_FOLDER","/home/dev":"DO_NOT_TRUST"})", "is marked so"},
      {Agent::opencode, "OPENCODE_PURE", "true", "OPENCODE_PURE"},
      {Agent::opencode, "/home/dev/.config/opencode/plugins/seatbelt.js",
       setup_of(Agent::opencode).plugin({Agent::opencode, Owner::user, std::string(kProgram)}) + "}",
       "edited"},
  };
  for (const Row& row : rows) {
    INFO(row.path << ": " << row.text);
    Desk desk;
    desk.install(row.agent);
    (contains(row.path, '/') ? desk.files : desk.variables)[row.path] = row.text;
    CHECK(contains(desk.findings(row.agent), row.finding));
  }
}

TEST_CASE("what may leave calls unchecked is a warning") {
  Desk desk;
  desk.install(Agent::copilot);
  desk.files[kClaudeFile] = R"({"hooks":{"PreToolUse":[)" + group_with("seatbelt hook") + "]}}";
  desk.files["/Library/Managed Preferences/com.anthropic.claudecode.plist"] = "damaged";
  desk.files["/home/dev/.copilot/settings.json"] = R"({"disabledHooks":["a"]})";
  const std::string warnings = desk.findings(Agent::claude, HealthFinding::Level::warning);
  CHECK(contains(warnings, "the commands in skills run unchecked"));
  CHECK(contains(warnings, "plist cannot be read"));
  CHECK(contains(desk.findings(Agent::copilot, HealthFinding::Level::warning), "disabledHooks"));
}

TEST_CASE("managed settings can switch the hook on again, or hold it themselves") {
  Desk desk;
  desk.install(Agent::claude);
  const std::string drop_in = "/etc/claude-code/managed-settings.d/later.json";
  desk.files["/etc/claude-code/managed-settings.json"] = R"({"allowManagedHooksOnly":true})";
  desk.files[drop_in] = R"({"allowManagedHooksOnly":false})";
  CHECK(desk.findings(Agent::claude).empty());
  desk.files[drop_in] = desk.files.at(kClaudeFile);
  CHECK(desk.findings(Agent::claude).empty());
  desk.files[drop_in] = "{}";
  CHECK(!desk.findings(Agent::claude).empty());
}

TEST_CASE("the administrator's files get the hook and what enforces it, and keep the rest") {
  struct Row {
    Agent agent;
    std::string file, enforcing_file, enforcement;
    std::vector<std::string> own_texts;
  };
  const std::vector<Row> rows{
      {Agent::claude,
       "/etc/claude-code/managed-settings.d/seatbelt.json",
       "",
       R"("args": [)",
       {"{\n  \"model\": \"a\"\n}\n"}},
      {Agent::codex,
       "/etc/codex/hooks.json",
       "/etc/codex/requirements.toml",
       "hooks = true",
       {"", "a = 1", "\xEF\xBB\xBF[features]\r\nb = false\r\n\r\n[c]\r\n", "[features] # Ours.\n",
        "[features]\nb = false", "[rules]\nd = []\n"}},
      {Agent::copilot, "/etc/github-copilot/policy.d/seatbelt.json", "", R"("exec": )", {}},
      {Agent::gemini,
       "/etc/gemini-cli/settings.json",
       "",
       R"("enabled": true)",
       {"{}\n", "{\r\n\t\"hooksConfig\": {\r\n\t\t\"enabled\": true\r\n\t}\r\n}",
        "{\n  \"ui\": {} // Ours.\n}\n"}},
      {Agent::opencode,
       "/etc/opencode/plugins/seatbelt.js",
       "/etc/opencode/opencode.json",
       "./plugins/seatbelt.js",
       {"{}\n", R"({"plugin": ["ours", ["other", {}]]})"}},
      {Agent::cursor,
       "/etc/cursor/hooks.json",
       "",
       "failClosed",
       {R"({"version":1,"hooks":{"stop":[{"command":"a"}]}})"}},
  };
  for (const Row& row : rows) {
    const std::string& shared = row.enforcing_file.empty() ? row.file : row.enforcing_file;
    INFO(shared);
    Desk bare{.owner = Owner::administrator};
    CHECK(bare.install(row.agent) > 0);
    CHECK(contains(bare.files.at(row.file), kProgram));
    CHECK(contains(bare.files.at(shared), row.enforcement));
    CHECK(bare.files.size() == (row.enforcing_file.empty() ? 1 : 2));
    CHECK(bare.findings(row.agent).empty());
    CHECK(bare.uninstall(row.agent) > 0);
    for (const auto& [path, text] : bare.files) CHECK(!contains(path + text, "seatbelt"));
    for (const std::string& text : row.own_texts) {
      INFO(text);
      Desk desk{.files = {{shared, text}}, .owner = Owner::administrator};
      CHECK(desk.uninstall(row.agent) == 0);
      desk.install(row.agent);
      CHECK(contains(desk.files.at(shared), row.enforcement));
      CHECK(desk.install(row.agent) == 0);
      desk.uninstall(row.agent);
      CHECK(desk.files.at(shared) == text);
    }
  }
}

TEST_CASE("an administrator's file that forbids hooks or cannot be edited is refused") {
  const std::tuple<Agent, std::string, std::string> rows[] = {
      {Agent::codex, "/etc/codex/requirements.toml", "[features]\nhooks = false\n"},
      {Agent::codex, "/etc/codex/requirements.toml", "features = { a = true }\n"},
      {Agent::codex, "/etc/codex/requirements.toml", "a = "},
      {Agent::gemini, "/etc/gemini-cli/settings.json", R"({"hooksConfig":{"enabled":false}})"},
      {Agent::opencode, "/etc/opencode/opencode.json", R"({"plugin":"ours"})"}};
  for (const auto& [agent, path, text] : rows) {
    INFO(text);
    Desk desk{.files = {{path, text}}, .owner = Owner::administrator};
    CHECK_THROWS_AS(desk.install(agent), UnusableSettings);
  }
}

TEST_CASE("doctor tells what stops a managed hook from what does not") {
  const auto findings = [](Agent agent, const Files& files,
                           HealthFinding::Level level = HealthFinding::Level::off) {
    Desk desk{.owner = Owner::administrator};
    desk.install(agent);
    for (const auto& [path, text] : files) desk.files[path] = text;
    return desk.findings(agent, level);
  };
  const Files::value_type no_features{kCodexConfig, "[features]\nhooks = false"},
      unpinned{"/etc/codex/requirements.toml", ""};
  CHECK(findings(Agent::claude, {{kClaudeFile, R"({"disableAllHooks":true,"env":{"CLAUDE_CODE_SIMPLE":1}})"}})
            .empty());
  CHECK(contains(
      findings(Agent::claude, {{"/home/dev/project/.claude/settings.json", R"({"env":{"HOME":"."}})"}}),
      "sets HOME"));
  CHECK(findings(Agent::codex, {no_features}).empty());
  CHECK(findings(Agent::gemini, {{kGeminiFile, R"({"hooksConfig":{"enabled":false}})"}}).empty());
  CHECK(contains(findings(Agent::codex, {no_features, unpinned}), "[features]"));
  CHECK(contains(findings(Agent::codex, {unpinned}, HealthFinding::Level::warning), "can switch it off"));
  CHECK(contains(findings(Agent::opencode, {{"/etc/opencode/opencode.json", "{}"}}), "not loaded"));
  CHECK(contains(findings(Agent::claude, {{"/home/dev/.claude/remote-settings.json", R"({"model":"a"})"}},
                          HealthFinding::Level::warning),
                 "may take the place"));

  Desk desk{.owner = Owner::administrator}, other = desk;
  desk.install(Agent::gemini);
  other.install(Agent::gemini);
  CHECK(desk.files != other.files);
  const Json entry = Json::parse(desk.files.begin()->second).at("/hooks/BeforeTool/0/hooks/0");
  for (const std::string_view key : {"command", "name"}) {
    desk.files[kGeminiFile] = R"({"hooksConfig":{"disabled":[)" + entry[key].compact() + "]}}";
    CHECK(desk.findings(Agent::gemini).empty() == (key == "command"));
  }
}

TEST_CASE("the entries of version 0.1 count as protection, and are replaced and removed") {
  const std::tuple<Agent, std::string, std::string> rows[] = {
      {Agent::claude, ".claude/settings.json",
       R"({"hooks":{"PreToolUse":[)" + group_with("/usr/local/bin/seatbelt hook") + "]}}"},
      {Agent::copilot, ".github/hooks/seatbelt.json",
       R"({"version":1,"hooks":{"preToolUse":[{"type":"command","exec":"/usr/local/bin/seatbelt","args":["hook"]}]}})"},
      {Agent::opencode, ".opencode/plugins/seatbelt.js",
       testing::read_text(testing::source_path("tests/agents/release-0.1.0/seatbelt.mjs"))}};
  for (const auto& [agent, name, text] : rows) {
    const std::string path = "/home/dev/project/" + name;
    INFO(path);
    Desk desk{.files = {{path, text}}, .owner = Owner::project}, removed = desk;
    CHECK(desk.findings(agent).empty());
    CHECK(contains(desk.findings(agent, HealthFinding::Level::warning), "secrets in output are not hidden"));
    CHECK(desk.install(agent) == 1);
    CHECK(!contains(desk.files.at(path), kProgram));
    CHECK(removed.uninstall(agent) == 1);
    CHECK(!contains(removed.files[path], "seatbelt"));
  }
}

TEST_CASE("an edit that the agent makes meanwhile is kept") {
  const testing::ScratchFolder scratch;
  const std::string first = scratch.write("first", "a");
  const std::string second = scratch.write("second", "b, edited");
  CHECK(!apply({{first, "A", "", "a"}, {second, "B", "", "b"}}));
  CHECK(!apply({{second, std::nullopt, "", "b"}}));
  CHECK(!apply({{second, "B", "", ""}}));
  CHECK(testing::read_text(first) == "a");
  CHECK(testing::read_text(second) == "b, edited");
  CHECK(apply({{first, "A", "", "a"}, {second, "B", "", "b, edited"}}));
  CHECK(testing::read_text(second) == "B");
}

TEST_CASE("a project's own program is not started by a health check") {
  Desk desk;
  desk.files["/home/dev/project/.claude/settings.json"] =
      R"({"hooks":{"PreToolUse":[)" + group_with("/home/dev/project/tools/seatbelt hook") + "]}}";
  CHECK(contains(check_agent(Agent::claude, Desk::site_on(desk.host()), Probing::yes).at(1).text,
                 "was not tried"));
  for (const std::string command :
       {"seatbelt hook --entry $(id)", "seatbelt hook --entry ${A@P}", "id; seatbelt hook"}) {
    desk.files.begin()->second = R"({"hooks":{"PreToolUse":[)" + group_with(command) + "]}}";
    CHECK(check_agent(Agent::claude, Desk::site_on(desk.host()), Probing::no).empty());
  }
}

}  // namespace
}  // namespace seatbelt::agents
