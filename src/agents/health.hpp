// Whether an agent really consults seatbelt.
#pragma once

#include "agents/setup.hpp"

namespace seatbelt::agents {

enum class Probing : bool { no, yes };

/// Reads the user's and the project's settings: is the hook registered, trusted and left on?
/// Probing also sends each registered command a call that it must deny.
/// None if no file has the hook or a fault; without probing, also if all is well.
Findings check_agent(Agent agent, const Site& site, Probing probing);

}  // namespace seatbelt::agents
