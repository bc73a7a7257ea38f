// Reads the audit log back.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "audit/log.hpp"

namespace seatbelt {

/// How much of an entry's id is shown as its name.
inline constexpr std::size_t kEntryNameLength = 8;

/// Reads a file of any size line by line, in memory that does not grow with it.
struct LineRange {
  std::uint64_t start = 0;
  /// The file is still being written, so text after its last line break is left for later.
  bool is_growing = false;
};

/// Visits each line that is not empty, without its line break, and returns where to go on. A line
/// longer than kMaxPayloadBytes is cut there. Throws std::system_error if the file cannot be read.
std::uint64_t read_lines(const std::string& path, const std::function<void(std::string_view)>& visit,
                         LineRange range = {});
/// 0 if it cannot be found.
std::uint64_t file_size(const std::string& path);

/// One line of the audit log, read back.
struct LogEntry {
  LogTime time;
  /// The user let a call go ahead. Only the time and the decision's id are set.
  bool is_approval = false;
  /// Of its input, it has only the declared fields.
  Call call;
  /// The call was too long to be logged whole.
  bool is_cut = false;
  LoggedDecision decision;

  bool is_verdict() const { return !is_approval && decision.is_verdict(); }
  /// Also if it was sent as a refusal, because the agent could not prompt.
  bool is_ask() const;
};

/// Nothing for a torn line, one of another version, or any other text.
std::optional<LogEntry> parse_log_entry(std::string_view line);
/// The command, or else the tool and its paths or addresses. Not made printable.
std::string summary_of(const Call& call);

/// One call of each tool in the log of that folder that had no declaration, sorted by the tool's name.
std::vector<Call> undeclared_calls(const std::string& folder);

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

/// Reads the entries of the audit log, oldest first, and then those that were added since.
class LogReader {
 public:
  using Visitor = std::function<void(const LogEntry& entry, std::string_view line)>;

  LogReader(std::string folder, LogFilter filter) : folder_(std::move(folder)), filter_(std::move(filter)) {}

  /// Visits the entries that pass the filter and that it has not visited before.
  void read_new(const Visitor& visit);
  /// Visits them newest first, for as long as `visit` returns true, at a cost that does not grow with the
  /// older ones. `read_new` then goes on from where the log ended.
  void read_latest(const std::function<bool(const LogEntry& entry, std::string_view line)>& visit);
  /// Lines that were torn, or written by another version.
  std::size_t unreadable_lines() const { return unreadable_lines_; }

 private:
  struct File {
    std::string path;
    ino_t inode = 0;
    std::uint64_t size = 0;
  };
  /// Those that may hold an entry that is recent enough, oldest first.
  std::vector<File> files() const;
  std::optional<LogEntry> admitted(std::string_view line);

  std::string folder_;
  LogFilter filter_;
  /// By inode, since a full file gets another name.
  std::map<ino_t, std::uint64_t> offsets_;
  std::size_t unreadable_lines_ = 0;
};

}  // namespace seatbelt
