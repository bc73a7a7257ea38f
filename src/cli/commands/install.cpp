#include "agents/install.hpp"

#include <stdexcept>

#include "agents/health.hpp"
#include "cli/agent_setup.hpp"
#include "cli/subcommand.hpp"
#include "host/descriptor.hpp"
#include "host/system_host.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

/// An entry that some other setting switches off must not pass for protection.
void print_obstacles(Agent agent) {
  const SystemHost host;
  for (const agents::Finding& finding : agents::check_agent(agent, current_site(host), agents::Probing::no)) {
    print_finding(agents::setup_of(agent).title, finding);
  }
}

int install(const Arguments& arguments) {
  std::vector<Agent> chosen = named_agents(arguments);
  if (chosen.empty()) chosen = present_agents(SystemHost());
  if (chosen.empty()) throw std::runtime_error("no agent was found; name one of " + join(kAgentNames, ", "));
  int status = 0;
  bool has_changed = false;
  for (const Agent agent : chosen) {
    const auto changes = change_settings(agent, agents::plan_install, arguments);
    if (!changes) status = 1;
    if (changes == 0U) print_about(agent, "the hook is already installed");
    if (!changes || arguments.has("--dry-run")) continue;
    has_changed = has_changed || *changes > 0;
    print_obstacles(agent);
  }
  if (has_changed) print_out("Restart any agent that is running. `seatbelt doctor` tests the hooks.\n");
  return status;
}

}  // namespace

Subcommand install_subcommand() {
  return {.name = "install",
          .summary = "Put the hook into your agents' settings",
          .description =
              "Everything else in a settings file stays as it is, and a file that cannot be read is left\n"
              "alone. For Codex, this also records that you trust the hook.\n"
              "Exit status: 0 installed, 1 a settings file was refused, 2 wrong use or no agent found.",
          .parameters = setup_parameters("By default, each agent that is found"),
          .run = install};
}

}  // namespace seatbelt
