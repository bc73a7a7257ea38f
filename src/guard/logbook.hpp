// What the guard writes to the audit log. A log that cannot be written changes no verdict.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "audit/log.hpp"
#include "engine/policy.hpp"
#include "host/host.hpp"

namespace seatbelt {

/// Nothing under `set log off`. A project has no say, since all projects share one log.
std::optional<LogSettings> log_settings(const Policy& policy, const Host& host);
/// It says nothing about the call.
std::string new_entry_id();
/// Notes that the user said yes to the ask with that entry.
void log_consent(std::string_view entry, const Host& host);

}  // namespace seatbelt
