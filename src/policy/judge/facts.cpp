#include "policy/judge/facts.hpp"

#include <algorithm>

#include "base/glob.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/git.hpp"
#include "host/host.hpp"
#include "host/places.hpp"

namespace seatbelt {

Facts::Facts(const Policy& policy, const Query& query)
    : policy_(policy), query_(query), host_(query.host), home_(host_.home()), listings_(host_) {}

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
  try_anchor(query_.project);
  for (const Policy::Part& part : policy_.parts) {
    if (part.layer == Layer::project) try_anchor(part.folder);
  }
  // Only the administrator makes links in the root folder, such as /tmp on macOS.
  try_anchor(typed.substr(0, typed.find('/', 1)));
  // A folder of the project is one by whatever link it is reached.
  for (std::size_t end = 0; path == typed && end < path.size();) {
    end = std::min(path.find('/', end + 1), path.size());
    const std::string_view folder = typed.substr(0, end);
    const std::string& real = real_path(folder);
    const auto holds_it = [&](const std::string& root) { return is_within(real, root); };
    if (kind(real) != FileKind::folder) break;
    if (std::ranges::none_of(roots(ComputedSet::project), holds_it)) continue;
    respell(folder, real);
    break;
  }
  return found;
}

std::string_view Facts::folder_of(const Policy::Part& part, Strictness strictness) const {
  const std::string& folder = part.folder.empty() ? query_.project : part.folder;
  return folder.empty() && strictness == Strictness::generous ? query_.call.workspace : folder;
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
  if (set == ComputedSet::project && !query_.project.empty()) {
    paths = other_worktrees(query_.project, host_);
    for (const std::string& root : query_.call.roots) paths.push_back(resolve_links(root, host_));
    std::erase_if(paths, [&](const std::string& path) { return is_within(home_, path); });
    paths.push_back(query_.project);
    for (const auto& [tree, from] : query_.analysis.worktrees) {
      if (std::ranges::count(paths, from) > 0) paths.push_back(tree);
    }
  } else if (set == ComputedSet::project_history && !query_.project.empty()) {
    const std::string folder = common_git_folder(query_.project, host_);
    paths = {folder, folder + "/objects"};
  } else if (set == ComputedSet::binary) {
    paths = {host_.own_program()};
  } else if (set == ComputedSet::state) {
    paths = {state_folder(host_)};
  } else if (set == ComputedSet::undo) {
    paths = {undo_folder(host_)};
  } else if (set == ComputedSet::config) {
    paths = {std::string(kAdministratorFolder)};
    for (const UserPolicy& policy : user_policies(host_)) paths.emplace_back(parent_path(policy.path));
  }
  return paths;
}

bool Facts::exists(const std::string& glob, bool folders_only) {
  Selection selection{.root = literal_start(glob)};
  if (!is_glob(glob)) {
    return folders_only ? kind(real_path(selection.root)) == FileKind::folder
                        : kind(selection.root) != FileKind::missing;
  }
  FileTree tree(selection, false, listings());
  bool found = false;
  tree.walk({}, [&](const std::string& folder, const FolderEntry& entry) {
    const std::string path = tree.absolute(folder + '/' + entry.name);
    found = (!folders_only || entry.kind == FileKind::folder) && path_matches(glob, path, Extent::itself);
    return found                         ? FileTree::Step::stop
           : may_match_below(glob, path) ? FileTree::Step::go_on
                                         : FileTree::Step::skip_contents;
  });
  return found;
}

bool Facts::exists_around(const Target& target, const std::string& folder) {
  const bool anywhere = target.text.view().starts_with("/**/");
  if (target.anchor != Target::Anchor::policy_folder && !anywhere) {
    return exists(absolute_glob(target, {}), target.folders_only);
  }
  const bool in_project = is_within(folder, query_.project);
  const std::string top = repository_root(folder, host_).value_or(in_project ? query_.project : folder);
  if (anywhere) return exists(glob_escape(top).append(target.text), target.folders_only);
  for (std::string_view at = folder;; at = parent_path(at)) {
    if (exists(absolute_glob(target, at), target.folders_only)) return true;
    if (at.size() <= top.size()) return false;
  }
}

namespace {

/// Whether a link lies on the way from `anchor` down to `path`.
bool passes_link(const std::string& path, std::string_view anchor, const Host& host) {
  for (std::size_t end = is_within(path, anchor) ? anchor.size() : 0; end < path.size();) {
    end = std::min(path.find('/', end + 1), path.size());
    if (const FileKind kind = host.kind(path.substr(0, end)); kind != FileKind::folder)
      return kind == FileKind::link;
  }
  return false;
}

struct LinkFinder {
  const Facts& facts;
  std::string_view folder;
  LinkedTargets& found;

  void look_at(const Target& target) {
    if (target.kind != Target::Kind::path || target.text.view().starts_with("/**/")) return;
    const std::string glob = facts.absolute_glob(target, folder);
    const std::string start = literal_start(glob);
    const Host& host = facts.query().host;
    if (!passes_link(start, target.anchor == Target::Anchor::home ? facts.home() : folder, host)) return;
    const std::string real = glob_escape(resolve_links(start, host));
    found[&target] = normalise_path(real + std::string(from_first_wildcard(glob)));
  }

  void look_at(const Targets& targets) {
    for (const Target& target : targets.included.targets) look_at(target);
    for (const Target& target : targets.excepted.targets) look_at(target);
  }

  void look_at(const flat::List<Condition>& conditions) {
    for (const Condition& condition : conditions) {
      look_at(condition.targets);
      look_at(condition.operands);
    }
  }
};

}  // namespace

LinkedTargets find_linked_targets(const Facts& facts) {
  LinkedTargets found;
  // Lint and test judge calls for each rule, so looking at every rule each time would be quadratic.
  if (!facts.query().host.may_have_links()) return found;
  for (const Policy::Part& part : facts.policy().parts) {
    if (part.is_shipped()) continue;
    LinkFinder finder{facts, facts.folder_of(part, Strictness::generous), found};
    for (const NamedSet& set : part.unit->sets) finder.look_at(set.targets);
    for (const Rule& rule : part.unit->rules) {
      finder.look_at(rule.targets);
      finder.look_at(rule.conditions);
    }
  }
  return found;
}

}  // namespace seatbelt
