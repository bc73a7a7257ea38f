#include "engine/leads.hpp"

#include <algorithm>
#include <utility>

#include "engine/path_glob.hpp"
#include "text/glob.hpp"
#include "text/path.hpp"

namespace seatbelt {
namespace {

/// The part of `path` below `folder`; empty unless it lies there.
std::string part_below(std::string_view path, std::string_view folder) {
  if (path == folder || !is_within(path, folder)) return {};
  return std::string(folder == "/" ? path : path.substr(folder.size()));
}

void add_path(std::string_view path, std::string_view folder, Leads& leads) {
  if (std::string below = part_below(path, folder); !below.empty()) leads.paths.insert(std::move(below));
}

void add_glob(std::string_view glob, const Subject& inside, Leads& leads) {
  for (const std::string& folder : inside.spellings) {
    if (!may_match_below(glob, folder)) continue;
    if (is_glob(glob)) {
      leads.walks[part_below(literal_start(glob), folder)].add(base_name(glob));
    } else {
      add_path(literal_start(glob), folder, leads);
    }
  }
}

void add_computed(ComputedSet set, const Subject& inside, Facts& facts, Leads& leads) {
  if (set == ComputedSet::none || set == ComputedSet::new_paths) return;
  if (set == ComputedSet::unsaved) {
    for (const std::string& path : facts.unsaved_below(inside.on_disk)) add_path(path, inside.on_disk, leads);
    return;
  }
  for (const std::string& root : facts.roots(set)) {
    for (const std::string& folder : inside.spellings) add_path(root, folder, leads);
  }
}

void add_list_leads(const TargetList& list, const Subject& inside, const Reading& reading, bool seeks_members,
                    Membership& membership, Leads& leads) {
  for (const Target& target : list.targets) {
    if (target.kind == Target::Kind::path && seeks_members) {
      membership.for_each_glob(target, inside, reading,
                               [&](std::string_view glob) { add_glob(glob, inside, leads); });
    }
    if (target.kind != Target::Kind::set) continue;
    if (seeks_members) add_computed(target.computed, inside, membership.facts(), leads);
    membership.for_each_definition(target, reading, [&](const Targets& targets, const Reading& inner) {
      add_leads(targets, inside, inner, seeks_members, membership, leads);
    });
  }
}

}  // namespace

void NameFilter::add(std::string_view glob) {
  const Key key = name_glob_key(glob);
  if (key == kAlways) {
    keyless_.emplace_back(glob);
  } else {
    keys_.insert(std::lower_bound(keys_.begin(), keys_.end(), key), key);
  }
}

bool NameFilter::admits(std::string_view name) const {
  scratch_.clear();
  add_name_keys(name, scratch_);
  return std::ranges::any_of(scratch_, [&](Key key) { return std::ranges::binary_search(keys_, key); }) ||
         std::ranges::any_of(keyless_, [&](const std::string& glob) { return glob_match(glob, name); });
}

bool Leads::may_name(const std::string& path) const {
  const auto admits = [&](const auto& walk) { return walk.second.admits(base_name(path)); };
  return paths.contains(path) || std::ranges::any_of(walks, admits);
}

bool covers_all(const TargetList& list, const Subject& inside, const Reading& reading,
                Membership& membership) {
  return std::any_of(list.targets.begin(), list.targets.end(), [&](const Target& target) {
    const TargetList alone{{&target, 1}};
    if (membership.contains(alone, inside, reading) != Truth::yes) return false;
    Leads gaps;
    add_list_leads(alone, inside, reading, false, membership, gaps);
    return gaps.empty();
  });
}

void add_leads(const Targets& targets, const Subject& inside, const Reading& reading, bool seeks_members,
               Membership& membership, Leads& leads) {
  if (covers_all(targets.excepted, inside, reading.of_exceptions(), membership)) return;
  add_list_leads(targets.included, inside, reading, seeks_members, membership, leads);
  // An exception can only take away what is included, there or at a lead.
  if (seeks_members && leads.empty() && membership.contains(targets.included, inside, reading) == Truth::no)
    return;
  add_list_leads(targets.excepted, inside, reading.of_exceptions(), !seeks_members, membership, leads);
}

}  // namespace seatbelt
