#include "engine/facts.hpp"

#include <algorithm>

#include "engine/path_glob.hpp"
#include "host/links.hpp"
#include "host/places.hpp"
#include "host/repository.hpp"
#include "text/glob.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {

Facts::Facts(const Policy& policy, const Situation& situation)
    : policy_(policy), situation_(situation), host_(situation.host), home_(host_.home()), listings_(host_) {}

const std::string& Facts::real_path(std::string_view path) {
  const auto known = real_paths_.find(path);
  return known != real_paths_.end() ? known->second
                                    : real_paths_.emplace(path, resolve_links(path, host_)).first->second;
}

std::vector<std::string> Facts::spellings(const std::string& path, std::string_view typed) {
  std::vector<std::string> found{path};
  const auto respell = [&](std::string_view from, std::string_view to) {
    if (from == to || from == "/" || to == "/" || !is_within(path, from)) return;
    std::string other = std::string(to).append(path, from.size());
    if (std::ranges::find(found, other) == found.end()) found.push_back(std::move(other));
  };
  const auto try_anchor = [&](std::string_view anchor) {
    if (!anchor.starts_with('/') || contains(anchor, kHole)) return;
    if (!is_within(path, anchor)) {
      respell(real_path(anchor), anchor);
    } else if (!typed.empty()) {
      respell(anchor, real_path(anchor));
    }
  };
  try_anchor(home_);
  try_anchor(situation_.project);
  for (const Policy::Part& part : policy_.parts) {
    if (part.layer == Layer::project) try_anchor(part.folder);
  }
  // Only the administrator makes links in the root folder, such as /tmp on macOS.
  try_anchor(typed.substr(0, typed.find('/', 1)));
  return found;
}

std::string_view Facts::folder_of(const Policy::Part& part, Strictness strictness) const {
  const std::string& folder = part.folder.empty() ? situation_.project : part.folder;
  return folder.empty() && strictness == Strictness::generous ? situation_.call.workspace : folder;
}

std::string Facts::absolute_glob(const Target& target, std::string_view folder) const {
  const std::string_view glob = target.text;
  if (target.anchor == Target::Anchor::root) return std::string(glob);
  if (target.anchor == Target::Anchor::home) folder = home_;
  if (folder.empty()) return {};
  const std::string joined = join_path(glob_escape(folder), glob);
  return glob == "." || glob.starts_with("..") ? normalise_path(joined) : joined;
}

const std::vector<std::string>& Facts::roots(ComputedSet set) {
  auto& known = roots_[static_cast<std::size_t>(set)];
  if (known) return *known;
  std::vector<std::string>& paths = known.emplace();
  if (set == ComputedSet::project && !situation_.project.empty()) {
    paths = other_worktrees(situation_.project, host_);
    std::erase_if(paths, [&](const std::string& path) { return is_within(home_, path); });
    paths.push_back(situation_.project);
  } else if (set == ComputedSet::binary) {
    paths = {host_.own_program()};
  } else if (set == ComputedSet::state) {
    paths = {state_folder(host_)};
  } else if (set == ComputedSet::config) {
    paths = {std::string(parent_path(kAdministratorPolicy))};
    for (const UserPolicy& policy : user_policies(host_)) paths.emplace_back(parent_path(policy.path));
  }
  return paths;
}

const Facts::Uncommitted& Facts::uncommitted(const std::string& path) {
  for (std::string_view folder = path; folder.size() > 1; folder = parent_path(folder)) {
    const auto known = uncommitted_.find(folder);
    if (known != uncommitted_.end() && (known->second || folder == path)) return known->second;
  }
  // Git answers sooner for one path, but a call that names many must not start it for each.
  constexpr std::size_t kMostSingleQuestions = 2, kMostInLargeRepository = 32;
  std::string asked = path;
  if (const auto root =
          uncommitted_.size() >= kMostSingleQuestions ? repository_root(path, host_) : std::nullopt) {
    if (uncommitted_.size() >= kMostInLargeRepository || !host_.tracks_too_many(*root)) asked = *root;
  }
  const auto [known, is_new] = uncommitted_.try_emplace(asked);
  if (is_new) known->second = host_.uncommitted(asked);
  if (is_new && known->second) std::sort(known->second->begin(), known->second->end());
  return known->second;
}

bool Facts::is_unchecked(const std::string& path) {
  return kind(path) == FileKind::folder && host_.tracks_too_many(path);
}

bool Facts::picks_only_ignored(const Selection& selection) const {
  const auto is_ignored = [&](const std::string& glob) {
    // To git the glob is a name, which `*.pyc` in an ignore file matches. It may be that of a folder.
    return !contains(glob, '{') && host_.is_ignored(join_path(selection.root, glob) + "/any");
  };
  return !selection.include.empty() && std::ranges::all_of(selection.include, is_ignored);
}

bool Facts::is_unsaved(const std::string& path, const Selection* selection) {
  if (kind(path) == FileKind::missing || situation_.history.made(path)) return false;
  if (is_unchecked(path)) {
    unchecked_.insert(path);
    return selection == nullptr || !picks_only_ignored(*selection);
  }
  const Uncommitted& files = uncommitted(path);
  if (files) return std::binary_search(files->begin(), files->end(), path);
  return !situation_.project.empty() && is_within(path, real_path(situation_.project));
}

std::vector<std::string> Facts::unsaved_below(const std::string& folder) {
  if (situation_.history.made(folder) || is_unchecked(folder)) return {};
  const Uncommitted& files = uncommitted(folder);
  if (!files) return {situation_.project};
  const std::string start = join_path(folder, "");
  const auto first = std::lower_bound(files->begin(), files->end(), start);
  return {first,
          std::find_if(first, files->end(), [&](const auto& file) { return !file.starts_with(start); })};
}

bool Facts::exists(const std::string& glob, bool folders_only) {
  Selection selection{.root = literal_start(glob)};
  if (!is_glob(glob)) {
    return folders_only ? kind(real_path(selection.root)) == FileKind::folder
                        : kind(selection.root) != FileKind::missing;
  }
  Tree tree(selection, false, listings_);
  bool found = false;
  tree.walk({}, [&](const std::string& folder, const FolderEntry& entry) {
    const std::string path = tree.absolute(folder + '/' + entry.name);
    found = (!folders_only || entry.kind == FileKind::folder) && path_matches(glob, path, Extent::itself);
    return found                         ? Tree::Step::stop
           : may_match_below(glob, path) ? Tree::Step::go_on
                                         : Tree::Step::skip_contents;
  });
  return found;
}

bool Facts::exists_around(const Target& target, const std::string& folder) {
  const bool anywhere = target.text.view().starts_with("/**/");
  if (target.anchor != Target::Anchor::policy_folder && !anywhere) {
    return exists(absolute_glob(target, {}), target.folders_only);
  }
  const bool in_project = is_within(folder, situation_.project);
  const std::string top = repository_root(folder, host_).value_or(in_project ? situation_.project : folder);
  if (anywhere) return exists(glob_escape(top).append(target.text), target.folders_only);
  for (std::string_view at = folder;; at = parent_path(at)) {
    if (exists(absolute_glob(target, at), target.folders_only)) return true;
    if (at.size() <= top.size()) return false;
  }
}

}  // namespace seatbelt
