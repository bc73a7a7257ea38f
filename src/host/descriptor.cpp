#include "host/descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "text/strings.hpp"

namespace seatbelt {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor open_file(const std::string& path, int flags) {
  return Descriptor(open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0600));
}

std::optional<std::string> read_all(int descriptor, std::size_t max_bytes) {
  constexpr std::size_t kFirstBytes = 2048;
  std::string text;
  std::size_t size = 0;
  while (size <= max_bytes) {
    if (size == text.size()) text.resize(std::min(std::max(kFirstBytes, 2 * size) - 1, max_bytes) + 1);
    const ssize_t count = read(descriptor, text.data() + size, text.size() - size);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return std::nullopt;
    if (count > 0) size += static_cast<std::size_t>(count);
  }
  text.resize(size);
  return text;
}

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = write(descriptor, text.data(), text.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) text.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

void print_out(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) throw_system_error("write to", "standard output");
}

void print_error(std::string_view text) { write_all(STDERR_FILENO, text); }

void throw_system_error(std::string_view action, std::string_view subject) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(),
                          std::string("cannot ").append(action).append(" ").append(printable(subject)));
}

}  // namespace seatbelt
