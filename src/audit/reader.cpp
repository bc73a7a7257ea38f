#include "audit/reader.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "audit/lines.hpp"
#include "audit/log_files.hpp"
#include "text/path.hpp"

namespace seatbelt {

void LogReader::read_new(const Visitor& visit) {
  const auto read_line = [&](std::string_view line) {
    const auto entry = parse_log_entry(line);
    if (!entry) ++unreadable_lines_;
    if (entry && filter_.admits(*entry)) visit(*entry, line);
  };
  const std::string first_date = format_log_time(std::max(filter_.since, LogTime())).substr(0, kDateLength);
  std::map<ino_t, std::uint64_t> reached;
  for (const std::string& path : log_files(folder_)) {
    struct stat status {};
    if (base_name(path) < first_date || stat(path.c_str(), &status) != 0) continue;
    const auto size = static_cast<std::uint64_t>(status.st_size);
    const std::uint64_t offset = offsets_[status.st_ino];
    reached[status.st_ino] =
        offset == size ? size : read_lines(path, read_line, {offset < size ? offset : 0, true});
  }
  offsets_ = std::move(reached);
}

}  // namespace seatbelt
