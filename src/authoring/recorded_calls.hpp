// The calls that replay reads: entries of the audit log, and tool calls in agents' transcripts.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agents/transcript.hpp"
#include "audit/entry.hpp"
#include "host/host.hpp"

namespace seatbelt {

/// Reads one file.
class RecordedCalls {
 public:
  /// A call from a transcript is given as one that passed.
  std::vector<LogEntry> read_line(std::string_view line);
  /// Torn entries, and calls whose arguments cannot be read.
  std::size_t unreadable() const { return unreadable_; }

 private:
  TranscriptReader transcript_;
  /// Codex's latest call, if it is a script. The records after it say which tools the script called.
  std::optional<TranscriptEntry> script_;
  std::size_t unreadable_ = 0;
};

/// Those of Claude Code and Codex that exist.
std::vector<std::string> transcript_folders(const Host& host);
/// Adds the path or, for a folder, the JSON Lines files in and below it, sorted.
void add_record_files(const std::string& path, const Host& host, std::vector<std::string>& files);

}  // namespace seatbelt
