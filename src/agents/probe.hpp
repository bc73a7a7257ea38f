// Sends a registered hook a call that no policy can let through, as its agent would.
#pragma once

#include <optional>
#include <string>

#include "agents/setup.hpp"
#include "effect/call.hpp"

namespace seatbelt::agents {

/// What went wrong, unless the hook denied the call in a form that the agent honours. The hook gets
/// a state folder of its own, so the call reaches no conversation, count or log.
std::optional<std::string> probe_hook(Agent agent, const HookEntry& entry, const std::string& folder);

}  // namespace seatbelt::agents
