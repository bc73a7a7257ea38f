#include "cli/log_options.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "host/descriptor.hpp"
#include "host/files.hpp"
#include "host/places.hpp"
#include "host/system_host.hpp"
#include "text/strings.hpp"

namespace seatbelt {

std::vector<Parameter> with_log_filters(std::vector<Parameter> own, ByDecision by_decision) {
  constexpr auto kMany = Parameter::Count::many;
  if (by_decision == ByDecision::yes) {
    own.push_back(
        {"--verdict", "Only calls with this verdict", "VERDICT", kMany, {"pass", "allow", "ask", "deny"}});
    own.push_back({"--rule", "Only calls decided by this rule, or by one of a subject such as git", "NAME"});
  }
  own.push_back(
      {"--agent", "Only this agent's calls", "AGENT", kMany, {kAgentNames.begin(), kAgentNames.end()}});
  own.push_back({"--project", "Only calls in or below this folder", "FOLDER"});
  own.push_back(
      {"--since", "Only calls since 30m, 12h, 7d or 2w ago, or since a date such as 2026-03-01", "TIME"});
  return own;
}

LogFilter chosen_filter(const Arguments& arguments) {
  LogFilter filter{arguments.all("--verdict"), arguments.all("--agent"),
                   arguments.value("--rule").value_or("")};
  if (const auto project = arguments.value("--project")) filter.project = absolute_path(*project);
  if (const auto text = arguments.value("--since")) {
    const auto since = parse_since(*text, log_time_now());
    if (!since) {
      throw std::runtime_error(
          fmt::format("--since takes an age such as 30m, 12h or 7d, or a date such as 2026-03-01, not `{}`",
                      printable(*text)));
    }
    filter.since = *since;
  }
  return filter;
}

std::size_t chosen_count(const Arguments& arguments, std::string_view name, std::size_t otherwise) {
  const auto text = arguments.value(name);
  if (!text) return otherwise;
  const auto count = parse_integer(*text);
  if (!count || *count < 0)
    throw std::runtime_error(fmt::format("{} takes a whole number, not `{}`", name, printable(*text)));
  return static_cast<std::size_t>(*count);
}

std::string own_log_folder() { return log_folder(state_folder(SystemHost())); }

void note_unreadable_lines(std::size_t count) {
  if (count > 0) print_error(fmt::format("Lines skipped as torn or unreadable: {}.\n", count));
}

}  // namespace seatbelt
