#include "audit/lines.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "effect/limits.hpp"
#include "host/descriptor.hpp"
#include "text/strings.hpp"
#include "text/utf8.hpp"

namespace seatbelt {

std::uint64_t read_lines(const std::string& path, const std::function<void(std::string_view)>& visit,
                         LineRange range) {
  const Descriptor file = open_file(path, O_RDONLY);
  if (!file) throw_system_error("read", path);
  std::string line;
  const auto end_line = [&] {
    const std::size_t mark = line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
    if (const auto text = trim(std::string_view(line).substr(mark)); !text.empty()) visit(text);
    line.clear();
  };
  std::vector<char> buffer(1U << 16U);
  std::uint64_t offset = range.start;
  std::uint64_t line_start = offset;
  while (const ssize_t count = pread(file.get(), buffer.data(), buffer.size(), static_cast<off_t>(offset))) {
    if (count < 0) throw_system_error("read", path);
    for (std::string_view rest(buffer.data(), static_cast<std::size_t>(count)); !rest.empty();) {
      const std::string_view piece = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
      line += piece.substr(0, kMaxPayloadBytes - line.size());
      rest.remove_prefix(piece.size());
      offset += piece.size();
      if (!piece.ends_with('\n')) break;
      line_start = offset;
      end_line();
    }
  }
  if (range.is_growing) return line_start;
  end_line();
  return offset;
}

std::uint64_t file_size(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? static_cast<std::uint64_t>(status.st_size) : 0;
}

}  // namespace seatbelt
