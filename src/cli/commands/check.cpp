#include "cli/inquiry.hpp"
#include "cli/subcommand.hpp"

namespace seatbelt {

Subcommand check_subcommand() {
  return {.name = "check",
          .summary = "Show the verdict on a command, without running it",
          .description =
              "Prints the verdict, the part of the command that caused it, and the rule. Nothing is stored. "
              "Exits 0 for pass, 1 for ask and 2 for deny.",
          .parameters = inquiry_parameters(),
          .run = [](const Arguments& arguments) { return run_inquiry(arguments, Detail::verdict); }};
}

}  // namespace seatbelt
