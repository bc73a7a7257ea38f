#include "agents/install.hpp"
#include "cli/agent_setup.hpp"
#include "cli/subcommand.hpp"
#include "host/descriptor.hpp"

namespace seatbelt {
namespace {

int uninstall(const Arguments& arguments) {
  const std::vector<Agent> named = named_agents(arguments);
  int status = 0;
  std::size_t total = 0;
  for (const Agent agent : named.empty() ? all_agents() : named) {
    const auto changes = change_settings(agent, agents::plan_uninstall, arguments);
    if (!changes) status = 1;
    total += changes.value_or(0);
  }
  if (total == 0 && status == 0) {
    print_out(arguments.has("--project")
                  ? "This project's settings have no such hook to remove.\n"
                  : "Your settings have no such hook to remove. For a project's, add --project.\n");
  }
  return status;
}

}  // namespace

Subcommand uninstall_subcommand() {
  return {.name = "uninstall",
          .summary = "Take the hook out of your agents' settings",
          .description =
              "Other settings, your policies and the log stay.\n"
              "Exit status: 0 removed or not there, 1 a settings file was refused, 2 wrong use.",
          .parameters = setup_parameters("By default, every agent"),
          .run = uninstall};
}

}  // namespace seatbelt
