#include "cli/confirm.hpp"

#include <unistd.h>

#include <string>

#include "host/descriptor.hpp"
#include "text/strings.hpp"

namespace seatbelt {

Parameter yes_parameter() { return {"--yes", "Do not ask for confirmation"}; }

bool confirm(std::string_view question, const Arguments& arguments) {
  if (arguments.has("--yes") || isatty(STDIN_FILENO) == 0) return true;
  print_error(std::string(question) + " [y/N] ");
  std::string line;
  for (char c = 0; read(STDIN_FILENO, &c, 1) == 1 && c != '\n';) line += c;
  return has_word("y yes", lower(trim(line)));
}

}  // namespace seatbelt
