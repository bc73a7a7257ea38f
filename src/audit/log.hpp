// Appends to the audit log: JSON Lines, one file a day. docs/audit.md describes the format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "effect/call.hpp"
#include "effect/decision.hpp"

namespace seatbelt {

inline constexpr int kLogVersion = 1;
inline constexpr std::string_view kLogExtension = ".jsonl";

/// What was decided about a call.
struct LoggedDecision {
  /// Links an ask to its approval, and names the entry for `seatbelt log`.
  std::string id;
  std::string project;
  /// What the agent was told.
  Decision verdict = Decision::pass;
  /// What the rules said, before the classifier, an approval or an agent that cannot ask changed it.
  Decision policy = Decision::pass;
  std::string rule, reason;
  /// The classifier's reason.
  std::string classifier;
  /// What rules under `set mode audit` would have said; `pass` if nothing stricter.
  Decision unenforced = Decision::pass;
  std::string unenforced_rule;
  std::int64_t microseconds = 0;
};

struct LogSettings {
  /// From `log_folder`.
  std::string folder;
  long long days = 30;
  long long megabytes = 100;
};

std::string log_folder(std::string_view state_folder);

/// Redacts every text, and writes one whole line however many processes do so at once.
/// False, with errno set, if it cannot.
bool log_decision(const LogSettings& settings, const Call& call, const LoggedDecision& decision);
/// The user let the call with this id go ahead after an ask.
bool log_approval(const LogSettings& settings, std::string_view id);

}  // namespace seatbelt
