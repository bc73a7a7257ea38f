// Cursor, from its documentation: none of this has been run against it.

#include <array>

#include "agents/adapter.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "host/system_host.hpp"

namespace seatbelt::agents {
namespace {

constexpr std::size_t kMaxRoots = 1000;

void greps(const Json& input, std::string_view keys, Call& call) {
  if (!input["pattern"] && input["glob"]) return;  // A search for names.
  action::Search search = ripgrep_search(input, text_list(input, "glob"));
  search.shows_lines = shows_lines(input, "content");
  add_search(search, text_list(input, keys), call);
}

/// Reports differ on whether the hook gets the patch, or only its file.
void patches_or_writes(const Json& input, std::string_view keys, Call& call) {
  if (input.text() || optional_text(input, keys)) return patches(input, keys, call);
  writes(input, "file_path path", call);
}

constexpr std::array<Tool, 10> kTools{{
    {"Shell", "Bash", runs_shell, "command", "working_directory cwd"},
    {"Read", "", reads, "file_path path"},
    {"Write", "Edit", writes, "file_path path"},
    {"Edit StrReplace", "Edit", writes, "file_path path"},
    {"Delete", "", deletes, "file_path path"},
    {"Grep", "", greps, "file_path path"},
    {"ApplyPatch", "Edit Write", patches_or_writes, "patch input"},
    {"List Glob", "Glob"},
    {"WebFetch Fetch", "WebFetch", fetches, "url"},
    {"Task", "Agent"},
}};

/// An event for one tool, which has that tool's argument at the top of the payload.
struct NarrowEvent {
  std::string_view suffix, tool, key;
};

constexpr std::array<NarrowEvent, 2> kNarrowEvents{{
    {"ShellExecution", "Shell", "command"},
    {"ReadFile", "Read", "file_path"},
}};

/// Names the call's tool and returns its input.
Json read_input(const Json& document, Call& call) {
  const std::string event = required_text(document, "hook_event_name");
  for (const auto& [suffix, tool, key] : kNarrowEvents) {
    if (!event.ends_with(suffix)) continue;
    call.tool = tool;
    // Only that key: the rest, with the user's address, must stay out of the log.
    return Json::parse(format_text(R"({{"{}":{}}})", key, document[key].compact()));
  }
  call.tool = required_text(document, "tool_name");
  if (event.ends_with("MCPExecution")) call.tool.insert(0, "MCP:");
  if (call.tool.starts_with("MCP:")) {
    add_mcp_alias(optional_text(document, "mcp_server_name").value_or("unknown"), call.tool.substr(4), call);
  }
  return unpacked(document["tool_input"]);
}

std::optional<Event> claim(const Json& document) {
  if (!document["cursor_version"] && !document["conversation_id"]) return std::nullopt;
  return named_event(document, "preToolUse PreToolUse beforeShellExecution beforeMCPExecution beforeReadFile",
                     "postToolUse PostToolUse postToolUseFailure PostToolUseFailure "
                     "afterShellExecution afterMCPExecution");
}

void read(const Json& document, Payload& payload) {
  payload.call_id = optional_text(document, "tool_use_id").value_or("");
  Call& call = payload.call;
  call.conversation = optional_text(document, "conversation_id").value_or("");
  call.transcript = optional_text(document, "transcript_path").value_or("");
  // The hook's own folder is no guide: a user's hook starts in ~/.cursor. With no folder open, tools run in
  // the home.
  const std::vector<std::string> roots = text_list(document, "workspace_roots");
  if (roots.size() > kMaxRoots) throw UnreadablePayload(format_text("it has more than {} roots", kMaxRoots));
  const std::string workspace = roots.empty() ? optional_text(document, "cwd").value_or("") : roots.front();
  work_in(workspace.empty() ? SystemHost().home() : workspace, call);
  for (const std::string& root : roots) {
    if (root.starts_with('/') && roots.size() > 1) call.roots.push_back(normalise_path(root));
  }
  move_into(document, "cwd", call);
  read_tool(kTools, read_input(document, call), call);
}

/// Under `failClosed` silence is a failure. Cursor's `allow` does not skip its own approval.
Reply reply(const Payload& payload, const Answer& answer) {
  if (payload.event != Event::before_tool) return {"{}\n"};
  if (answer.decision != Decision::deny) return {"{\"permission\":\"allow\"}\n"};
  JsonObject reply;
  reply.text("permission", "deny").text("user_message", answer.reason).text("agent_message", answer.reason);
  return {reply.str() + '\n'};
}

std::string entry(const Installation& installation, bool guards) {
  JsonObject entry =
      JsonObject().text("command", hook_command(installation)).number("timeout", kHookTimeoutSeconds);
  return (guards ? entry.boolean("failClosed", true) : entry).str();
}

void check(const Registration& registration, const Site& site, Findings& findings) {
  if (registration.in_project() && site.host.kind(registration.file) == FileKind::link) {
    findings.push_back(
        {.text = format_text("{} is a symbolic link, which Cursor is reported to skip", registration.file),
         .fix = "Replace the link with a copy of the file."});
  }
}

constexpr Setup kSetup{
    .title = "Cursor",
    .programs = "cursor cursor-agent",
    .home_folder = ".cursor",
    .user_file = "hooks.json",
    .project_files = ".cursor/hooks.json",
    .linux_folder = "/etc/cursor",
    .macos_folder = "/Library/Application Support/Cursor",
    .managed_file = "hooks.json",
    .events = "preToolUse postToolUse postToolUseFailure",
    .takes_comments = true,
    .entry = entry,
    .check = check,
    .shell_payload = R"({{"hook_event_name":"preToolUse","conversation_id":{2},"workspace_roots":[{1}],)"
                     R"("tool_name":"Shell","tool_input":{{"command":{0}}}}})",
};

}  // namespace

constexpr Adapter kCursor{.claim = claim, .read = read, .reply = reply, .setup = kSetup};

}  // namespace seatbelt::agents
