#include "undo/restore.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <map>
#include <set>
#include <utility>

#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/git.hpp"
#include "host/system_host.hpp"

namespace seatbelt::undo {
namespace {

using Kind = Item::Kind;

bool lies_behind_link(const std::string& path, const Host& host) {
  return resolve_links(parent_path(path), host) != parent_path(path);
}

/// Nothing if the ref is as it was.
std::optional<Change> compare_ref(Change change, const Host& host) {
  const Item& item = change.item;
  const auto now = item.kind == Kind::branch ? git::branch_commit(item.path, item.name(), host)
                                             : git::stashes(item.path, "*", host);
  if (std::ranges::any_of(now, [&](const std::string& line) { return line.starts_with(item.commit()); }))
    return std::nullopt;
  if (item.kind == Kind::branch && !now.empty())
    change.obstacle = "there is a branch of that name again; it was at " + item.commit();
  return change;
}

std::optional<Change> compare(Change change, const EntryReader& reader, FileTime end, const Host& host) {
  const Item& item = change.item;
  if (item.is_ref()) return compare_ref(std::move(change), host);
  struct stat status {};
  if (lies_behind_link(item.path, host) || lstat(item.path.c_str(), &status) != 0)
    return item.kind == Kind::absent ? std::nullopt : std::optional(std::move(change));

  const bool has_bytes = item.kind == Kind::file || item.kind == Kind::index;
  const bool is_same = item.kind == Kind::committed ||
                       (item.kind == Kind::folder && S_ISDIR(status.st_mode)) ||
                       (item.kind == Kind::link && host.link_target(item.path) == item.detail) ||
                       (has_bytes && S_ISREG(status.st_mode) && std::cmp_equal(status.st_size, item.size) &&
                        (status.st_mode & ~S_IFMT) == item.mode &&
                        reader.has_same_bytes(item, open_file(item.path, O_RDONLY)));
  if (is_same) return std::nullopt;
  change.replaces = true;
  change.changed_since = !S_ISDIR(status.st_mode) && host.times(item.path).changed > end;
  if (S_ISDIR(status.st_mode) && item.kind != Kind::absent && !host.list(item.path, 1).empty())
    change.obstacle = "a folder is there now";
  if (item.kind == Kind::index && git::head_commit(item.name(), host) != item.commit())
    change.obstacle = "HEAD has moved from " + item.commit() + "; go back there and undo again";
  return change;
}

/// Opens the folder of a path, one segment at a time and through no link, and makes those that are missing.
Descriptor open_folder_of(const std::string& path) {
  constexpr int kFlags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  Descriptor folder(open("/", kFlags));
  for (const std::string_view segment : split_words(parent_path(path), "/")) {
    const std::string name(segment);
    Descriptor next(openat(folder.get(), name.c_str(), kFlags));
    if (!next && errno == ENOENT && mkdirat(folder.get(), name.c_str(), ACCESSPERMS) == 0)
      next = Descriptor(openat(folder.get(), name.c_str(), kFlags));
    if (!next) return next;
    folder = std::move(next);
  }
  return folder;
}

class Restorer {
 public:
  explicit Restorer(const std::string& id) : temporary_(".seatbelt-undo-" + id) {}

  /// On failure errno says why.
  bool put_back(const Change& change) {
    const Item& item = change.item;
    const Descriptor folder = open_folder_of(item.path);
    const std::string name(base_name(item.path));
    if (!folder) return false;
    const auto remove = [&](int flags) {
      return unlinkat(folder.get(), name.c_str(), flags) == 0 || errno == ENOENT;
    };
    if (item.kind == Kind::absent) return remove(0) || remove(AT_REMOVEDIR);
    // Its own mode comes last, since that may shut out the files.
    if (item.kind == Kind::folder) return remove(0) && mkdirat(folder.get(), name.c_str(), S_IRWXU) == 0;

    const bool is_made = item.kind == Kind::link
                             ? symlinkat(item.detail.c_str(), folder.get(), temporary_.c_str()) == 0
                             : write_file(change, folder);
    const auto put = [&] {
      return renameat(folder.get(), temporary_.c_str(), folder.get(), name.c_str()) == 0;
    };
    if (is_made && (put() || (errno == EISDIR && remove(AT_REMOVEDIR) && put()))) return true;
    const int cause = errno;
    unlinkat(folder.get(), temporary_.c_str(), 0);
    errno = cause;
    return false;
  }

 private:
  bool write_file(const Change& change, const Descriptor& folder) {
    const Item& item = change.item;
    if (!reader_ || reader_->heading().id != change.entry.id) reader_.emplace(change.entry);
    const Descriptor file(
        openat(folder.get(), temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kPrivateFile));
    // A file that replaces another keeps the present time, so that builds notice it.
    const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {item.modified, change.replaces ? UTIME_OMIT : 0}}};
    return file && reader_->copy_bytes(item, file) && fchmod(file.get(), item.mode) == 0 &&
           futimens(file.get(), times.data()) == 0;
  }

  std::string temporary_;
  std::optional<EntryReader> reader_;
};

void save_replaced(const std::vector<Change>& changes, EntryWriter& entry) {
  const SystemHost host;
  for (const Change& change : changes) {
    if (!change.obstacle.empty() || change.item.is_ref()) continue;
    if (!change.replaces) {
      entry.add({Kind::absent, change.item.path});
    } else if (!entry.add_path(change.item.path)) {
      throw_system_error("save", change.item.path);
    }
  }
}

void restore_by_git(std::vector<Change>& changes) {
  std::map<std::string, std::vector<std::string>> committed;
  for (Change& change : changes) {
    const Item& item = change.item;
    if (!change.obstacle.empty()) continue;
    if (item.kind == Kind::committed) committed[item.detail].push_back(item.path);
    if (item.kind == Kind::branch)
      change.obstacle = git::restore_branch(item.path, item.name(), item.commit());
    if (item.kind == Kind::stash) change.obstacle = git::restore_stash(item.path, item.name(), item.commit());
  }
  for (const auto& [root, files] : committed) git::restore_files(root, files);
  const SystemHost host;
  for (Change& change : changes) {
    if (change.item.kind == Kind::committed && host.kind(change.item.path) == FileKind::missing)
      change.obstacle = "it was left to git, whose index no longer has it; look in `git log`";
  }
}

}  // namespace

std::vector<Change> plan(const std::vector<Entry>& entries, const std::vector<std::string>& paths,
                         const EndOfCall& end_of) {
  const SystemHost host;
  std::vector<Change> changes;
  // For each path, the end of the last call that touched it.
  std::map<std::string, FileTime> ends;
  for (const Entry& entry : entries) {
    const EntryReader reader(entry);
    const FileTime end = end_of(reader.heading());
    for (const Item& item : reader.items())
      ends[item.is_ref() ? item.path + '\0' + item.detail : item.path] = end;
  }
  for (const Entry& entry : entries) {
    const EntryReader reader(entry);
    for (Item& item : reader.items()) {
      const auto holds = [&](const std::string& path) { return is_within(item.path, path); };
      const auto first = ends.extract(item.is_ref() ? item.path + '\0' + item.detail : item.path);
      if (first.empty() || (!paths.empty() && std::ranges::none_of(paths, holds))) continue;
      if (auto change = compare({std::move(item), entry}, reader, first.mapped(), host))
        changes.push_back(std::move(*change));
    }
  }
  // A folder comes before what it holds.
  std::ranges::stable_sort(changes, {},
                           [](const Change& change) { return std::string_view(change.item.path); });
  std::set<std::string_view> folders;
  for (Change& change : changes) {
    const std::string& path = change.item.path;
    std::string_view link = parent_path(path);
    if (change.item.kind == Kind::folder) folders.insert(path);
    if (change.item.is_ref() || !lies_behind_link(path, host)) continue;
    while (lies_behind_link(std::string(link), host)) link = parent_path(link);
    if (!folders.contains(link)) change.obstacle = std::string(link) + " is a link now";
  }
  return changes;
}

void restore(std::vector<Change>& changes, const Settings& settings, const Heading& heading) {
  // With no bounds, lest it sweep away what is being restored. The next call applies them.
  EntryWriter replaced({settings.folder, true, UINT32_MAX, UINT64_MAX - 1}, heading);
  save_replaced(changes, replaced);
  replaced.commit();

  Restorer restorer(heading.id);
  const auto put_back = [&](Change& change) {
    if (change.obstacle.empty() && !restorer.put_back(change)) change.obstacle = std::strerror(errno);
  };
  // What goes comes first, and from the inside out.
  for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
    if (change->item.kind == Kind::absent) put_back(*change);
  }
  for (Change& change : changes) {
    if (!change.item.is_ref() && change.item.kind != Kind::absent && change.item.kind != Kind::committed)
      put_back(change);
  }
  restore_by_git(changes);
  for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
    if (change->item.kind != Kind::folder || !change->obstacle.empty()) continue;
    const std::string name(base_name(change->item.path));
    const Descriptor folder(
        openat(open_folder_of(change->item.path).get(), name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
    if (!folder || fchmod(folder.get(), change->item.mode) != 0) change->obstacle = std::strerror(errno);
  }
}

}  // namespace seatbelt::undo
