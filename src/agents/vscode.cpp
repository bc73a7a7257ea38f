// VS Code's Local agent, from its documentation and source: none of this has been run against it.
// It loads Copilot CLI's hook files, but has its own payload and tools.

#include <algorithm>
#include <array>

#include "agents/adapter.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"

namespace seatbelt::agents {
namespace {

/// A path may be given as a URI.
template <class FileAction>
void touches(const Json& input, std::string_view keys, Call& call) {
  constexpr std::string_view kScheme = "file://";
  const std::string path = required_text(input, keys);
  add_path<FileAction>(path.starts_with(kScheme) ? percent_decode(path.substr(kScheme.size())) : path, call);
}

void edits_many(const Json& input, std::string_view keys, Call& call) {
  if (!input["replacements"].is_array()) throw UnreadablePayload("its `replacements` is missing");
  for (const Json& one : input["replacements"].elements()) touches<action::Write>(one, keys, call);
}

void fetches_many(const Json& input, std::string_view keys, Call& call) {
  for (const std::string& url : text_list(input, keys)) add_fetch(url, call);
}

/// `includePattern` is a glob on paths in the workspace, or a file or a folder.
void greps(const Json& input, std::string_view keys, Call& call) {
  Selection files{.type = Selection::Type::file,
                  .skips_ignored = !is_on(input["includeIgnoredFiles"]),
                  .lines = {required_text(input, "query")},
                  .syntax = Selection::Syntax::extended,
                  .ignores_case = true};
  if (!is_on(input["isRegexp"])) files.lines.push_back(escape(files.lines[0], R"(\^$.|?*+()[]{})"));
  std::string root = optional_text(input, keys).value_or("");
  if (const std::size_t wildcard = root.find_first_of("*?[{"); wildcard != root.npos) {
    const std::size_t root_size = root.rfind('/', wildcard) + 1;
    files.include.push_back(root.substr(root_size));
    root.resize(root_size);
  }
  add_search({.selection = std::move(files)}, {root}, call);
}

constexpr std::array<Tool, 10> kTools{{
    {"run_in_terminal send_to_terminal", "Bash", runs_shell, "command"},
    {"read_file view_image", "Read", touches<action::Read>, "filePath"},
    {"create_file", "Write", touches<action::Write>, "filePath"},
    {"replace_string_in_file insert_edit_into_file edit_notebook_file", "Edit", touches<action::Write>,
     "filePath"},
    {"multi_replace_string_in_file", "Edit", edits_many, "filePath"},
    {"apply_patch", "Edit Write", patches, "input"},
    {"grep_search", "Grep", greps, "includePattern"},
    {"file_search list_dir", "Glob"},
    {"fetch_webpage", "WebFetch", fetches_many, "urls"},
    {"runSubagent search_subagent explore_subagent execution_subagent", "Agent"},
}};

/// Copilot CLI sends a time to Claude Code's entries too, but no call's id, and names such as `Bash`.
std::optional<Event> claim(const Json& document) {
  if (!document["timestamp"] || !document["tool_use_id"]) return std::nullopt;
  const std::string_view tool = document["tool_name"].text().value_or("");
  if (tool.empty() || lower(tool[0]) != tool[0]) return std::nullopt;
  // Its first versions spelled the common keys in camel case.
  if (const auto event = optional_text(document, "hookEventName"))
    return *event == "PostToolUse" ? Event::after_tool : Event::before_tool;
  return kClaude.claim(document);
}

void read(const Json& document, Payload& payload) {
  constexpr std::string_view kMcpPrefix = "mcp_";
  read_common_keys(document, payload);
  Call& call = payload.call;
  call.conversation = optional_text(document, "session_id sessionId").value_or("");
  if (!read_tool(kTools, unpacked(document["tool_input"]), call) && call.tool.starts_with(kMcpPrefix))
    add_mcp_aliases(std::string_view(call.tool).substr(kMcpPrefix.size()), '_', call);
}

Reply reply(const Payload& payload, const Answer& answer) { return kClaude.reply(payload, answer); }

/// Its settings may have a comma before a closing bracket.
Json editor_settings(const std::string& file, const Host& host) {
  std::string text = read_settings_text(file, host).value_or("");
  std::size_t comma = text.npos;
  for (std::size_t at = 0; at < text.size(); at = json_token_end(text, at)) {
    if (contains(kBlanks, text[at]) || text[at] == '/') continue;
    if (comma != text.npos && contains("]}", text[at])) text[comma] = ' ';
    comma = text[at] == ',' ? at : text.npos;
  }
  return Json::parse_or_nothing(text, Json::Comments::skipped);
}

void check(const Registration& registration, const Site& site, Findings& findings) {
  if (!std::ranges::all_of(registration.entries, [](auto& entry) { return bool(entry.shell_command()); })) {
    findings.push_back({.text = registration.file + " starts the hook with `exec`, which VS Code ignores",
                        .fix = reinstall_advice(Agent::vscode, registration.owner)});
  }
  std::vector<std::string> files = site.project_files(".vscode/settings.json");
  for (const std::string_view folder :
       {".config/Code/User", "Library/Application Support/Code/User", ".vscode-server/data/Machine"})
    files.push_back(format_text("{}/{}/settings.json", site.host.home(), folder));
  for (const std::string& file : files) {
    const Json settings = editor_settings(file, site.host);
    const auto require = [&](std::string_view key, const Json& value) {
      if (value.boolean() != false) return;
      findings.push_back({.text = format_text("`{}` in {} switches the hook off", key, file),
                          .fix = "Remove that setting."});
    };
    require("chat.useHooks", settings["chat.useHooks"]);
    require("chat.hookFilesLocations",
            settings["chat.hookFilesLocations"]
                    [registration.in_project() ? ".github/hooks" : "~/.copilot/hooks"]);
  }
}

constexpr Setup kSetup{
    .title = "VS Code",
    .programs = "code code-insiders",
    .home_folder = ".copilot",
    .own_folders = ".vscode .vscode-insiders .vscode-server",
    .user_file = "hooks/seatbelt.json",
    .project_files = ".github/hooks/seatbelt.json",
    .events = "preToolUse postToolUse postToolUseFailure",
    .entry = copilot_entry,
    .check = check,
    .shell_payload = R"({{"hook_event_name":"PreToolUse","timestamp":"0","session_id":{2},"tool_use_id":{2},)"
                     R"("cwd":{1},"tool_name":"run_in_terminal","tool_input":{{"command":{0}}}}})",
};

}  // namespace

constexpr Adapter kVsCode{.claim = claim, .read = read, .reply = reply, .can_ask = true, .setup = kSetup};

}  // namespace seatbelt::agents
