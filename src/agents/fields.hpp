// The parts of reading a payload that agents share. Everything here throws UnreadablePayload for a
// field of the wrong type, and for text with a NUL, which agents drop, cut at or refuse.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agents/json.hpp"
#include "agents/protocol.hpp"

namespace seatbelt::agents {

// `keys` is one name, or several with spaces between, of which the first that is present counts.

std::optional<std::string> optional_text(const Json& object, std::string_view keys);
std::string required_text(const Json& object, std::string_view keys);
/// A field that holds one text or an array of them; none if it is absent.
std::vector<std::string> text_list(const Json& object, std::string_view keys);
/// Whether a switch is on. Agents also take `"true"`.
bool is_on(const Json& value);
/// The object that a string holds as JSON, which is how some versions send arguments; else the value.
Json unpacked(const Json& value);

/// The `hook_event_name` of a payload, given the agent's names for each event, with spaces between.
/// An unknown event that carries a tool call is unreadable, because passing it would be silent.
Event named_event(const Json& document, std::string_view before, std::string_view after);
/// Sets the call's folder and workspace; an empty `folder` stands for this process's.
void work_in(std::string folder, Call& call);
/// The keys that Claude Code defined and others took over. The tool's actions are left to the caller.
void read_common_keys(const Json& document, Payload& payload);

/// The refusal that does not depend on standard output: status 2, with the reason on standard error.
Reply refusal_by_status(std::string_view reason);

}  // namespace seatbelt::agents
