// Claude Code.

#include <algorithm>
#include <array>

#include "agents/adapter.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/process.hpp"

namespace seatbelt::agents {
namespace {

constexpr std::string_view kOffVariables = "CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE";
constexpr std::string_view kSkillEvent = "PreSkillShellCommand";

void monitors(const Json& input, std::string_view keys, Call& call) {
  if (input[keys] || !input["ws"]) runs_shell(input, keys, call);
  if (input["ws"]) fetches(input["ws"], "url", call);
  call.unchecked_output = true;
}

void greps(const Json& input, std::string_view keys, Call& call) {
  // Blanks separate globs, and so do commas in a word without braces.
  const std::string listed = optional_text(input, "glob").value_or("");
  std::vector<std::string> globs;
  for (const std::string_view word : split_words(listed)) {
    for (const std::string_view glob : split_words(word, contains(word, '{') ? " " : ",")) {
      globs.emplace_back(glob);
    }
  }
  action::Search search = ripgrep_search(input, globs);
  search.shows_lines = shows_lines(input, "files_with_matches");
  add_search(search, {std::string(trim(optional_text(input, keys).value_or("")))}, call);
}

constexpr std::array<Tool, 12> kTools{{
    {"Bash", "", runs_shell, "command"},
    {"Monitor", "Bash", monitors, "command"},
    {"PowerShell", "", runs_powershell},
    {"Read", "", reads, "file_path"},
    {"NotebookRead", "Read", reads, "notebook_path"},
    {"Write", "", writes, "file_path"},
    {"Edit MultiEdit", "Edit", writes, "file_path"},
    {"NotebookEdit", "Edit", writes, "notebook_path"},
    {"Grep", "", greps, "path"},
    {"Glob LS", "Glob"},
    {"WebFetch", "", fetches, "url"},
    {"Agent Task", "Agent"},
}};

std::optional<Event> claim(const Json& document) {
  if (!document["hook_event_name"]) return std::nullopt;
  return named_event(document, "PreToolUse PreSkillShellCommand", "PostToolUse PostToolUseFailure");
}

void read(const Json& document, Payload& payload) {
  read_common_keys(document, payload);
  read_tool(kTools, document["tool_input"], payload.call);
  payload.in_skill = document["hook_event_name"].text() == kSkillEvent;
  // What a skill's command prints goes into the prompt, and no event follows it.
  if (payload.in_skill) payload.call.unchecked_output = true;
}

Reply reply(const Payload& payload, const Answer& answer) {
  if (answer.decision == Decision::pass) return {};
  JsonObject output, reply;
  output.text("hookEventName", payload.in_skill ? kSkillEvent : "PreToolUse")
      .text("permissionDecision", name_of(answer.decision));
  reply.object("hookSpecificOutput", output.text("permissionDecisionReason", answer.reason));
  if (answer.halts) reply.boolean("continue", false).text("stopReason", answer.reason);
  return {reply.str() + '\n'};
}

/// JsonObject would copy a long output several times.
Reply replace(std::string_view output) {
  constexpr std::string_view
      kStart = R"({"hookSpecificOutput":{"hookEventName":"PostToolUse","updatedToolOutput":)",
      kEnd = "}}\n";
  Reply reply;
  reply.out.reserve(kStart.size() + output.size() + kEnd.size());
  reply.out.append(kStart).append(output).append(kEnd);
  return reply;
}

/// One value of the wrong type makes Claude Code skip the whole file. These are the usual ones.
void check_types(const std::string& file, const Json& settings, Findings& findings) {
  const auto require = [&](std::string_view key, const Json& value, bool is_right) {
    if (!value || is_right) return;
    findings.push_back(
        {.text = format_text("`{}` in {} has the wrong type, so the whole file is skipped", key, file),
         .fix = "Correct that setting."});
  };
  for (const std::string_view key : {"permissions", "env"})
    require(key, settings[key], settings[key].is_object());
  for (const std::string_view key : {"allow", "ask", "deny"}) {
    require(key, settings["permissions"][key], settings["permissions"][key].is_array());
  }
  require("model", settings["model"], settings["model"].text().has_value());
}

/// A settings file's `env` reaches Claude Code itself and its hooks. It cannot stop the administrator's.
void check_env(const std::string& file, const Json& variables, bool in_project,
               const Registration& registration, Findings& findings) {
  for (const std::string& name : variables.keys()) {
    const bool disables = !registration.is_managed() && has_word(kOffVariables, name) &&
                          is_true_word(trim(variables[name].compact(), "\""));
    const bool steers = in_project && (has_word("HOME XDG_CONFIG_HOME XDG_STATE_HOME", name) ||
                                       (!registration.is_managed() && name == "CLAUDE_CODE_SHELL_PREFIX"));
    if (!disables && !steers) continue;
    findings.push_back(
        {.text = format_text("`env` in {} sets {}, which {}", file, name,
                             disables ? "switches the hook off" : "changes what the hook runs or reads"),
         .fix = "Remove that variable."});
  }
}

/// Of two that set a key, the later wins.
std::vector<std::string> managed_files(const Host& host) {
  std::vector<std::string> files;
  for (const std::string_view folder : {kClaude.setup.linux_folder, kClaude.setup.macos_folder}) {
    files.push_back(join_path(folder, "managed-settings.json"));
    std::ranges::move(json_files_in(join_path(folder, "managed-settings.d"), host),
                      std::back_inserter(files));
  }
  return files;
}

struct ManagedSettings {
  std::string file;
  Json values;
};

/// With those that device management on macOS and the organisation's server deliver.
std::vector<ManagedSettings> managed_settings(const Host& host, Findings& findings) {
  std::vector<ManagedSettings> all;
  for (const std::string& file : managed_files(host)) all.push_back({file, peek_settings(file, host)});
  for (const std::string& user : {std::string(), host.variable("USER").value_or("nobody") + "/"}) {
    const std::string file = "/Library/Managed Preferences/" + user + "com.anthropic.claudecode.plist";
    if (host.kind(file) == FileKind::missing) continue;
    const ProcessResult json =
        run_process({.arguments = {"/usr/bin/plutil", "-convert", "json", "-o", "-", file}});
    all.push_back({file, Json::parse_or_nothing(json.out)});
    if (all.back().values) continue;
    findings.push_back({HealthFinding::Level::warning, file + " cannot be read, and may switch the hook off",
                        "Ask your administrator whether it allows your own hooks."});
  }
  const std::string remote = join_path(kClaude.setup.folder(host), "remote-settings.json");
  all.push_back({remote, peek_settings(remote, host)});
  return all;
}

void check_managed(const Registration& registration, const Host& host, Findings& findings) {
  const std::vector<ManagedSettings> all = managed_settings(host, findings);
  const std::vector<std::string> files = managed_files(host);
  for (const auto& [file, values] : all) {
    check_env(file, values["env"], false, registration, findings);
    if (registration.is_managed() && !values.keys().empty() &&
        values["managedSourcesBehavior"].text() != "merge" && std::ranges::count(files, file) == 0) {
      findings.push_back(
          {HealthFinding::Level::warning,
           format_text("the settings in {} may take the place of {}", file, registration.file),
           "Have your administrator copy the hooks into them, or set `managedSourcesBehavior` to `merge`."});
    }
  }
  for (const std::string_view key :
       split_words(registration.is_managed()
                       ? "disableAllHooks"
                       : "disableAllHooks allowManagedHooksOnly strictPluginOnlyCustomization")) {
    const auto last =
        std::find_if(all.rbegin(), all.rend(), [&](auto& one) { return bool(one.values[key]); });
    if (last == all.rend()) continue;
    const Json value = last->values[key];
    if (value.is_true() || std::ranges::count(value.elements(), "hooks", &Json::text_or_empty) > 0)
      findings.push_back(managed_switch(key, last->file));
  }
}

void check(const Registration& registration, const Site& site, Findings& findings) {
  const Host& host = site.host;
  const std::string user_file = kClaude.setup.user_path(host);
  std::vector<std::string> files = site.project_files(kClaude.setup.project_files);
  files.push_back(user_file);
  for (const std::string& file : files)
    check_env(file, peek_settings(file, host)["env"], file != user_file, registration, findings);
  if (!registration.is_managed()) {
    check_switch(files, "disableAllHooks", host, findings);
    check_variables(kOffVariables, host, findings);
  }
  check_managed(registration, host, findings);
  check_types(registration.file, peek_settings(registration.file, host), findings);
}

constexpr Setup kSetup{
    .title = "Claude Code",
    .programs = "claude",
    .variable = "CLAUDE_CONFIG_DIR",
    .home_folder = ".claude",
    .user_file = "settings.json",
    .project_files = ".claude/settings.json .claude/settings.local.json",
    .linux_folder = "/etc/claude-code",
    .macos_folder = "/Library/Application Support/ClaudeCode",
    .managed_file = "managed-settings.d/seatbelt.json",
    .events = "PreToolUse PreSkillShellCommand PostToolUse PostToolUseFailure",
    .skill_event = kSkillEvent,
    .groups_entries = true,
    .takes_byte_order_mark = true,
    .merges_repeats = true,
    .entry = claude_entry,
    .managed_files = managed_files,
    .check = check,
    .shell_payload = R"({{"hook_event_name":"PreToolUse","session_id":{2},"cwd":{1},)"
                     R"("tool_name":"Bash","tool_input":{{"command":{0}}}}})",
};

}  // namespace

constexpr Adapter kClaude{
    .claim = claim, .read = read, .reply = reply, .replace = replace, .can_ask = true, .setup = kSetup};

}  // namespace seatbelt::agents
