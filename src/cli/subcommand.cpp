#include "cli/subcommand.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/format.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/files.hpp"
#include "host/places.hpp"
#include "host/system_host.hpp"

namespace seatbelt {

CliParameter policy_paths() {
  return {"PATH", "Policy files, or folders to search; by default, the repository", "",
          CliParameter::Count::many};
}

std::string read_named_file(const std::string& path, std::size_t max_bytes) {
  FileText file = read_file(path, max_bytes);
  if (!file) throw std::runtime_error(format_text("{} {}", printable(path), describe(file.problem)));
  return std::move(file.text);
}

std::optional<std::string> as_policy_path(const std::string& path, const Host& host) {
  if (base_name(path) == kProjectPolicyName)
    return join_path(resolve_links(parent_path(path), host), kProjectPolicyName);
  const bool is_own = path == kAdministratorPolicy ||
                      parent_path(path) == join_path(kAdministratorFolder, "policy.d") ||
                      std::ranges::count(user_policies(host), path, &UserPolicy::path) > 0;
  return is_own ? std::optional(path) : std::nullopt;
}

std::vector<CliParameter> with_log_filters(std::vector<CliParameter> own, ByDecision by_decision) {
  constexpr auto kMany = CliParameter::Count::many;
  if (by_decision == ByDecision::yes) {
    own.push_back(
        {"--verdict", "Only calls with this verdict", "VERDICT", kMany, {"pass", "allow", "ask", "deny"}});
    own.push_back({"--rule", "Only calls decided by this rule, or by one of a subject such as git", "NAME"});
  }
  own.push_back({"--agent", "Only this agent's calls", "AGENT", kMany, kAgents.words()});
  own.push_back({"--project", "Only calls in or below this folder", "FOLDER"});
  own.push_back(
      {"--since", "Only calls since 30m, 12h, 7d or 2w ago, or since a date such as 2026-03-01", "TIME"});
  return own;
}

LogFilter chosen_filter(const CommandLine& arguments) {
  LogFilter filter{arguments.all("--verdict"), arguments.all("--agent"),
                   arguments.value("--rule").value_or("")};
  if (const auto project = arguments.value("--project")) filter.project = absolute_path(*project);
  if (const auto text = arguments.value("--since")) {
    const auto since = parse_since(*text, log_time_now());
    if (!since) {
      throw std::runtime_error(
          format_text("--since takes an age such as 30m, 12h or 7d, or a date such as 2026-03-01, not `{}`",
                      printable(*text)));
    }
    filter.since = *since;
  }
  return filter;
}

std::size_t chosen_count(const CommandLine& arguments, std::string_view name, std::size_t otherwise) {
  const auto text = arguments.value(name);
  if (!text) return otherwise;
  const auto count = parse_integer(*text);
  if (!count || *count < 0)
    throw std::runtime_error(format_text("{} takes a whole number, not `{}`", name, printable(*text)));
  return static_cast<std::size_t>(*count);
}

std::string own_log_folder() { return log_folder(state_folder(SystemHost())); }

void note_unreadable_lines(std::size_t count) {
  if (count > 0) print_error(format_text("Lines skipped as torn or unreadable: {}.\n", count));
}

}  // namespace seatbelt
