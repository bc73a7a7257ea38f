#include "cli/hook.hpp"

#include "cli/subcommand.hpp"

namespace seatbelt {

Subcommand hook_subcommand() {
  return {.name = "hook",
          .summary = "Judge the tool call that an agent sends on standard input",
          .description =
              "Agents run this; `seatbelt install` registers it. It tells the agent from the payload and "
              "replies as that agent needs. If it cannot judge the call, it exits 2 with the cause on "
              "standard error.",
          .run = [](const Arguments&) { return run_hook(); }};
}

}  // namespace seatbelt
