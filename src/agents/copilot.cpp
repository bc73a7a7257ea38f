// GitHub Copilot CLI, in its own format and in the one that it sends to Claude Code's hook entries.

#include <array>

#include "agents/adapter.hpp"
#include "base/strings.hpp"

namespace seatbelt::agents {
namespace {

/// What is typed into a running process is judged as if that were a shell.
void types(const Json& input, std::string_view keys, Call& call) {
  const std::string typed = required_text(input, keys);
  call.actions.emplace_back(action::Shell{replace_all(typed, "{enter}", "\n")});
  for (const std::string_view key : {"{backspace}", "{left}", "{right}", "{up}", "{down}"}) {
    if (contains(typed, key)) {
      call.actions.emplace_back(action::OpaqueCode{"keystrokes"});
      return;
    }
  }
}

/// In Claude Code's format a patch is an `Edit` too.
void edits(const Json& input, std::string_view keys, Call& call) {
  (input.text() ? patches : writes)(input, keys, call);
}

void views_or_edits(const Json& input, std::string_view keys, Call& call) {
  const bool views = input["command"].text() == "view";
  call.tool_aliases.emplace_back(views ? "Read" : "Edit");
  (views ? reads : writes)(input, keys, call);
}

void greps(const Json& input, std::string_view keys, Call& call) {
  action::Search search = ripgrep_search(input, text_list(input, "glob"));
  search.shows_lines = shows_lines(input, "files_with_matches");
  add_search(search, text_list(input, keys), call);
}

constexpr std::array<Tool, 13> kTools{{
    {"bash Bash", "Bash", runs_shell, "command"},
    {"write_bash", "Bash", types, "input"},
    {"powershell write_powershell", "PowerShell", runs_powershell},
    {"view Read", "Read", reads, "path file_path"},
    {"create Write", "Write", writes, "path file_path"},
    {"edit str_replace Edit", "Edit", edits, "path file_path"},
    {"str_replace_editor", "", views_or_edits, "path"},
    {"apply_patch", "Edit Write", patches, "input patch"},
    {"grep rg Grep", "Grep", greps, "paths path"},
    {"glob", "Glob"},
    {"web_fetch WebFetch", "WebFetch", fetches, "url"},
    {"web_search", "WebSearch"},
    {"task", "Agent"},
}};

std::optional<Event> claim(const Json& document) {
  if (document["toolName"] || document["toolArgs"]) {
    return document["toolResult"] || document["error"] ? Event::after_tool : Event::before_tool;
  }
  if (document["sessionId"] && !document["tool_name"]) return Event::other;
  return document["timestamp"] ? kClaude.claim(document) : std::nullopt;
}

void read_own_keys(const Json& document, Call& call) {
  call.conversation = optional_text(document, "parentAgentId sessionId").value_or("");
  call.subagent = optional_text(document, "agentId").value_or("");
  call.tool = required_text(document, "toolName");
  work_in(optional_text(document, "cwd").value_or(""), call);
}

void read(const Json& document, Payload& payload) {
  payload.claude_style = document["tool_name"] && !document["toolName"];
  if (payload.claude_style) {
    read_common_keys(document, payload);
  } else {
    read_own_keys(document, payload.call);
  }
  const Json input = unpacked(document[payload.claude_style ? "tool_input" : "toolArgs"]);
  if (!read_tool(kTools, input, payload.call)) add_mcp_aliases(payload.call.tool, '-', payload.call);
}

Reply reply(const Payload& payload, const Answer& answer) {
  if (payload.claude_style) return kClaude.reply(payload, answer);
  if (answer.decision == Decision::pass) return {};
  JsonObject reply;
  reply.text("permissionDecision", name_of(answer.decision)).text("permissionDecisionReason", answer.reason);
  return {reply.str() + '\n'};
}

/// An entry written for Claude Code is given the result under other keys, and takes the same reply.
Reply replace(std::string_view output) {
  const Json result = Json::parse(output);
  JsonObject changed;
  changed.text("resultType", optional_text(result, "resultType result_type").value_or("success"))
      .text("textResultForLlm",
            result[result["textResultForLlm"] ? "textResultForLlm" : "text_result_for_llm"].text_or_empty());
  return {JsonObject().object("modifiedResult", changed).str() + '\n'};
}

std::vector<std::string> managed_files(const Host& host) {
  return json_files_in(kCopilot.setup.managed_path("policy.d"), host);
}

void check_managed(const Host& host, Findings& findings) {
  std::vector<std::string> files = managed_files(host);
  files.insert(files.end(), {"/etc/github-copilot/managed-settings.json",
                             "/Library/Application Support/GitHubCopilot/managed-settings.json"});
  for (const std::string& file : files) {
    if (peek_settings(file, host)["allowManagedHooksOnly"].is_true())
      findings.push_back(managed_switch("allowManagedHooksOnly", file));
  }
}

void check(const Registration& registration, const Site& site, Findings& findings) {
  if (registration.is_managed()) return;
  check_managed(site.host, findings);
  std::vector<std::string> files = site.project_files(
      ".github/copilot/settings.json .github/copilot/settings.local.json "
      ".claude/settings.json .claude/settings.local.json");
  files.push_back(registration.file);
  check_switch(files, "disableAllHooks", site.host, findings);
  files.push_back(kCopilot.setup.folder(site.host) + "/settings.json");
  for (const std::string& file : files) {
    // The list holds hashes, made in a way that Copilot does not document.
    if (peek_settings(file, site.host)["disabledHooks"].elements().empty()) continue;
    findings.push_back({HealthFinding::Level::warning,
                        "`disabledHooks` in " + file + " switches off some hooks, and seatbelt may be one",
                        "Remove that setting, or see that `seatbelt log` shows Copilot's calls."});
  }
  if (registration.in_project()) {
    findings.push_back({HealthFinding::Level::warning,
                        "Copilot CLI loads a project's hooks only in a folder that it trusts",
                        "Trust the folder when Copilot asks, or run `seatbelt install copilot`."});
  }
}

constexpr Setup kSetup{
    .title = "Copilot CLI",
    .programs = "copilot",
    .variable = "COPILOT_HOME",
    .home_folder = ".copilot",
    .user_file = "hooks/seatbelt.json",
    .project_files = ".github/hooks/seatbelt.json",
    .linux_folder = "/etc/github-copilot",
    .macos_folder = "/etc/github-copilot",
    .managed_file = "policy.d/seatbelt.json",
    .events = "preToolUse postToolUse postToolUseFailure",
    .entry = copilot_entry,
    .managed_files = managed_files,
    .check = check,
    .shell_payload = R"({{"sessionId":{2},"cwd":{1},"toolName":"bash","toolArgs":{{"command":{0}}}}})",
};

}  // namespace

constexpr Adapter kCopilot{
    .claim = claim, .read = read, .reply = reply, .replace = replace, .can_ask = true, .setup = kSetup};

}  // namespace seatbelt::agents
