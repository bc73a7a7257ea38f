#include <string_view>

#include "cli/hook.hpp"
#include "cli/parser.hpp"

int main(int argc, char** argv) {
  // The hook runs for every tool call, so it does not wait for the parser to be built.
  if (argc == 2 && std::string_view(argv[1]) == "hook") return seatbelt::run_hook();
  return seatbelt::run_command_line(argc, argv);
}
