// What seatbelt knows about one agent. Each agent's file defines one Adapter.
#pragma once

#include <optional>

#include "agents/json.hpp"
#include "agents/protocol.hpp"
#include "agents/setup.hpp"

namespace seatbelt::agents {

struct Adapter {
  /// The event, if the document is this agent's, given that no agent tried before has claimed it.
  std::optional<Event> (*claim)(const Json& document);
  /// Fills in a payload about a tool call, whose agent and event are set.
  void (*read)(const Json& document, Payload& payload);
  /// The answer is one that the agent supports, and a stop has a reason.
  Reply (*reply)(const Payload& payload, const Answer& answer);
  bool can_ask = false;
  const Setup& setup;
};

extern const Adapter kClaude, kCodex, kCopilot, kGemini, kOpenCode, kCursor;

const Adapter& adapter_of(Agent agent);

}  // namespace seatbelt::agents
