#include "machine/overlay.hpp"

#include <climits>

#include "text/path.hpp"

namespace seatbelt {
namespace {

/// Longer paths cannot exist, and would make the walks up their folders quadratic.
bool has_folders(std::string_view path) { return path.size() > 1 && path.size() < PATH_MAX; }

}  // namespace

const Overlay::File* Overlay::find(std::string_view path) const {
  const auto found = files_.find(path);
  return found == files_.end() ? nullptr : &found->second;
}

Overlay::File& Overlay::at(const std::string& path, const File& fresh) {
  for (auto folder = parent_path(path); has_folders(folder); folder = parent_path(folder)) {
    if (!files_.try_emplace(std::string(folder), File{FileKind::folder}).second) break;
  }
  return files_.try_emplace(path, fresh).first->second;
}

Flow Overlay::data_at(std::string_view path, bool above, bool below, FlowGraph& flows) const {
  Flow data = Flow::none;
  for (auto at = path; has_folders(at) && (above || at == path); at = parent_path(at)) {
    if (const File* file = find(at)) data = flows.merge(data, file->contents.flow);
  }
  if (!below) return data;
  const std::string prefix = join_path(path, "");
  for (auto at = files_.lower_bound(prefix); at != files_.end() && at->first.starts_with(prefix); ++at) {
    data = flows.merge(data, at->second.contents.flow);
  }
  return data;
}

std::optional<std::string> Overlay::original_of(std::string_view path) const {
  for (auto at = path; has_folders(at); at = parent_path(at)) {
    const File* file = find(at);
    if (file == nullptr) continue;
    if (!file->copy_of.empty()) return std::string(file->copy_of).append(path.substr(at.size()));
    if (file->kind != FileKind::folder || file->contents.flow != Flow::none) break;
  }
  return std::nullopt;
}

std::vector<FolderEntry> Overlay::children(const std::string& folder) const {
  std::vector<FolderEntry> entries;
  const std::string prefix = join_path(folder, "");
  for (auto at = files_.lower_bound(prefix); at != files_.end() && at->first.starts_with(prefix); ++at) {
    std::string name = at->first.substr(prefix.size());
    if (name.find_first_of({'/', kHole}) == name.npos) entries.push_back({std::move(name), at->second.kind});
  }
  return entries;
}

}  // namespace seatbelt
