#include "guard/history.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "text/path.hpp"

namespace seatbelt {

bool PathSet::add(std::string_view path) { return !covers(path) && paths_.emplace(path).second; }

bool PathSet::covers(std::string_view path) const {
  while (!paths_.empty() && !paths_.contains(path)) {
    const std::string_view parent = parent_path(path);
    if (parent == path) return false;
    path = parent;
  }
  return !paths_.empty();
}

bool PathSet::touches(std::string_view path) const {
  const std::string inside = join_path(path, "");
  const auto below = paths_.lower_bound(inside);
  return covers(path) || (below != paths_.end() && below->starts_with(inside));
}

void PathSet::coarsen(std::size_t count) {
  while (paths_.size() > count) {
    std::map<std::string, std::vector<std::string>> by_folder;
    for (const std::string& path : paths_) by_folder[std::string(parent_path(path))].push_back(path);
    std::vector<std::pair<std::string, std::vector<std::string>>> groups(by_folder.begin(), by_folder.end());
    std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.second.size(); });
    for (const auto& [folder, members] : groups) {
      if (paths_.size() <= count) break;
      for (const std::string& path : members) paths_.erase(path);
      add(folder);
    }
  }
}

void MemoryHistory::add(const Traces& traces) {
  happened_.insert(traces.happened.begin(), traces.happened.end());
  for (const Traces::Mark& mark : traces.marks) marks_[mark.from].add(mark.path);
  for (const std::string& path : traces.made) made_.add(path);
}

bool MemoryHistory::holds(std::string_view path, Label from) const {
  const auto marked = marks_.find(from);
  return marked != marks_.end() && marked->second.touches(path);
}

}  // namespace seatbelt
