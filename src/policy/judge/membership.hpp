// Whether one command, path, host or name is among some targets.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/enums.hpp"
#include "base/path.hpp"
#include "policy/judge/facts.hpp"
#include "policy/judge/judge.hpp"
#include "policy/rules/index.hpp"
#include "policy/rules/unit.hpp"

namespace seatbelt {

/// What targets are matched against: one command, path, host or name, with its keys.
struct Subject {
  enum class Shape : std::uint8_t {
    command,
    /// Any command of the program. It is `maybe` among the targets that name the program.
    program,
    host,
    name,
    statement,
    whole_environment,
    path,
    /// Any path below the folder that no target singles out.
    path_inside,
    /// The files in the folder and its parents, for `exists`.
    files_around,
  };

  Shape shape = Shape::name;
  /// It is among the targets if one of its spellings is.
  std::vector<std::string> spellings;
  const Command* command = nullptr;
  std::uint16_t port = 0;
  /// Where a path is on this machine's disk; empty if it is remote or has a hole.
  std::string on_disk;
  bool remote = false;
  /// Where the disk cannot say, the path counts as a folder.
  bool may_be_folder = false;
  bool matches_unknown = false;
  /// A script on disk touches it.
  bool by_script = false;
  /// The one that touches it, if any.
  const Effect* effect = nullptr;
  bool has_hole = false;
  Keys keys;
};

/// Fills in `has_hole` and `keys`.
Subject prepared(Subject subject);
/// `unknown` matches these if they have a hole.
Subject name_subject(std::vector<std::string> spellings);
Subject command_subject(const Command& command);
/// Of an effect that is not on a path.
Subject subject_of(const Effect& effect, const Query& query);
/// `path` is relative to `root`, as in FileTree.
Subject subject_below(const Subject& root, std::string_view path, Subject::Shape shape);

/// In lower case, and as long as before: ASCII, and the letters of Latin-1, Latin Extended-A, Greek and
/// Cyrillic.
std::string fold_case(std::string_view text);

/// How targets are read.
struct MatchContext {
  /// The part of the policy in which they stand.
  const Policy::Part* part = nullptr;
  MatchMode mode;
  /// A target that may match counts as one that does not. Exceptions keep their doubt.
  bool needs_evidence = false;
  /// They are the members of a set named after `itself`.
  bool itself = false;

  /// For the targets of a rule or a condition. The administrator's count as protected.
  static MatchContext in(const Policy::Part& part, MatchMode mode, bool needs_evidence = false) {
    mode.is_protected = mode.is_protected || part.layer == Layer::administrator;
    return {&part, mode, needs_evidence};
  }
  bool is_exact() const { return mode.strictness == Strictness::exact; }
  MatchContext of_exceptions() const { return {part, mode.opposite()}; }

  /// Whether a test of a glob and a path holds as they are written or, for a restriction, in lower case.
  /// Many disks ignore letter case.
  template <class Test>
  bool in_some_case(std::string_view glob, std::string_view path, Test test) const {
    if (test(glob, path)) return true;
    const auto may_be_capital = [](char c) { return c != lower(c) || static_cast<unsigned char>(c) > 0x7F; };
    if (is_exact() ||
        (std::ranges::none_of(glob, may_be_capital) && std::ranges::none_of(path, may_be_capital)))
      return false;
    const std::string lower_glob = fold_case(glob), lower_path = fold_case(path);
    return test(std::string_view(lower_glob), std::string_view(lower_path));
  }
};

class Contents;
class UnsavedWork;

class Membership {
 public:
  explicit Membership(Facts& facts);
  ~Membership();

  Facts& facts() { return facts_; }
  UnsavedWork& unsaved_work();
  /// Globs whose first `*` stands for the name of the original.
  const std::vector<const Target*>& backup_names();
  Truth contains(const Targets& targets, const Subject& subject, const MatchContext& context);
  Truth contains(const TargetList& list, const Subject& subject, const MatchContext& context);
  /// Whether a path can be among the part's targets without having their keys.
  bool names_links(const Policy::Part& part) { return !part.is_shipped() && !linked_targets().empty(); }

  /// Calls `visit` with a path target as an absolute glob, if it has a place, and then with the glob for
  /// where its links lead. For a `path_inside`, `a/*` is `a`.
  template <class Visit>
  void for_each_glob(const Target& target, const Subject& subject, const MatchContext& context, Visit visit) {
    const auto offer = [&](std::string_view glob) {
      const bool takes_all_inside = subject.shape == Subject::Shape::path_inside && glob.ends_with("/*") &&
                                    !glob.ends_with("**/*") && !target.folders_only && !target.itself &&
                                    !context.itself;
      if (!glob.empty()) visit(takes_all_inside ? parent_path(glob) : glob);
    };
    offer(facts_.absolute_glob(target, facts_.folder_of(*context.part, context.mode.strictness)));
    if (context.is_exact() || subject.remote || !names_links(*context.part)) return;
    if (const auto linked = linked_targets().find(&target); linked != linked_targets().end())
      offer(linked->second);
  }

  /// Calls `visit` with the targets and the reading of each `let` and `+=` of a set.
  template <class Visit>
  void for_each_definition(const Target& set, const MatchContext& context, Visit visit) {
    // A pack can come after the policy whose `+=` makes two sets name each other.
    if (std::ranges::count(open_sets_, &set) > 0) return;
    open_sets_.push_back(&set);
    facts_.policy().for_each_definition(
        set, *context.part, [&](const Policy::Part& part, const Targets& targets) {
          if (context.mode.is_protected && part.layer > Layer::builtin) return;
          visit(targets,
                MatchContext{&part, context.mode, context.needs_evidence, context.itself || set.itself});
        });
    open_sets_.pop_back();
  }

 private:
  Truth matches(const Target& target, const Subject& subject, const MatchContext& context);
  Truth in_set(const Target& set, const Subject& subject, const MatchContext& context);
  Truth in_computed_set(const Target& set, const Subject& subject, const MatchContext& context);
  Truth is_backup_of_secret(const Subject& subject, const MatchContext& context);
  Truth in_path_target(const Target& target, const Subject& subject, const MatchContext& context);
  Truth in_glob(std::string_view glob, const Target& target, const Subject& subject,
                const MatchContext& context);
  const LinkedTargets& linked_targets();

  Facts& facts_;
  std::optional<LinkedTargets> linked_targets_;
  std::vector<const Target*> open_sets_;
  std::unique_ptr<UnsavedWork> unsaved_work_;
  std::unique_ptr<Contents> contents_;
  std::vector<const Target*> backup_names_;
};

}  // namespace seatbelt
