#include "cli/subcommand.hpp"
#include "cli/trial.hpp"

namespace seatbelt {

Subcommand explain_subcommand() {
  return {.name = "explain",
          .summary = "Show every effect of a command and the rules that it meets",
          .description =
              "Prints what `check` does, then each effect with its own verdict and every rule that matches "
              "it. Exits 0 for pass, 1 for ask and 2 for deny.",
          .parameters = trial_parameters(),
          .run = [](const Arguments& arguments) { return run_trial(arguments, Detail::meetings); }};
}

}  // namespace seatbelt
