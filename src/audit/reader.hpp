// Reads the entries of the audit log, oldest first, and then those that were added since.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "audit/entry.hpp"

namespace seatbelt {

class LogReader {
 public:
  using Visitor = std::function<void(const LogEntry& entry, std::string_view line)>;

  LogReader(std::string folder, LogFilter filter) : folder_(std::move(folder)), filter_(std::move(filter)) {}

  /// Visits the entries that pass the filter and that it has not visited before.
  void read_new(const Visitor& visit);
  /// Lines that were torn, or written by another version.
  std::size_t unreadable_lines() const { return unreadable_lines_; }

 private:
  std::string folder_;
  LogFilter filter_;
  /// By inode, since a full file gets another name.
  std::map<ino_t, std::uint64_t> offsets_;
  std::size_t unreadable_lines_ = 0;
};

}  // namespace seatbelt
