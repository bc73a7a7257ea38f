#include "host/shared_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/path.hpp"

namespace seatbelt {
namespace {

bool write_at(int descriptor, std::string_view text, std::size_t offset) {
  return std::cmp_equal(pwrite(descriptor, text.data(), text.size(), static_cast<off_t>(offset)),
                        text.size());
}

bool cut_to(int descriptor, std::size_t size) { return ftruncate(descriptor, static_cast<off_t>(size)) == 0; }

/// A link or a FIFO in the file's place is replaced.
Descriptor open_to_change(const std::string& path) {
  constexpr int kFlags = O_RDWR | O_CREAT | O_NOFOLLOW;
  Descriptor file = open_file(path, kFlags);
  if (file && lseek(file.get(), 0, SEEK_SET) == 0) return file;
  if (file || errno == ELOOP) unlink(path.c_str());
  make_folders(std::string(parent_path(path)));
  return open_file(path, kFlags);
}

}  // namespace

SharedFile::SharedFile(const std::string& path, Access access)
    : file_(access == Access::change ? open_to_change(path) : open_file(path, O_RDONLY | O_NOFOLLOW)) {
  if (file_ && access != Access::peek) flock(file_.get(), access == Access::change ? LOCK_EX : LOCK_SH);
}

std::optional<std::string> SharedFile::read() const {
  constexpr std::size_t kFirstBytes = 4096;
  constexpr std::size_t kMaxBytes = 64U << 20U;
  for (std::size_t room = kFirstBytes; room <= kMaxBytes; room = std::max(room, size()) + 1) {
    std::string text(room, '\0');
    const ssize_t count = pread(file_.get(), text.data(), room, 0);
    if (count < 0) break;
    text.resize(static_cast<std::size_t>(count));
    if (text.size() < room) return text;
    if (size() == 0) break;  // a device
  }
  return std::nullopt;
}

std::size_t SharedFile::size() const {
  return static_cast<std::size_t>(std::max<off_t>(lseek(file_.get(), 0, SEEK_END), 0));
}

bool SharedFile::append(std::string_view text) const {
  const std::size_t end = size();
  if (write_at(file_.get(), text, end)) return true;
  cut_to(file_.get(), end);
  return false;
}

bool SharedFile::overwrite(std::string_view text) const {
  // Growing comes first, because only that can run out of space.
  const std::size_t old = size();
  if (text.size() > old && !append(text.substr(old))) return false;
  return write_at(file_.get(), text.substr(0, old), 0) &&
         (text.size() >= old || cut_to(file_.get(), text.size()));
}

std::time_t time_written(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 ? status.st_mtime : 0;
}

void remove_files_before(std::time_t time, const std::string& folder, const Host& host) {
  for (const FolderEntry& entry : host.list(folder, SIZE_MAX)) {
    const std::string path = join_path(folder, entry.name);
    if (time_written(path) < time) unlink(path.c_str());
  }
}

}  // namespace seatbelt
