#include "guard/history.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "text/path.hpp"

namespace seatbelt {

bool PathSet::covers(std::string_view path, std::string_view floor) const {
  while (!paths.empty() && path != floor) {
    if (paths.contains(path)) return true;
    const std::string_view parent = parent_path(path);
    if (parent == path) break;
    path = parent;
  }
  return false;
}

void PathSet::coarsen(std::size_t count) {
  while (paths.size() > count) {
    std::map<std::string, std::vector<std::string>> by_folder;
    for (const std::string& path : paths) by_folder[std::string(parent_path(path))].push_back(path);
    std::vector<std::pair<std::string, std::vector<std::string>>> groups(by_folder.begin(), by_folder.end());
    std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.second.size(); });
    Names folders;
    for (const auto& [folder, members] : groups) {
      if (paths.size() + folders.size() <= count) break;
      for (const std::string& path : members) paths.erase(path);
      folders.insert(folder);
    }
    paths.merge(folders);
  }
}

void Marks::add(const std::string& path, const Host& host) {
  constexpr std::size_t kMaxNames = 2000;
  if (has(path)) return;
  const std::vector<FolderEntry> entries = host.list(path, kMaxNames);
  if (entries.empty()) trees.paths.insert(path);
  for (const FolderEntry& entry : entries) spills[path].insert(entry.name);
}

bool Marks::holds(std::string_view path, const std::function<const PathSet&()>& made) const {
  const std::string inside = join_path(path, "");
  const auto below = trees.paths.lower_bound(inside);
  if (trees.covers(path) || (below != trees.paths.end() && below->starts_with(inside))) return true;
  return std::ranges::any_of(spills, [&](const auto& spill) {
    const auto& [folder, older_names] = spill;
    if (is_within(folder, path)) return true;
    if (!is_within(path, folder)) return false;
    const std::string_view rest = path.substr(join_path(folder, "").size());
    return !older_names.contains(rest.substr(0, rest.find('/'))) && !made().covers(path, folder);
  });
}

void MemoryHistory::add(const Traces& traces, const Host& host) {
  happened_.insert(traces.happened.begin(), traces.happened.end());
  for (const Traces::Mark& mark : traces.marks) marks_[mark.from].add(mark.path, host);
  made_.paths.insert(traces.made.begin(), traces.made.end());
}

bool MemoryHistory::holds(std::string_view path, Label from) const {
  const auto marked = marks_.find(from);
  return marked != marks_.end() && marked->second.holds(path, [&]() -> const PathSet& { return made_; });
}

}  // namespace seatbelt
