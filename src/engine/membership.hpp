// Whether one command, path, host or name is among some targets.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/condition.hpp"
#include "engine/facts.hpp"
#include "engine/linked_targets.hpp"
#include "engine/subject.hpp"
#include "text/path.hpp"
#include "text/truth.hpp"

namespace seatbelt {

/// How targets are read.
struct Reading {
  /// The part of the policy in which they stand.
  const Policy::Part* part = nullptr;
  Stance stance;
  /// A target that may match counts as one that does not. Exceptions keep their doubt.
  bool needs_evidence = false;
  /// They are the members of a set named after `itself`.
  bool itself = false;

  /// For the targets of a rule or a condition. The administrator's count as protected.
  static Reading in(const Policy::Part& part, Stance stance, bool needs_evidence = false) {
    stance.is_protected = stance.is_protected || part.layer == Layer::administrator;
    return {&part, stance, needs_evidence};
  }
  bool is_exact() const { return stance.strictness == Strictness::exact; }
  Reading of_exceptions() const { return {part, stance.opposite()}; }
};

class Membership {
 public:
  explicit Membership(Facts& facts) : facts_(facts) {}

  Facts& facts() { return facts_; }
  Truth contains(const Targets& targets, const Subject& subject, const Reading& reading);
  Truth contains(const TargetList& list, const Subject& subject, const Reading& reading);
  /// Whether a path can be among the part's targets without having their keys.
  bool names_links(const Policy::Part& part) { return !part.is_shipped() && !linked_targets().empty(); }

  /// Calls `visit` with a path target as an absolute glob, if it has a place, and then with the glob for
  /// where its links lead. For a `path_inside`, `a/*` is `a`.
  template <class Visit>
  void for_each_glob(const Target& target, const Subject& subject, const Reading& reading, Visit visit) {
    const auto offer = [&](std::string_view glob) {
      const bool takes_all_inside = subject.shape == Subject::Shape::path_inside && glob.ends_with("/*") &&
                                    !glob.ends_with("**/*") && !target.folders_only && !target.itself &&
                                    !reading.itself;
      if (!glob.empty()) visit(takes_all_inside ? parent_path(glob) : glob);
    };
    offer(facts_.absolute_glob(target, facts_.folder_of(*reading.part, reading.stance.strictness)));
    if (reading.is_exact() || subject.remote || !names_links(*reading.part)) return;
    if (const auto linked = linked_targets().find(&target); linked != linked_targets().end())
      offer(linked->second);
  }

  /// Calls `visit` with the targets and the reading of each `let` and `+=` of a set.
  template <class Visit>
  void for_each_definition(const Target& set, const Reading& reading, Visit visit) {
    // A pack can come after the policy whose `+=` makes two sets name each other.
    if (std::ranges::count(open_sets_, &set) > 0) return;
    open_sets_.push_back(&set);
    for (const Policy::Part& part : facts_.policy().parts_defining(set.text, *reading.part)) {
      if (reading.stance.is_protected && part.layer > Layer::builtin) continue;
      for (const NamedSet& definition : part.unit->sets_named(set.text)) {
        visit(definition.targets,
              Reading{&part, reading.stance, reading.needs_evidence, reading.itself || set.itself});
      }
    }
    open_sets_.pop_back();
  }

 private:
  Truth matches(const Target& target, const Subject& subject, const Reading& reading);
  Truth in_set(const Target& set, const Subject& subject, const Reading& reading);
  Truth in_computed_set(const Target& set, const Subject& subject, const Reading& reading);
  Truth in_path_target(const Target& target, const Subject& subject, const Reading& reading);
  Truth in_glob(std::string_view glob, const Target& target, const Subject& subject, const Reading& reading);
  const LinkedTargets& linked_targets();

  Facts& facts_;
  std::optional<LinkedTargets> linked_targets_;
  std::vector<const Target*> open_sets_;
};

}  // namespace seatbelt
