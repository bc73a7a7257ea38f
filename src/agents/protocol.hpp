// Payload in, reply out, for every agent.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "effect/call.hpp"
#include "effect/effect.hpp"

namespace seatbelt {

enum class Event : std::uint8_t { before_tool, after_tool, other };

/// What the administrator's entries give to `seatbelt hook --entry`.
inline constexpr std::string_view kManagedEntry = "managed";

struct Payload {
  Event event = Event::before_tool;
  /// For Event::other, only `agent` is set.
  Call call;
  /// The same before and after a call. Empty where the agent sends none.
  std::string call_id;
  /// Copilot CLI is running an entry written for Claude Code, and takes Claude Code's replies.
  bool claude_style = false;
  /// The command stands in a skill of Claude Code's, which cannot wait for the user.
  bool in_skill = false;
  /// After a call: what the tool returned, as JSON in the payload's text. Empty unless a reply can replace
  /// it.
  std::string_view output;
  /// Which of the agent's hook entries has started this process; empty for the user's.
  std::string_view entry;
};

/// The message names the cause and quotes nothing from the payload.
struct UnreadablePayload : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Tells the agent from the payload. One that names no folder is taken to mean this process's,
/// since agents start hooks where they work. Throws UnreadablePayload.
Payload read_payload(std::string_view text);

/// The call that the hook would read if Codex, or else Claude Code, used that tool in that folder.
/// `input` must be JSON. Throws UnreadablePayload.
Call read_tool_call(Agent agent, std::string_view tool, std::string_view input, std::string_view folder);

struct Answer {
  /// `pass` is silence, and `allow` skips the agent's own prompt where it can. Never `review`.
  /// An `ask` to an agent that cannot ask is sent as a deny.
  Decision decision = Decision::pass;
  std::string reason;
  /// With a deny: also end the turn, where the agent can.
  bool halts = false;
  /// What the model gets in place of Payload::output, if anything.
  std::string output;
};

/// What the hook process prints, and its exit status.
struct Reply {
  std::string out, error;
  int status = 0;
};

/// Whether an `ask` reaches the user and is otherwise refused.
bool can_ask(const Payload& payload);
/// For any event but Event::before_tool, only the answer's `output` counts.
Reply reply_to(const Payload& payload, const Answer& answer);

}  // namespace seatbelt
