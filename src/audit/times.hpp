// Times as the audit log spells them. They are in UTC, and sort as text.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace seatbelt {

using LogTime = std::chrono::sys_time<std::chrono::milliseconds>;

/// The length of `2026-03-01`.
inline constexpr std::size_t kDateLength = 10;

LogTime log_time_now();
/// `2026-03-01T09:30:00.000Z`. It reads no time zone file.
std::string format_log_time(LogTime time);
/// Takes that form, also without its time of day, its seconds or their fraction.
std::optional<LogTime> parse_log_time(std::string_view text);

}  // namespace seatbelt
