#include "host/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <system_error>

#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/system_host.hpp"

namespace seatbelt {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor open_file(const std::string& path, int flags) {
  return Descriptor(open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0600));
}

namespace {

std::optional<std::string> read_expecting(std::size_t bytes, int descriptor, std::size_t max_bytes) {
  constexpr std::size_t kFirstBytes = 2048, kStep = 64U << 10U;
  std::string text(bytes < kFirstBytes ? 0 : bytes + 1, '\0');
  std::size_t size = 0;
  while (size <= max_bytes) {
    // Pages that are never touched cost nothing, and each copy costs a fault for every page.
    if (size == text.size() && size >= kStep && size + kStep > text.capacity())
      text.reserve(std::min(16 * size, max_bytes) + 1);
    if (size == text.size())
      text.resize(std::min(size + std::clamp(size, kFirstBytes, kStep) - 1, max_bytes) + 1);
    const ssize_t count = read(descriptor, text.data() + size, text.size() - size);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return std::nullopt;
    if (count > 0) size += static_cast<std::size_t>(count);
  }
  text.resize(size);
  return text;
}

}  // namespace

std::optional<std::string> read_all(int descriptor, std::size_t max_bytes) {
  return read_expecting(0, descriptor, max_bytes);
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

namespace {

/// The owner comes first because changing it clears the setuid bit.
bool copy_owner_and_mode(const struct stat& old, int descriptor) {
  const bool owned = fchown(descriptor, old.st_uid, old.st_gid) == 0 || errno == EPERM;
  return owned && fchmod(descriptor, old.st_mode & 07777U) == 0;
}

}  // namespace

FileText read_file(const std::string& path, std::size_t max_bytes) {
  using enum FileText::Problem;
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {errno == ENOENT || errno == ENOTDIR ? missing : unreadable};
  if (S_ISDIR(status.st_mode) && access(path.c_str(), R_OK) != 0) return {unreadable};
  if (!S_ISREG(status.st_mode)) return {not_regular};
  if (std::cmp_greater(status.st_size, max_bytes)) return {too_large};
  const Descriptor file = open_file(path, O_RDONLY);
  auto text =
      file ? read_expecting(static_cast<std::size_t>(status.st_size), file.get(), max_bytes) : std::nullopt;
  if (!text) return {unreadable};
  if (text->size() > max_bytes) return {too_large};
  return {.text = std::move(*text)};
}

std::string_view describe(FileText::Problem problem) {
  constexpr std::array<std::string_view, 5> kPhrases{"is readable", "does not exist", "is not a regular file",
                                                     "is too large", "cannot be read"};
  return kPhrases[static_cast<std::size_t>(problem)];
}

bool make_folders(const std::string& folder, mode_t mode) {
  const auto make = [&] { return mkdir(folder.c_str(), mode) == 0 || errno == EEXIST; };
  const std::string parent(parent_path(folder));
  return make() || (errno == ENOENT && parent != folder && make_folders(parent, mode) && make());
}

bool replace_file(const std::string& path, std::string_view text, mode_t new_mode,
                  const std::function<bool()>& may_replace) {
  const std::string target = resolve_links(absolute_path(path), SystemHost());
  const std::string folder(parent_path(target));
  if (!make_folders(folder, new_mode == kPrivateFile ? kPrivateFolder : 0777))
    throw_system_error("make", folder);

  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists ? !S_ISREG(old.st_mode) : errno != ENOENT) {
    if (exists) errno = EINVAL;
    throw_system_error(exists ? "replace the folder, pipe or device" : "replace", path);
  }
  const std::string draft = join_path(folder, ".seatbelt-draft-" + std::to_string(getpid()));
  unlink(draft.c_str());
  const Descriptor file(
      open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? kPrivateFile : new_mode));
  if (!file) throw_system_error("write", path);
  const bool is_written = write_all(file.get(), text) && (!exists || copy_owner_and_mode(old, file.get())) &&
                          fsync(file.get()) == 0;
  if (is_written && may_replace && !may_replace()) {
    unlink(draft.c_str());
    return false;
  }
  if (!is_written || rename(draft.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    unlink(draft.c_str());
    errno = cause;
    throw_system_error("write", path);
  }
  return true;
}

std::string working_folder() {
  std::array<char, PATH_MAX> folder{};
  if (getcwd(folder.data(), folder.size()) == nullptr) throw_system_error("find", "the working folder");
  return folder.data();
}

std::string absolute_path(std::string_view path) {
  return normalise_path(path.starts_with('/') ? std::string(path) : join_path(working_folder(), path));
}

}  // namespace seatbelt
