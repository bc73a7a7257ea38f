#include "base/path.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/glob.hpp"
#include "base/strings.hpp"

namespace seatbelt {
namespace {

std::string_view without_trailing_slashes(std::string_view path) {
  while (path.size() > 1 && path.back() == '/') path.remove_suffix(1);
  return path;
}

constexpr std::string_view kAnyFolders = "**";

std::string_view without_root(std::string_view path) { return path.substr(path.starts_with('/') ? 1 : 0); }

std::string_view take_segment(std::string_view& path) {
  const std::string_view segment = path.substr(0, path.find('/'));
  path.remove_prefix(std::min(segment.size() + 1, path.size()));
  return segment;
}

bool segments_match(std::string_view glob, std::string_view path, Extent extent, Truth needed) {
  // As in glob_match, only the latest `**` ever needs to take more.
  std::optional<std::pair<std::string_view, std::string_view>> retry;
  for (glob = without_root(glob), path = without_root(path); !path.empty();) {
    if (glob.empty() && extent == Extent::with_contents) return true;
    const std::string_view wanted = take_segment(glob);
    if (wanted == kAnyFolders) {
      retry = {glob, path};
    } else if (wanted.empty() || glob_truth(wanted, take_segment(path)) < needed) {
      if (!retry) return false;
      take_segment(retry->second);
      glob = retry->first;
      path = retry->second;
    }
  }
  return glob.empty();
}

}  // namespace

std::string join_path(std::string_view folder, std::string_view path) {
  if (folder.empty() || path.starts_with('/') || path.starts_with(kHole)) return std::string(path);
  std::string joined(folder.size() + (folder.ends_with('/') ? 0 : 1) + path.size(), '/');
  folder.copy(joined.data(), folder.size());
  path.copy(joined.data() + joined.size() - path.size(), path.size());
  return joined;
}

std::string expand_home(std::string_view path, std::string_view home) {
  return path == "~" || path.starts_with("~/") ? std::string(home).append(path.substr(1)) : std::string(path);
}

std::string normalise_path(std::string_view path) {
  const std::size_t root = path.starts_with('/') ? 1 : 0;
  std::string normal(root, '/');
  normal.reserve(path.size());
  while (!path.empty()) {
    const auto segment = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(segment.size() + 1, path.size()));
    if (segment.empty() || segment == "." || (segment == ".." && normal == "/")) continue;
    if (segment == ".." && !normal.empty()) {
      const std::size_t start = normal.rfind('/') + 1;
      const auto last = std::string_view(normal).substr(start);
      if (last != ".." && !contains(last, kHole)) {
        normal.resize(start > root ? start - 1 : root);
        continue;
      }
    }
    if (normal.size() > root) normal += '/';
    normal += segment;
  }
  return normal.empty() ? "." : normal;
}

std::string_view parent_path(std::string_view path) {
  path = without_trailing_slashes(path);
  const auto slash = path.rfind('/');
  return slash == path.npos ? "." : without_trailing_slashes(path.substr(0, slash + 1));
}

std::string_view base_name(std::string_view path) {
  path = without_trailing_slashes(path);
  return path == "/" ? path : path.substr(path.rfind('/') + 1);
}

std::string any_below(std::string_view folder) { return join_path(folder, "") + kHole; }

bool is_within(std::string_view path, std::string_view folder) {
  if (folder.empty() || path.size() < folder.size()) return false;
  // Most paths fail the cheaper first test.
  return (path.size() == folder.size() || path[folder.size()] == '/' || folder == "/") &&
         path.starts_with(folder);
}

bool path_matches(std::string_view glob, std::string_view path, Extent extent) {
  const bool anywhere = glob.starts_with("/**/");
  if (!anywhere && !path.starts_with('/') && glob != "/") return false;
  // A hole may hold slashes, which would lead below the path.
  if (extent == Extent::itself && path.find(kHole, anywhere ? path.rfind('/') + 1 : 0) != path.npos)
    return false;
  return segments_match(glob, path, extent, Truth::yes);
}

bool path_may_match(std::string_view glob, std::string_view path, bool holes_hide_folders) {
  if (glob.starts_with("/**/")) {
    return holes_hide_folders || segments_match(glob, path, Extent::with_contents, Truth::maybe);
  }
  std::string_view known = without_root(path.substr(0, path.find(kHole) + 1));
  for (glob = without_root(glob); !glob.empty() && !known.empty();) {
    const std::string_view wanted = take_segment(glob);
    if (wanted == kAnyFolders) return true;
    if (glob_truth(wanted, take_segment(known)) == Truth::no) return false;
  }
  return true;
}

bool may_match_below(std::string_view glob, std::string_view folder) {
  for (glob = without_root(glob), folder = without_root(folder); !glob.empty() && !folder.empty();) {
    const std::string_view wanted = take_segment(glob);
    if (wanted == kAnyFolders) return true;
    if (!glob_match(wanted, take_segment(folder))) return false;
  }
  return !glob.empty();
}

std::string_view from_first_wildcard(std::string_view glob) {
  while (!glob.empty()) {
    const std::size_t end = std::min(glob.find('/', 1), glob.size());
    if (is_glob(glob.substr(0, end))) break;
    glob.remove_prefix(end);
  }
  return glob;
}

std::string literal_start(std::string_view glob) {
  glob.remove_suffix(from_first_wildcard(glob).size());
  return glob.empty() ? "/" : glob_unescape(glob);
}

bool is_within_any(std::string_view path, const Names& folders, std::string_view floor) {
  while (!folders.empty() && path != floor) {
    if (folders.contains(path)) return true;
    const std::string_view parent = parent_path(path);
    if (parent == path) break;
    path = parent;
  }
  return false;
}

}  // namespace seatbelt
