// Where to look below a folder. Paths there differ from one another only where a target singles some
// out, so a literal target costs one look at the disk, and only a glob needs a walk.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/membership.hpp"

namespace seatbelt {

/// The last segments of some globs.
class NameFilter {
 public:
  void add(std::string_view glob);
  /// May let other names through too.
  bool admits(std::string_view name) const;

 private:
  /// Sorted.
  Keys keys_;
  std::vector<std::string> keyless_;
  mutable Keys scratch_;
};

/// Paths are relative to the folder, as in Tree.
struct Leads {
  std::set<std::string> paths;
  /// By the folder at which to start.
  std::map<std::string, NameFilter> walks;

  bool empty() const { return paths.empty() && walks.empty(); }
  bool may_name(const std::string& path) const;
};

/// Adds the places below the folder that may be among the targets though their surroundings are not
/// or, unless `seeks_members`, the other way round. `inside` is the folder as a `path_inside`.
void add_leads(const Targets& targets, const Subject& inside, const Reading& reading, bool seeks_members,
               Membership& membership, Leads& leads);
/// Whether nothing below the folder escapes the list.
bool covers_all(const TargetList& list, const Subject& inside, const Reading& reading,
                Membership& membership);

}  // namespace seatbelt
