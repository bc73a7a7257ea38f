// What judging one call needs to know of the machine. Each fact is looked up once, when first needed.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/file_tree.hpp"
#include "policy/judge/judge.hpp"
#include "policy/rules/target.hpp"

namespace seatbelt {

class Facts {
 public:
  Facts(const Policy& policy, const Query& query);

  const Policy& policy() const { return policy_; }
  const Query& query() const { return query_; }
  const std::string& home() const { return home_; }
  Listings& listings() { return query_.listings != nullptr ? *query_.listings : listings_; }
  FileKind kind(const std::string& path) const { return host_.kind(path); }

  const std::string& real_path(std::string_view path);
  /// The path, and what it is also called if the home, the project or a policy's folder lies behind
  /// a link. `typed` is the path that led to it through links, or itself; empty if there were none.
  std::vector<std::string> spellings(const std::string& path, std::string_view typed);
  /// Where a part's relative paths start. Outside a project, only a restriction gets the agent's folder.
  std::string_view folder_of(const Policy::Part& part, Strictness strictness) const;
  /// A path target as an absolute glob, with `folder` for its policy's; empty if it has no place.
  std::string absolute_glob(const Target& target, std::string_view folder) const;

  /// The paths of `project` or of a `seatbelt-` set.
  const std::vector<std::string>& roots(ComputedSet set);
  /// Whether something fits the path target in the folder or a parent, up to the repository's root.
  bool exists_around(const Target& target, const std::string& folder);

 private:
  bool exists(const std::string& glob, bool folders_only);

  const Policy& policy_;
  const Query& query_;
  const Host& host_;
  std::string home_;
  Listings listings_;
  std::map<std::string, std::string, std::less<>> real_paths_;

  std::array<std::optional<std::vector<std::string>>, syntax::kComputedSets.terms.size()> roots_;
};

// The path targets that name a symbolic link, or a path behind one. A restriction on such a target
// also covers the place that the link leads to.

/// For each such target, its absolute glob with the links before the first wildcard resolved.
using LinkedTargets = std::map<const Target*, std::string>;

/// Looks at the disk for each target, and so leaves out the many that are shipped.
LinkedTargets find_linked_targets(const Facts& facts);

}  // namespace seatbelt
