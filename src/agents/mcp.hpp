// Tools of MCP servers: the name that all agents share for one, and the actions of the well-known ones.
#pragma once

#include <string_view>

#include "agents/json.hpp"
#include "effect/call.hpp"

namespace seatbelt::agents {

void add_mcp_alias(std::string_view server, std::string_view tool, Call& call);
/// For a name `<server><separator><tool>`. Both parts may hold the separator, so each split counts.
void add_mcp_aliases(char separator, Call& call);
/// Goes by the end of the tool's name, on any server. An argument of another type adds nothing.
void add_mcp_actions(const Json& input, Call& call);

}  // namespace seatbelt::agents
