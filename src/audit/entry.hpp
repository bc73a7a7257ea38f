// One line of the audit log, read back.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/log.hpp"
#include "audit/times.hpp"

namespace seatbelt {

struct LogEntry {
  LogTime time;
  /// The user let a call go ahead. Only the time and the decision's id are set.
  bool is_approval = false;
  /// It has no input.
  Call call;
  /// The call was too long to be logged whole.
  bool is_cut = false;
  LoggedDecision decision;
};

/// Nothing for a torn line, one of another version, or any other text.
std::optional<LogEntry> parse_log_entry(std::string_view line);
/// The command, or else the tool and its paths or addresses. Not made printable.
std::string summary_of(const Call& call);

struct LogFilter {
  /// An empty one lets everything through.
  std::vector<std::string> verdicts, agents;
  /// A rule's name, or a subject such as `git`.
  std::string rule;
  /// Absolute. The call ran in or below it, or belongs to it.
  std::string project;
  LogTime since;

  /// An approval needs only to be recent enough.
  bool admits(const LogEntry& entry) const;
};

}  // namespace seatbelt
