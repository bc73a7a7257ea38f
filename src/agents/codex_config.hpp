// Codex's config.toml: the switches in it, and the record of which hooks the user trusts.
//
// Codex skips a hook unless `hooks.state` holds its hash under the file's path and the hook's
// position. So when entries move, their records must move with them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agents/setup.hpp"

namespace seatbelt::agents {

/// Trusts seatbelt's entries in `after`, forgets those that are gone, and moves others' records.
/// The rest of the text stays as it is. Throws UnusableSettings.
std::optional<FileChange> update_codex_trust(const std::string& file, const std::vector<HookEntry>& before,
                                             const std::vector<HookEntry>& after, const Host& host);

void check_codex_config(const Registration& registration, const Site& site, Findings& findings);

}  // namespace seatbelt::agents
