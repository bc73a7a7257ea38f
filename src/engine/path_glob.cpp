#include "engine/path_glob.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "text/glob.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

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
  std::string path;
  for (std::size_t at = 0; at < glob.size(); ++at) {
    if (glob[at] == '\\' && at + 1 < glob.size()) ++at;
    path += glob[at];
  }
  return path.empty() ? "/" : path;
}

}  // namespace seatbelt
