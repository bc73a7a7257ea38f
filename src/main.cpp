#include <unistd.h>

#include <string_view>

#include "cli/launch.hpp"
#include "cli/subcommand.hpp"

#ifdef __GLIBC__
namespace {

/// The hook and the launcher run for every call, so they go before the initialisers of iostream and CLI11,
/// and before the one that makes a first exception sort all unwind tables. glibc passes main's arguments.
[[gnu::constructor(101)]] void run_early(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "hook") _exit(seatbelt::run_hook());
  if (argc == 4 && std::string_view(argv[1]) == "hook" && std::string_view(argv[2]) == "--entry")
    _exit(seatbelt::run_hook(argv[3]));
  if (const auto status = seatbelt::run_launcher(argc, argv)) _exit(*status);
}

}  // namespace
#endif

int main(int argc, char** argv) {
  const auto status = seatbelt::run_launcher(argc, argv);
  return status ? *status : seatbelt::run_command_line(argc, argv);
}
