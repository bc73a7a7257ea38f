// The files of the audit log: appending without locks, and keeping their size and age in bounds.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "audit/log.hpp"
#include "audit/times.hpp"

namespace seatbelt {

/// `line` ends in a line break. False, with errno set, if it cannot be written.
bool append_log_line(const LogSettings& settings, LogTime now, std::string_view line);
/// Their paths, oldest first. Each file's name starts with the date of its entries.
std::vector<std::string> log_files(const std::string& folder);

}  // namespace seatbelt
