// One event of an agent, from the payload to the answer, with everything that it stores.
#pragma once

#include <chrono>
#include <ctime>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "agents/protocol.hpp"
#include "audit/log.hpp"
#include "guard/layers.hpp"
#include "host/host.hpp"
#include "policy/rules/policy.hpp"

namespace seatbelt {

// What the guard writes to the audit log. A log that cannot be written changes no verdict.

/// Nothing under `set log off`. A project has no say, since all projects share one log.
std::optional<LogSettings> log_settings(const Policy& policy, const Host& host);
/// It says nothing about the call.
std::string new_entry_id();
/// The same on every machine that has this seatbelt and the same policies, trusted alike. It tells policies
/// apart, and is no defence against a forged one.
std::string digest_of(const Layers& layers);
/// Notes that the user said yes to the ask with that entry.
void log_consent(std::string_view entry, const Host& host);

/// Under which saved calls are filed: the project, or else the folder. Links are resolved.
std::string undo_project(const std::string& project, const std::string& folder, const Host& host);

struct Timing {
  std::time_t now = std::time(nullptr);
  /// When the hook began.
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  /// Told before the classifier is asked, so that the hook can put off its deadline.
  std::function<void()> before_classifier;
};

/// `host` must be the real machine. The answer is never an `ask` for an agent that cannot ask.
Answer answer_event(const Payload& payload, const Host& host, const Timing& timing = {});

}  // namespace seatbelt
