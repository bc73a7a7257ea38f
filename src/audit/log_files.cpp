#include "audit/log_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "host/descriptor.hpp"
#include "host/files.hpp"
#include "host/system_host.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

/// A day's file is set aside at this share of the bound, so that the oldest entries can go first.
constexpr long long kFilesPerBound = 8;

long long most_bytes(const LogSettings& settings) {
  return std::clamp(settings.megabytes, 1LL, 1LL << 30) << 20;
}

void remove_old_files(const LogSettings& settings, LogTime now) {
  const std::chrono::days kept(std::clamp(settings.days, 1LL, 36'500LL));
  const std::string oldest_date = format_log_time(now - kept).substr(0, kDateLength);
  const std::vector<std::string> files = log_files(settings.folder);
  // Room is left for the newest file to fill.
  long long room = most_bytes(settings) - most_bytes(settings) / kFilesPerBound;
  for (auto file = files.rbegin(); file != files.rend(); ++file) {
    struct stat status {};
    if (lstat(file->c_str(), &status) == 0) room -= status.st_size;
    if (room < 0 || base_name(*file) < oldest_date) unlink(file->c_str());
  }
}

/// Ends the torn line that comes before `start`, at the cost of its last byte. What lies before an
/// append is complete, so this cannot mistake another process's write for a torn one.
void end_torn_line(const Descriptor& file, off_t start) {
  char last = '\n';
  if (pread(file.get(), &last, 1, start - 1) != 1 || last == '\n') return;
  if (fcntl(file.get(), F_SETFL, 0) == 0 && lseek(file.get(), start - 1, SEEK_SET) >= 0)
    write_all(file.get(), "\n");
}

}  // namespace

std::vector<std::string> log_files(const std::string& folder) {
  constexpr std::size_t kMostFiles = 100'000;
  std::vector<std::string> paths;
  for (const FolderEntry& entry : SystemHost().list(folder, kMostFiles)) {
    const bool is_log =
        entry.name.ends_with(kLogExtension) && parse_log_time(entry.name.substr(0, kDateLength));
    if (is_log && entry.kind == FileKind::file) paths.push_back(join_path(folder, entry.name));
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

bool append_log_line(const LogSettings& settings, LogTime now, std::string_view line) {
  const std::string time = format_log_time(now);
  const std::string path = join_path(settings.folder, time.substr(0, kDateLength)).append(kLogExtension);
  constexpr int kFlags = O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW;
  Descriptor file = open_file(path, kFlags);
  if (!file && errno == ENOENT && make_folders(settings.folder)) file = open_file(path, kFlags);
  // One write, never the rest of a short one: that could land inside another process's line.
  const ssize_t written = file ? write(file.get(), line.data(), line.size()) : -1;
  if (written < 0) return false;

  const off_t end = lseek(file.get(), 0, SEEK_CUR);
  if (end > written) end_torn_line(file, end - written);
  const bool is_full = end > most_bytes(settings) / kFilesPerBound;
  if (is_full) {
    // A process that has the file open still appends to it. A digit sorts before the extension.
    const std::string aside = time.substr(0, kDateLength) + '.' +
                              replace_all(time.substr(kDateLength + 1), ":", "") + '.' +
                              std::to_string(getpid()) + '.' + std::to_string(end);
    std::rename(path.c_str(), join_path(settings.folder, aside).append(kLogExtension).c_str());
  }
  if (is_full || end == written) remove_old_files(settings, now);
  if (static_cast<std::size_t>(written) == line.size()) return true;
  errno = ENOSPC;
  return false;
}

}  // namespace seatbelt
