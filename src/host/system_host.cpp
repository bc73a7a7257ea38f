#include "host/system_host.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <stdexcept>

#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/files.hpp"
#include "host/process.hpp"

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

namespace seatbelt {
namespace {

template <class Map, class Compute>
const typename Map::mapped_type& remembered(Map& map, const std::string& key, const Compute& compute) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : map.emplace(key, compute()).first->second;
}

FileKind kind_of(mode_t mode) {
  if (S_ISREG(mode)) return FileKind::file;
  if (S_ISDIR(mode)) return FileKind::folder;
  return S_ISLNK(mode) ? FileKind::link : FileKind::other;
}

/// The kernel would stop reading the path at a hole.
bool can_exist(const std::string& path) { return path.size() < PATH_MAX && !contains(path, '\0'); }

std::optional<std::string> read_link(const std::string& path) {
  std::array<char, PATH_MAX> target;
  const ssize_t size = readlink(path.c_str(), target.data(), target.size());
  return size > 0 ? std::optional(std::string(target.data(), static_cast<std::size_t>(size))) : std::nullopt;
}

/// getpwuid would load shared libraries into a static program.
std::string account_home() {
  constexpr std::size_t kMaxBytes = 16U << 20U;
  constexpr std::size_t kUser = 2, kHome = 5;
  const FileText accounts = read_file("/etc/passwd", kMaxBytes);
  for (const std::string_view line : split(accounts.text, '\n')) {
    const auto fields = split(line, ':');
    if (fields.size() > kHome && parse_integer(fields[kUser]) == getuid() && fields[kHome].starts_with('/')) {
      return std::string(fields[kHome]);
    }
  }
  throw std::runtime_error("cannot find the home folder: set HOME to an absolute path");
}

}  // namespace

FileKind SystemHost::kind(const std::string& path) const {
  if (!can_exist(path)) return FileKind::missing;
  return remembered(kinds_, path, [&] {
    const auto parent = kinds_.find(std::string(parent_path(path)));
    if (parent != kinds_.end() && parent->second == FileKind::missing) return FileKind::missing;
    struct stat status {};
    return lstat(path.c_str(), &status) == 0 ? kind_of(status.st_mode) : FileKind::missing;
  });
}

std::optional<std::string> SystemHost::link_target(const std::string& path) const {
  if (kind(path) != FileKind::link) return std::nullopt;
  return remembered(links_, path, [&] { return read_link(path); });
}

FileTimes SystemHost::times(const std::string& path) const {
  const auto exact = [](const auto& time) { return FileTime{time.tv_sec} * kSecond + time.tv_nsec; };
#ifdef __APPLE__
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return {};
  return {exact(status.st_birthtimespec), exact(status.st_ctimespec)};
#else
  struct statx status {};
  if (statx(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW, STATX_BTIME | STATX_CTIME, &status) != 0) return {};
  return {(status.stx_mask & STATX_BTIME) != 0 ? exact(status.stx_btime) : 0, exact(status.stx_ctime)};
#endif
}

FileText SystemHost::read(const std::string& path, std::size_t max_bytes) const {
  return can_exist(path) ? read_file(path, max_bytes) : FileText{FileText::Problem::missing};
}

std::string SystemHost::read_part(const std::string& path, std::size_t offset, std::size_t bytes) const {
  struct stat status {};
  if (!can_exist(path) || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  const auto size = static_cast<std::size_t>(status.st_size);
  std::string part(std::min(bytes, size - std::min(size, offset)), '\0');
  const ssize_t count =
      pread(open_file(path, O_RDONLY).get(), part.data(), part.size(), static_cast<off_t>(offset));
  part.resize(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  return part;
}

std::vector<FolderEntry> SystemHost::list(const std::string& folder, std::size_t max_entries) const {
  if (!can_exist(folder)) return {};
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(folder.c_str()), closedir);
  std::vector<FolderEntry> entries;
  while (stream && entries.size() < max_entries) {
    const dirent* const entry = readdir(stream.get());
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    const bool is_typed = entry->d_type != DT_UNKNOWN;
    entries.push_back(
        {std::string(name), is_typed ? kind_of(DTTOIF(entry->d_type)) : kind(join_path(folder, name))});
  }
  return entries;
}

bool SystemHost::decompress(std::string_view program, const std::string& path,
                            const std::function<bool(std::string)>& visit) const {
  bool wants_more = true;
  // They refuse a link, and take options from variables.
  const ProcessResult result =
      run_process({.arguments = {std::string(program), "-dc", "--", resolve_links(path, *this)},
                   .environment = std::vector<std::string>(),
                   .time_limit = patience(),
                   .take_output = [&](std::string part) { return wants_more = visit(std::move(part)); }});
  return result.succeeded() || !wants_more;
}

std::optional<std::string> SystemHost::variable(std::string_view name) const {
  const char* const value = std::getenv(std::string(name).c_str());
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::vector<std::string> SystemHost::environment() const {
  std::vector<std::string> all;
  for (char** variable = environ; *variable != nullptr; ++variable) all.emplace_back(*variable);
  return all;
}

std::string SystemHost::home() const {
  if (home_.empty()) {
    const auto given = variable("HOME");
    home_ = normalise_path(given && given->starts_with('/') ? *given : account_home());
  }
  return home_;
}

std::string SystemHost::own_program() const {
#ifdef __APPLE__
  std::array<char, PATH_MAX> path{};
  std::uint32_t size = path.size();
  _NSGetExecutablePath(path.data(), &size);
  return resolve_links(absolute_path(path.data()), *this);
#else
  const std::string link = "/proc/self/exe";
  return remembered(links_, link, [&] { return read_link(link); }).value_or("/usr/local/bin/seatbelt");
#endif
}

std::optional<std::vector<GitEntry>> SystemHost::git_status(const std::string& path) const {
  return remembered(statuses_, path, [&] { return git::status(path, *this); });
}

std::optional<std::string> SystemHost::ask_git(const std::string& root,
                                               const std::vector<std::string>& arguments) const {
  return remembered(answers_, root + '\n' + join(arguments, "\n"), [&] { return git::ask(root, arguments); });
}

bool SystemHost::is_tracked(const std::string& path) const {
  const auto root = repository_root(parent_path(path), *this);
  return root && git::tracks_below(*root, path, *this);
}

bool SystemHost::is_ignored(const std::string& path) const {
  return remembered(ignored_, path, [&] { return git::is_ignored(path, *this); });
}

std::optional<std::string> SystemHost::git_setting(const std::string& folder, const std::string& key) const {
  const auto& settings = remembered(git_settings_, folder, [&] { return git::settings(folder, *this); });
  const auto found = settings.find(key);
  return found == settings.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace seatbelt
