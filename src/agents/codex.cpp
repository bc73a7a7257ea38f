// Codex.
#include <array>

#include "agents/adapter.hpp"
#include "agents/fields.hpp"
#include "agents/tools.hpp"
#include "text/path.hpp"

namespace seatbelt {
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

void read(const Json& document, Payload& payload) {
  read_common_keys(document, payload);
  Call& call = payload.call;
  if (const auto workspace = optional_text(document, "workspace_cwd")) {
    call.workspace = normalise_path(join_path(call.folder, *workspace));
  }
  read_tool(kTools, document["tool_input"], call);
}

/// Not JSON: the hook runs under the user's shell, and anything that its start-up files print would
/// void such a reply. Codex takes `allow` for a failure.
Reply reply(const Payload& /*payload*/, const Answer& answer) {
  return answer.decision == Decision::deny ? refusal_by_status(answer.reason) : Reply{};
}

}  // namespace

constexpr Adapter kCodex{.claim = claim, .read = read, .reply = reply};

}  // namespace seatbelt
