// Debian has no static libfmt, so this file holds the library's code.
#define FMT_HEADER_ONLY
#include "base/format.hpp"

#include <fmt/format.h>

namespace seatbelt {

std::string vformat_text(fmt::string_view format, fmt::format_args arguments) {
  return fmt::vformat(format, arguments);
}

}  // namespace seatbelt
