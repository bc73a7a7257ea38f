// Appends to the audit log: JSON Lines, one file a day. docs/audit.md describes the format.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "effect/call.hpp"
#include "effect/effect.hpp"
#include "secrets/detector.hpp"

namespace seatbelt {

// Times as the audit log spells them. They are in UTC, and sort as text.

using LogTime = std::chrono::sys_time<std::chrono::milliseconds>;

/// The length of `2026-03-01`.
inline constexpr std::size_t kDateLength = 10;

LogTime log_time_now();
/// `2026-03-01T09:30:00.000Z`. It reads no time zone file.
std::string format_log_time(LogTime time);
/// Takes that form, also without its time of day, its seconds or their fraction.
std::optional<LogTime> parse_log_time(std::string_view text);
/// What the user's clock shows at that time, as if it were UTC.
LogTime local_time(LogTime time);
/// `2026-03-01 10:30:00`, by the user's clock.
std::string format_local_time(LogTime time);
/// `30m`, `12h`, `7d` or `2w` before now, or a date and time by the user's clock unless it ends in `Z`.
std::optional<LogTime> parse_since(std::string_view text, LogTime now);

inline constexpr int kLogVersion = 1;
inline constexpr std::string_view kLogExtension = ".jsonl";

/// A host, cluster, account or the like.
struct LoggedPlace {
  std::string kind, name;

  bool operator==(const LoggedPlace&) const = default;
};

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
  /// If any, the entry is not about a verdict: these kinds of secret were taken out of the call's output.
  std::vector<std::string> redacted;
  /// Nor is it then: the call ran without passing the launcher's door.
  bool missed_door = false;
  /// These two are not read back. The digest of the policies in force, and where the call lands.
  std::string policies;
  std::vector<LoggedPlace> places;

  bool is_verdict() const { return redacted.empty() && !missed_door; }
};

struct LogSettings {
  /// From `log_folder`.
  std::string folder;
  long long days = 30;
  long long megabytes = 100;
};

std::string log_folder(std::string_view state_folder);

/// USER, LOGNAME or else the account's number: a look-up would load shared libraries.
std::string user_name();
std::string machine_name();

/// Redacts every text, and writes one whole line however many processes do so at once.
/// False, with errno set, if it cannot.
bool log_decision(const LogSettings& settings, const Call& call, const LoggedDecision& decision,
                  const Detector& detector);
/// The user let the call with this id go ahead after an ask.
bool log_approval(const LogSettings& settings, std::string_view id);

// The files of the audit log: appending without locks, and keeping their size and age in bounds.

/// `line` ends in a line break. False, with errno set, if it cannot be written.
bool append_log_line(const LogSettings& settings, LogTime now, std::string_view line);
/// Their paths, oldest first. Each file's name starts with the date of its entries.
std::vector<std::string> log_files(const std::string& folder);

}  // namespace seatbelt
