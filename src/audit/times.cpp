#include "audit/times.hpp"

#include <array>
#include <ctime>
#include <utility>

#include "text/strings.hpp"

namespace seatbelt {
namespace {

using std::chrono::days;
using std::chrono::milliseconds;

constexpr std::string_view kBlankTime = "0000-00-00T00:00:00.000Z";

struct TimeField {
  std::size_t start, length;
};
constexpr std::array<TimeField, 7> kTimeFields{{{0, 4}, {5, 2}, {8, 2}, {11, 2}, {14, 2}, {17, 2}, {20, 3}}};

}  // namespace

LogTime log_time_now() { return std::chrono::floor<milliseconds>(std::chrono::system_clock::now()); }

std::string format_log_time(LogTime time) {
  const auto midnight = std::chrono::floor<days>(time);
  const std::chrono::year_month_day date(midnight);
  const std::chrono::hh_mm_ss clock(time - midnight);
  std::array<long long, kTimeFields.size()> numbers{
      static_cast<int>(date.year()),     static_cast<unsigned>(date.month()),
      static_cast<unsigned>(date.day()), clock.hours().count(),
      clock.minutes().count(),           clock.seconds().count(),
      clock.subseconds().count()};
  std::string text(kBlankTime);
  for (std::size_t field = 0; field < numbers.size(); ++field) {
    const auto [start, length] = kTimeFields[field];
    for (std::size_t at = start + length; at > start; numbers[field] /= 10) {
      text[--at] = static_cast<char>('0' + numbers[field] % 10);
    }
  }
  return text;
}

std::optional<LogTime> parse_log_time(std::string_view text) {
  if (text.ends_with('Z')) text.remove_suffix(1);
  if (text.size() < kDateLength || text.size() >= kBlankTime.size()) return std::nullopt;
  const std::string whole = std::string(text).append(kBlankTime.substr(text.size()));
  for (std::size_t at = 0; at < whole.size(); ++at) {
    if (kBlankTime[at] == '0' ? !is_digit(whole[at]) : whole[at] != kBlankTime[at]) return std::nullopt;
  }
  const auto number = [&](std::size_t field) {
    return static_cast<int>(
        *parse_integer(whole.substr(kTimeFields[field].start, kTimeFields[field].length)));
  };
  const std::chrono::year_month_day date = std::chrono::year(number(0)) / number(1) / number(2);
  if (!date.ok() || number(3) > 23 || number(4) > 59 || number(5) > 60) return std::nullopt;
  return std::chrono::sys_days(date) + std::chrono::hours(number(3)) + std::chrono::minutes(number(4)) +
         std::chrono::seconds(number(5)) + milliseconds(number(6));
}

LogTime local_time(LogTime time) {
  const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
  std::tm local{};
  localtime_r(&seconds, &local);
  return time + std::chrono::seconds(local.tm_gmtoff);
}

std::string format_local_time(LogTime time) {
  return format_log_time(local_time(time)).substr(0, kBlankTime.find('.')).replace(kDateLength, 1, " ");
}

std::optional<LogTime> parse_since(std::string_view text, LogTime now) {
  constexpr std::pair<char, long long> kUnits[] = {
      {'s', 1}, {'m', 60}, {'h', 3'600}, {'d', 86'400}, {'w', 604'800}};
  constexpr long long kMostUnits = 1'000'000;
  text = trim(text);
  for (const auto& [unit, seconds] : kUnits) {
    const auto count = text.ends_with(unit) ? parse_integer(text.substr(0, text.size() - 1)) : std::nullopt;
    if (count && *count >= 0 && *count <= kMostUnits) return now - std::chrono::seconds(*count * seconds);
  }
  const auto time = parse_log_time(replace_all(text, " ", "T"));
  return !time || text.ends_with('Z') ? time : *time - (local_time(*time) - *time);
}

}  // namespace seatbelt
