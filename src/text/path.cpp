#include "text/path.hpp"

#include <algorithm>

#include "text/glob.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

std::string_view without_trailing_slashes(std::string_view path) {
  while (path.size() > 1 && path.back() == '/') path.remove_suffix(1);
  return path;
}

}  // namespace

std::string join_path(std::string_view folder, std::string_view path) {
  if (folder.empty() || path.starts_with('/') || path.starts_with(kHole)) return std::string(path);
  return std::string(folder).append(folder.ends_with('/') ? "" : "/").append(path);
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

}  // namespace seatbelt
