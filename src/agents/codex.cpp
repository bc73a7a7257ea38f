// Codex.
#include <fcntl.h>

#include <array>

#include "agents/adapter.hpp"
#include "agents/codex_config.hpp"
#include "agents/fields.hpp"
#include "agents/tools.hpp"
#include "host/descriptor.hpp"
#include "host/files.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt::agents {
namespace {

/// The model can go on to type into the process with `write_stdin`, which fires no hook.
void runs_open_shell(const Json& input, std::string_view keys, Call& call) {
  runs_shell(input, keys, call);
  call.unchecked_input = true;
}

constexpr std::array<Tool, 4> kTools{{
    {"Bash", "", runs_open_shell, "command"},
    {"apply_patch", "Edit Write", patches, "command"},
    {"view_image", "Read", reads, "path"},
    {"spawn_agent collaborationspawn_agent", "Agent"},
}};

std::optional<Event> claim(const Json& document) {
  return document["turn_id"] ? kClaude.claim(document) : std::nullopt;
}

/// `cwd` is wherever the model chose to run this command, which must not decide what the project is.
/// Codex starts hooks in the session's own folder; the transcript's first record confirms that it did.
std::string session_folder(const Call& call) {
  constexpr std::size_t kOpeningBytes = 4096;
  if (call.transcript.empty()) return call.folder;
  std::string own = working_folder();
  if (own == call.folder) return own;
  const Descriptor transcript = open_file(call.transcript, O_RDONLY);
  const std::string opening = transcript ? read_all(transcript.get(), kOpeningBytes).value_or("") : "";
  return contains(opening, R"("cwd":)" + json_quote(own)) ? own : call.folder;
}

void read(const Json& document, Payload& payload) {
  read_common_keys(document, payload);
  Call& call = payload.call;
  const auto workspace = optional_text(document, "workspace_cwd");
  call.workspace = workspace ? normalise_path(join_path(call.folder, *workspace)) : session_folder(call);
  read_tool(kTools, document["tool_input"], call);
}

/// Not JSON: the hook runs under the user's shell, and anything that its start-up files print would
/// void such a reply. Codex takes `allow` for a failure.
Reply reply(const Payload& /*payload*/, const Answer& answer) {
  return answer.decision == Decision::deny ? refusal_by_status(answer.reason) : Reply{};
}

constexpr Setup kSetup{
    .title = "Codex",
    .programs = "codex",
    .variable = "CODEX_HOME",
    .home_folder = ".codex",
    .user_file = "hooks.json",
    .project_files = ".codex/hooks.json",
    .events = "PreToolUse PostToolUse",
    .groups_entries = true,
    .entry = claude_entry,
    .follow_up = update_codex_trust,
    .check = check_codex_config,
    .shell_payload = R"({{"hook_event_name":"PreToolUse","session_id":{2},"turn_id":{2},"cwd":{1},)"
                     R"("tool_name":"Bash","tool_input":{{"command":{0}}}}})",
};

}  // namespace

constexpr Adapter kCodex{.claim = claim, .read = read, .reply = reply, .setup = kSetup};

}  // namespace seatbelt::agents
