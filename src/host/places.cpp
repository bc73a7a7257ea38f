#include "host/places.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "base/path.hpp"

namespace seatbelt {
namespace {

constexpr std::string_view kUsualConfig = ".config/seatbelt";
constexpr std::string_view kUsualState = ".local/state/seatbelt";

/// Nothing if the variable names the usual folder, or is relative, which the XDG specification calls invalid.
std::optional<std::string> moved_folder(std::string_view variable, std::string_view usual, const Host& host) {
  const auto base = host.variable(variable);
  if (!base || !base->starts_with('/')) return std::nullopt;
  std::string folder = normalise_path(join_path(*base, "seatbelt"));
  if (folder == join_path(host.home(), usual)) return std::nullopt;
  return folder;
}

bool lies_in_project(const std::string& path, const Host& host) {
  const std::string home = resolve_links(host.home(), host);
  const std::string real = resolve_links(path, host);
  for (std::string_view folder = real; !is_within(home, folder); folder = parent_path(folder)) {
    for (const std::string_view sign : {".git", ".claude"}) {
      if (host.kind(join_path(folder, sign)) != FileKind::missing) return true;
    }
  }
  return false;
}

}  // namespace

std::string config_folder(const Host& host) {
  return moved_folder("XDG_CONFIG_HOME", kUsualConfig, host).value_or(join_path(host.home(), kUsualConfig));
}

std::string state_folder(const Host& host) {
  const auto moved = moved_folder("XDG_STATE_HOME", kUsualState, host);
  return moved && !lies_in_project(*moved, host) ? *moved : join_path(host.home(), kUsualState);
}

std::string undo_folder(const Host& host) { return state_folder(host) + "/undo"; }

std::string_view administrator_folder_of(std::string_view path) {
  while (path.size() > 1 && !path.ends_with(kAdministratorFolder)) path = parent_path(path);
  return path.size() > 1 ? path : "";
}

std::vector<std::string> administrator_policies(std::string_view folder, const Host& host) {
  std::vector<std::string> paths;
  if (host.kind(std::string(folder)) == FileKind::missing) return paths;
  const std::string more = join_path(folder, "policy.d");
  for (const FolderEntry& entry : host.list(more, SIZE_MAX)) {
    if (entry.name.ends_with(kProjectPolicyName) && !entry.name.starts_with('.'))
      paths.push_back(join_path(more, entry.name));
  }
  std::ranges::sort(paths);
  // A folder that this user cannot list must not pass for an empty one, so it stands as a broken policy.
  if (paths.empty() && host.read(more, 0).problem == FileText::Problem::unreadable) paths.push_back(more);
  const std::string main = join_path(folder, base_name(kAdministratorPolicy));
  if (host.kind(main) != FileKind::missing) paths.insert(paths.begin(), main);
  return paths;
}

std::string shared_folder(std::string_view policy, const Host& host) {
  const std::string_view folder = administrator_folder_of(policy);
  return join_path(folder.empty() ? state_folder(host) : folder, "shared");
}

bool is_shared_copy(std::string_view path) {
  constexpr std::size_t kDigits = 64;
  return parent_path(parent_path(path)).ends_with("/seatbelt/shared") &&
         base_name(parent_path(path)).size() == kDigits;
}

std::vector<UserPolicy> user_policies(const Host& host) {
  constexpr std::string_view kName = "policy.seatbelt";
  std::vector<UserPolicy> policies{{join_path(join_path(host.home(), kUsualConfig), kName)}};
  if (const auto moved = moved_folder("XDG_CONFIG_HOME", kUsualConfig, host)) {
    const std::string path = join_path(*moved, kName);
    if (resolve_links(path, host) != resolve_links(policies.front().path, host)) {
      policies.push_back({path, lies_in_project(path, host)});
    }
  }
  return policies;
}

}  // namespace seatbelt
