#include "cli/agent_setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "guard/layers.hpp"
#include "host/descriptor.hpp"
#include "host/files.hpp"
#include "host/system_host.hpp"
#include "text/strings.hpp"

namespace seatbelt {

Parameter agents_operand(std::string_view help) {
  return {.name = "AGENT",
          .help = help,
          .count = Parameter::Count::many,
          .choices = {kAgentNames.begin(), kAgentNames.end()}};
}

std::vector<Parameter> setup_parameters(std::string_view agents_help) {
  return {agents_operand(agents_help),
          {.name = "--project", .help = "Change this project's settings instead of your own"},
          {.name = "--dry-run", .help = "Say what would change, and change nothing"}};
}

std::vector<Agent> all_agents() {
  std::vector<Agent> all(kAgentNames.size());
  for (std::size_t index = 0; index < all.size(); ++index) all[index] = static_cast<Agent>(index);
  return all;
}

std::vector<Agent> named_agents(const Arguments& arguments) {
  const std::vector<std::string> names = arguments.all("AGENT");
  std::vector<Agent> named = all_agents();
  std::erase_if(named, [&](Agent agent) { return std::ranges::count(names, name_of(agent)) == 0; });
  return named;
}

std::vector<Agent> present_agents(const Host& host) {
  std::vector<Agent> present = all_agents();
  std::erase_if(present, [&](Agent agent) { return !agents::is_present(agent, host); });
  return present;
}

agents::Site current_site(const Host& host) {
  const std::string folder = working_folder();
  const std::string project = project_of(folder, host);
  return {host, folder, project.empty() ? folder : project};
}

std::optional<std::size_t> change_settings(Agent agent, SettingsPlanner plan, const Arguments& arguments) {
  const SystemHost host;
  const bool is_dry_run = arguments.has("--dry-run");
  try {
    const auto changes =
        plan({agent, arguments.has("--project"), agents::lasting_program(host)}, current_site(host));
    for (const agents::FileChange& change : changes) {
      if (!is_dry_run) agents::apply(change);
      print_about(agent, fmt::format("{}{} {}", is_dry_run ? "would have " : "", change.action, change.path));
    }
    return changes.size();
  } catch (const std::runtime_error& error) {
    print_error(fmt::format("seatbelt: {}: {}\n", agents::setup_of(agent).title, printable(error.what())));
    return std::nullopt;
  }
}

void print_about(Agent agent, std::string_view text) {
  print_out(fmt::format("{}: {}\n", agents::setup_of(agent).title, printable(text)));
}

void print_finding(std::string_view subject, const agents::Finding& finding) {
  constexpr std::array<std::string_view, 3> kLabels{"ok", "warning", "OFF"};
  print_out(fmt::format("{:<8} {}: {}\n", kLabels[static_cast<std::size_t>(finding.level)], subject,
                        printable(finding.text)));
  if (!finding.fix.empty()) print_out(fmt::format("{:<8} fix: {}\n", "", printable(finding.fix)));
}

}  // namespace seatbelt
