#include "cli/subcommand.hpp"
#include "cli/trial.hpp"

namespace seatbelt {

Subcommand check_subcommand() {
  return {.name = "check",
          .summary = "Show the verdict on a command, without running it",
          .description =
              "Prints the verdict, the part of the command that caused it, and the rule. Nothing is stored. "
              "Exits 0 for pass, 1 for ask and 2 for deny.",
          .parameters = trial_parameters(),
          .run = [](const Arguments& arguments) { return run_trial(arguments, Detail::verdict); }};
}

}  // namespace seatbelt
