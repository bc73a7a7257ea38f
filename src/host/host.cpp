#include "host/host.hpp"

#include <algorithm>
#include <climits>

#include "base/glob.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"

namespace seatbelt {

FileTime time_now() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
}

std::string resolve_links(std::string_view path, bool follow_last, const LinkReader& link_at) {
  constexpr int kMaxLinks = 40;  // as in Linux
  std::string resolved = "/";
  resolved.reserve(path.size());
  std::string rest(path);
  int links = 0;
  for (std::size_t at = 0; at < rest.size();) {
    const std::size_t end = std::min(rest.find('/', at), rest.size());
    const auto segment = std::string_view(rest).substr(at, end - at);
    if (contains(segment, kHole) || resolved.size() > PATH_MAX) {
      return normalise_path(resolved.append("/").append(rest, at));
    }
    at = end + 1;
    if (segment == "..") resolved.resize(parent_path(resolved).size());
    if (segment.empty() || segment == "." || segment == "..") continue;

    const std::size_t folder_end = resolved.size();
    if (folder_end > 1) resolved += '/';
    resolved += segment;
    const bool follow = (follow_last || end < rest.size()) && links < kMaxLinks;
    if (const auto target = follow ? link_at(resolved) : std::nullopt) {
      ++links;
      resolved.resize(target->starts_with('/') ? 1 : folder_end);
      rest = *target + rest.substr(end);
      at = 0;
    }
  }
  return resolved;
}

std::string resolve_links(std::string_view path, const Host& host) {
  return resolve_links(path, true, [&](const std::string& candidate) { return host.link_target(candidate); });
}

std::vector<std::string> paths_matching(std::string_view glob, const Host& host) {
  std::vector<std::string> paths{"/"};
  for (const std::string_view segment : split_words(glob, "/")) {
    std::vector<std::string> deeper;
    for (const std::string& folder : paths) {
      if (!is_glob(segment)) deeper.push_back(join_path(folder, segment));
      for (const FolderEntry& entry :
           is_glob(segment) ? host.list(folder, kMaxTreeEntries) : std::vector<FolderEntry>()) {
        if (!entry.name.starts_with('.') && glob_match(segment, entry.name))
          deeper.push_back(join_path(folder, entry.name));
      }
      if (deeper.size() > kMaxExpansion)
        throw LimitExceeded("A glob stands for more than " + std::to_string(kMaxExpansion) +
                            " files of settings.");
    }
    paths = std::move(deeper);
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace seatbelt
