// Works out what putting the hook into an agent's settings, or taking it out, changes on disk.
#pragma once

#include <string>
#include <vector>

#include "agents/install/setup.hpp"
#include "effect/call.hpp"

namespace seatbelt::agents {

bool has_settings(Agent agent, const Host& host);
/// Whether the agent has settings, or its program is on the PATH.
bool is_present(Agent agent, const Host& host);
/// The running seatbelt: by its name on the PATH if it has one, since such a link outlives an upgrade.
std::string lasting_program(const Host& host);

// These write nothing, and return nothing if all is as wanted. They throw UnusableSettings.

std::vector<FileChange> plan_install(const Installation& installation, const Site& site);
std::vector<FileChange> plan_uninstall(const Installation& installation, const Site& site);

/// Replaces each file in one step. If one of them has changed since the plan was made, all stay as they
/// were and the result is false. Throws std::system_error.
bool apply(const std::vector<FileChange>& changes);

/// Why another user than root could change the file or a folder above it, or could not use it; or nothing.
/// `rights` are those that everyone needs, such as S_IROTH.
std::optional<std::string> sharing_fault(const std::string& path, unsigned rights, const Host& host);

/// seatbelt's entries in a file, if it has any. Throws UnusableSettings if the agent cannot load it.
std::vector<HookEntry> registered_entries(const Installation& installation, const std::string& file,
                                          const Host& host);

enum class Probing : bool { no, yes };

/// Reads the settings of all owners: is the hook registered, trusted and left on?
/// Probing also sends each registered command a call that it must deny.
/// None if no file has the hook or a fault; without probing, also if all is well.
Findings check_agent(Agent agent, const Site& site, Probing probing);

}  // namespace seatbelt::agents
