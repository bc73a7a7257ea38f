#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <string_view>

#include "cli/launch.hpp"
#include "cli/subcommand.hpp"

#ifdef __GLIBC__
// The linker defines them. Between the two lie the code and the constants.
extern "C" char program_start asm("__executable_start"), program_data asm("__init_array_start");

namespace {

/// Where the file system can, the program is then cached in pieces of 2 MB, each mapped by one page fault.
void ask_for_huge_pages() {
  const auto bytes =
      reinterpret_cast<std::uintptr_t>(&program_data) - reinterpret_cast<std::uintptr_t>(&program_start);
  madvise(&program_start, bytes - bytes % static_cast<std::uintptr_t>(getpagesize()), MADV_HUGEPAGE);
}

/// The hook and the launcher run for every call, so they go before the initialisers of iostream and CLI11,
/// and before the one that makes a first exception sort all unwind tables. glibc passes main's arguments.
[[gnu::constructor(101)]] void run_early(int argc, char** argv) {
  ask_for_huge_pages();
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
