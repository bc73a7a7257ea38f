#include <unistd.h>

#include <string_view>

#include "cli/hook.hpp"
#include "cli/parser.hpp"

#ifdef __GLIBC__
namespace {

/// The hook runs for every tool call, so it does not wait for the initialisers of iostream and CLI11,
/// which are linked after this file. glibc passes a constructor the arguments of main.
[[gnu::constructor]] void run_hook_early(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "hook") _exit(seatbelt::run_hook());
}

}  // namespace
#endif

int main(int argc, char** argv) { return seatbelt::run_command_line(argc, argv); }
