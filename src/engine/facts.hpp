// What judging one call needs to know of the machine. Each fact is looked up once, when first needed.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/judge.hpp"
#include "engine/target.hpp"
#include "host/tree.hpp"

namespace seatbelt {

class Facts {
 public:
  Facts(const Policy& policy, const Situation& situation);

  const Policy& policy() const { return policy_; }
  const Situation& situation() const { return situation_; }
  const std::string& home() const { return home_; }
  Listings& listings() { return listings_; }
  FileKind kind(const std::string& path) const { return host_.kind(path); }

  /// The path, and what it is also called if the home, the project or a policy's folder lies behind
  /// a link. `typed` is the path that led to it through links, or itself; empty if there were none.
  std::vector<std::string> spellings(const std::string& path, std::string_view typed);
  /// Where a part's relative paths start. Outside a project, only a restriction gets the agent's folder.
  std::string_view folder_of(const Policy::Part& part, Strictness strictness) const;
  /// A path target as an absolute glob, with `folder` for its policy's; empty if it has no place.
  std::string absolute_glob(const Target& target, std::string_view folder) const;

  /// The paths of `project` or of a `seatbelt-` set.
  const std::vector<std::string>& roots(ComputedSet set);
  /// A folder with too many tracked files to check counts as unsaved, unless `selection` picks from it
  /// only names that git ignores.
  bool is_unsaved(const std::string& path, const Selection* selection);
  /// Whether that has happened to this folder.
  bool went_unchecked(const std::string& folder) const { return unchecked_.contains(folder); }
  /// Where below the folder to look for unsaved work.
  std::vector<std::string> unsaved_below(const std::string& folder);
  /// Whether something fits the path target in the folder or a parent, up to the repository's root.
  bool exists_around(const Target& target, const std::string& folder);

 private:
  using Uncommitted = std::optional<std::vector<std::string>>;
  const std::string& real_path(std::string_view path);
  const Uncommitted& uncommitted(const std::string& path);
  bool is_unchecked(const std::string& path);
  bool picks_only_ignored(const Selection& selection) const;
  bool exists(const std::string& glob, bool folders_only);

  const Policy& policy_;
  const Situation& situation_;
  const Host& host_;
  std::string home_;
  Listings listings_;
  std::map<std::string, std::string, std::less<>> real_paths_;
  std::map<std::string, Uncommitted, std::less<>> uncommitted_;
  std::set<std::string> unchecked_;
  std::array<std::optional<std::vector<std::string>>, syntax::kPredefinedSets.size()> roots_;
};

}  // namespace seatbelt
