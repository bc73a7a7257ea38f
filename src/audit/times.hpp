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
/// What the user's clock shows at that time, as if it were UTC.
LogTime local_time(LogTime time);
/// `2026-03-01 10:30:00`, by the user's clock.
std::string format_local_time(LogTime time);
/// `30m`, `12h`, `7d` or `2w` before now, or a date and time by the user's clock unless it ends in `Z`.
std::optional<LogTime> parse_since(std::string_view text, LogTime now);

}  // namespace seatbelt
