#include <unistd.h>

#include <string_view>

#include "cli/subcommand.hpp"

#ifdef __GLIBC__
namespace {

/// The hook runs for every tool call, so it goes before the initialisers of iostream and CLI11, and
/// before the one that makes a first exception sort all unwind tables. glibc passes main's arguments.
[[gnu::constructor(101)]] void run_hook_early(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "hook") _exit(seatbelt::run_hook());
}

}  // namespace
#endif

int main(int argc, char** argv) { return seatbelt::run_command_line(argc, argv); }
