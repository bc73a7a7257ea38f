#include "policy/judge/footprint.hpp"

#include <algorithm>
#include <bitset>
#include <map>
#include <string_view>
#include <utility>

#include "base/cursor.hpp"
#include "base/glob.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "policy/judge/contents.hpp"
#include "policy/judge/unsaved_work.hpp"

namespace seatbelt {
namespace {

// Where to look below a folder. Paths there differ from one another only where a target singles some
// out, so a literal target costs one look at the disk, and only a glob needs a walk.

/// The last segments of some globs.
class NameFilter {
 public:
  void add(std::string_view glob);
  /// May let other names through too.
  bool admits(std::string_view name) const;

 private:
  /// Sorted. Most names are turned away by the bits alone.
  Keys keys_;
  std::bitset<2048> key_bits_;
  /// Each with the marks that all its names have.
  std::vector<std::pair<std::string, std::uint64_t>> keyless_;
  mutable Keys scratch_;
};

/// Paths are relative to the folder, as in FileTree.
struct Candidates {
  std::set<std::string> paths;
  /// By the folder at which to start.
  std::map<std::string, NameFilter> walks;
  /// Folders in which any file may be unsaved.
  std::vector<std::string> unsaved_trees;
  bool takes_backups = true;

  bool empty() const { return paths.empty() && walks.empty() && unsaved_trees.empty(); }
  bool may_name(const std::string& path) const;
};

/// Letter case is ignored in finding candidates, each of which is then tried as its rule reads paths.
constexpr MatchContext kAnyCase;

/// The part of `path` below `folder`; empty unless it lies there.
std::string part_below(std::string_view path, std::string_view folder) {
  if (path.size() <= folder.size() || !kAnyCase.in_some_case(path, folder, is_within)) return {};
  return std::string(folder == "/" ? path : path.substr(folder.size()));
}

void add_path(std::string_view path, std::string_view folder, Candidates& candidates) {
  if (std::string below = part_below(path, folder); !below.empty()) candidates.paths.insert(std::move(below));
}

void add_glob(std::string_view glob, const Subject& inside, Candidates& candidates) {
  for (const std::string& folder : inside.spellings) {
    if (!kAnyCase.in_some_case(glob, folder, may_match_below)) continue;
    if (is_glob(glob)) {
      candidates.walks[part_below(literal_start(glob), folder)].add(base_name(glob));
    } else {
      add_path(literal_start(glob), folder, candidates);
    }
  }
}

void add_candidates(const Targets& targets, const Subject& inside, const MatchContext& context,
                    bool seeks_members, Membership& membership, Candidates& candidates);

/// Where no secret can lie, no backup of one can.
bool may_hold_secrets(const Subject& inside, Membership& membership) {
  const BuiltinSet secrets("secrets");
  const MatchContext context = MatchContext::in(membership.facts().policy().parts.front(), {}, true);
  Candidates originals{.takes_backups = false};
  add_candidates(secrets.targets(), inside, context, true, membership, originals);
  return !originals.empty();
}

void add_computed(ComputedSet set, bool itself, const Subject& inside, Membership& membership,
                  Candidates& candidates) {
  if (set == ComputedSet::backups) {
    if (!candidates.takes_backups || (candidates.empty() && !may_hold_secrets(inside, membership))) return;
    for (const Target* name : membership.backup_names()) candidates.walks[""].add(name->text);
    return;
  }
  // Any file may hold a credential. The other such sets only narrow what names have found.
  if (!itself && (set == ComputedSet::with_credential || set == ComputedSet::with_new_credential))
    candidates.walks[""].add("*");
  if (Contents::kSets.has(set)) return;
  if (Flags{ComputedSet::none, ComputedSet::new_paths, ComputedSet::expendable_history}.has(set)) return;
  if (set == ComputedSet::unsaved) {
    for (const std::string& path : membership.unsaved_work().places_below(inside.on_disk)) {
      add_path(path, inside.on_disk, candidates);
      const bool is_walked = kAnyCase.in_some_case(path, inside.on_disk, is_within) &&
                             membership.facts().kind(path) == FileKind::folder && base_name(path) != ".git";
      if (is_walked) candidates.unsaved_trees.push_back(part_below(path, inside.on_disk));
    }
    return;
  }
  for (const std::string& root : membership.facts().roots(set)) {
    for (const std::string& folder : inside.spellings) add_path(root, folder, candidates);
  }
}

void add_list_candidates(const TargetList& list, const Subject& inside, const MatchContext& context,
                         bool seeks_members, Membership& membership, Candidates& candidates) {
  for (const Target& target : list.targets) {
    if (target.kind == Target::Kind::path && seeks_members) {
      membership.for_each_glob(target, inside, context,
                               [&](std::string_view glob) { add_glob(glob, inside, candidates); });
    }
    if (target.kind != Target::Kind::set) continue;
    Facts& facts = membership.facts();
    if (seeks_members)
      add_computed(facts.policy().computed_set(target, *context.part), target.itself || context.itself,
                   inside, membership, candidates);
    membership.for_each_definition(target, context, [&](const Targets& targets, const MatchContext& inner) {
      add_candidates(targets, inside, inner, seeks_members, membership, candidates);
    });
  }
}

/// A bit for each ASCII character, in either case.
std::uint64_t marks_of(std::string_view text) {
  std::uint64_t marks = 0;
  for (const unsigned char c : text) marks |= c > 0x7F ? 0 : std::uint64_t{2} << (c % 32U);
  return marks;
}
constexpr std::uint64_t kEndsInDigit = 1;

void NameFilter::add(std::string_view glob) {
  const Key key = name_glob_key(glob);
  if (key == kAlways) {
    std::uint64_t marks = glob.ends_with("[0-9]") ? kEndsInDigit : 0;
    for (Cursor cursor{glob}; !cursor.done();
         cursor.peek() == '[' ? cursor.take_through("]") : cursor.take(1))
      marks |= marks_of(cursor.take_until_any("*?["));
    const bool is_simple = !contains(glob, '\\') && !contains(glob, "[]") && !contains(glob, "!]") &&
                           !contains(glob, "^]") && !contains(glob, "[:");
    keyless_.emplace_back(glob, is_simple ? marks : 0);
  } else {
    keys_.insert(std::lower_bound(keys_.begin(), keys_.end(), key), key);
    key_bits_.set(key % key_bits_.size());
  }
}

bool NameFilter::admits(std::string_view name) const {
  scratch_.clear();
  if (!keys_.empty()) add_name_keys(name, scratch_);
  const auto is_kept = [&](Key key) {
    return key_bits_[key % key_bits_.size()] && std::ranges::binary_search(keys_, key);
  };
  const std::uint64_t marks = marks_of(name) | (!name.empty() && is_digit(name.back()) ? kEndsInDigit : 0);
  return std::ranges::any_of(scratch_, is_kept) || std::ranges::any_of(keyless_, [&](const auto& glob) {
           return (glob.second & ~marks) == 0 && kAnyCase.in_some_case(glob.first, name, glob_match);
         });
}

bool Candidates::may_name(const std::string& path) const {
  const auto admits = [&](const auto& walk) { return walk.second.admits(base_name(path)); };
  return paths.contains(path) || std::ranges::any_of(walks, admits);
}

/// Whether nothing below the folder escapes the list.
bool covers_all(const TargetList& list, const Subject& inside, const MatchContext& context,
                Membership& membership) {
  return std::any_of(list.targets.begin(), list.targets.end(), [&](const Target& target) {
    const TargetList alone{{&target, 1}};
    if (membership.contains(alone, inside, context) != Truth::yes) return false;
    Candidates gaps;
    add_list_candidates(alone, inside, context, false, membership, gaps);
    bool covers = gaps.empty();
    if (covers || target.kind != Target::Kind::set) return covers;
    // A gap in one member of a set is none if another covers it.
    membership.for_each_definition(target, context, [&](const Targets& members, const MatchContext& inner) {
      covers = covers ||
               (members.excepted.targets.empty() && covers_all(members.included, inside, inner, membership));
    });
    return covers;
  });
}

/// Adds the places below the folder that may be among the targets though their surroundings are not
/// or, unless `seeks_members`, the other way round. `inside` is the folder as a `path_inside`.
void add_candidates(const Targets& targets, const Subject& inside, const MatchContext& context,
                    bool seeks_members, Membership& membership, Candidates& candidates) {
  if (covers_all(targets.excepted, inside, context.of_exceptions(), membership)) return;
  add_list_candidates(targets.included, inside, context, seeks_members, membership, candidates);
  // An exception can only take away what is included, there or at a candidate.
  if (seeks_members && candidates.empty() &&
      membership.contains(targets.included, inside, context) == Truth::no)
    return;
  add_list_candidates(targets.excepted, inside, context.of_exceptions(), !seeks_members, membership,
                      candidates);
}

}  // namespace

using Shape = Subject::Shape;

Footprint::Footprint(const Effect& effect, Membership& membership)
    : effect_(effect), membership_(membership) {
  if (syntax::type_of(effect.kind) == syntax::Type::paths) {
    is_tree_ = effect.recursive || effect.selection;
    add_path_subjects(membership.facts());
  } else {
    subjects_.push_back(subject_of(effect, membership.facts().query()));
  }
  for (Subject& subject : subjects_) {
    subject.matches_unknown = subject.matches_unknown && !effect.in_disk_script;
    subject.by_script = effect.in_disk_script;
    subject.effect = &effect;
    if (subjects_.size() > 1) joint_keys_.insert(joint_keys_.end(), subject.keys.begin(), subject.keys.end());
  }
}

const Keys* Footprint::keys(const Policy::Part& part) const {
  if (effect_.kind == EffectKind::push && !effect_.target.is_known()) return nullptr;
  if (is_tree_ || (subjects_.front().shape == Shape::path && membership_.names_links(part))) return nullptr;
  return subjects_.size() > 1 ? &joint_keys_ : &subjects_.front().keys;
}

void Footprint::add_path_subjects(Facts& facts) {
  const auto root_of = [&](const std::string& path) {
    return effect_.selection && path.ends_with(kHole) ? std::string(parent_path(path)) : path;
  };
  const std::string typed = root_of(effect_.target.text);
  const std::string resolved = effect_.resolved.empty() ? typed : root_of(effect_.resolved);
  const bool is_known = !contains(resolved, kHole) && !contains(typed, kHole);
  const std::string_view through_links = typed == resolved ? std::string_view() : typed;
  for (const std::string* path : {&typed, &resolved}) {
    if (path == &resolved && typed == resolved) break;
    subjects_.push_back(
        prepared({.shape = Shape::path,
                  .spellings = effect_.remote ? std::vector{*path} : facts.spellings(*path, through_links),
                  .on_disk = is_known && !effect_.remote ? resolved : std::string(),

                  .remote = effect_.remote,
                  .may_be_folder = is_tree_,
                  .matches_unknown = !is_known}));
  }
}

FileTree& Footprint::tree() {
  if (!tree_) {
    Selection selection = effect_.selection ? *effect_.selection : Selection{};
    selection.root = on_disk();
    tree_.emplace(std::move(selection), effect_.recursive, membership_.facts().listings());
  }
  return *tree_;
}

Truth Footprint::coverage_at(std::string_view path, Shape shape, const Targets& targets,
                             const MatchContext& context) {
  Truth found = truth(context.is_exact());
  for (const Subject& root : subjects_) {
    const Truth one = path.empty() && shape == root.shape
                          ? membership_.contains(targets, root, context)
                          : membership_.contains(targets, subject_below(root, path, shape), context);
    found = context.is_exact() ? both(found, one) : either(found, one);
  }
  return found;
}

Coverage Footprint::coverage_by(const Targets& targets, const MatchContext& context) {
  const auto at_root = [&](Shape shape) { return coverage_at({}, shape, targets, context); };
  if (!is_tree_) return {at_root(subjects_.front().shape)};
  const auto is_any = [](const Target& target) { return target.kind == Target::Kind::any; };
  const auto& included = targets.included.targets;
  if (targets.excepted.targets.empty() && std::any_of(included.begin(), included.end(), is_any))
    return {Truth::yes};

  const Truth undecided = truth(context.is_exact());
  const Truth root = effect_.selection ? undecided : at_root(Shape::path);
  if (root != undecided) return {root};
  const FileKind kind = on_disk().empty() ? FileKind::missing : membership_.facts().kind(on_disk());
  if (kind == FileKind::folder) return search_below(targets, context);
  if (kind != FileKind::missing) return {effect_.selection ? at_root(Shape::path) : root};
  return {effect_.selection || context.is_exact() ? at_root(Shape::path_inside) : root};
}

bool Footprint::is_folder_on_disk() {
  return !on_disk().empty() && membership_.facts().kind(on_disk()) == FileKind::folder;
}

Footprint::Parts Footprint::files_where(const std::function<bool(const std::string&)>& test,
                                        std::size_t most) {
  std::set<std::string> files;
  if (on_disk().empty() || !test(on_disk())) return files;
  if (!is_folder_on_disk()) return std::nullopt;
  const bool finished = tree().walk({}, [&](const std::string& folder, const FolderEntry& entry) {
    const std::string path = folder + '/' + entry.name;
    if (!test(tree_->absolute(path))) return FileTree::Step::skip_contents;
    if (entry.kind != FileKind::folder && tree_->selects(path, entry.kind) && tree_->confirms(path))
      files.insert(path);
    return files.size() > most ? FileTree::Step::stop : FileTree::Step::go_on;
  });
  return finished && files.size() <= most ? Parts(std::move(files)) : std::nullopt;
}

/// Looks below a folder for a touched path that decides: one among a restriction's targets, or one
/// that a loosening rule leaves out.
class TreeSearch {
 public:
  TreeSearch(Footprint& footprint, const Targets& targets, const MatchContext& context)
      : footprint_(footprint),
        membership_(footprint.membership_),
        tree_(footprint.tree()),
        targets_(targets),
        context_(context),
        undecided_(truth(context.is_exact())) {}

  Coverage run() {
    const Truth inside = at({}, Shape::path_inside);
    if (inside != undecided_) {
      search_all({});
      // What a listing deletes or changes may appear only when the call runs.
      const bool is_change = footprint_.effect_.selection && footprint_.effect_.kind != EffectKind::read;
      if (!found_ && !selected_any_ && (is_change || context_.is_exact())) return {inside};
    }
    if (!found_) try_candidates();
    return found_.value_or(Coverage{cut_short_ ? Truth::maybe : undecided_, {}, cut_short_});
  }

  Footprint::Parts gather(std::size_t most) {
    most_gathered_ = most;
    try_candidates();
    const bool is_complete = !found_ && (!cut_short_ || context_.part->is_shipped());
    return is_complete ? Footprint::Parts(std::move(gathered_)) : std::nullopt;
  }

 private:
  Truth at(std::string_view path, Shape shape) {
    return footprint_.coverage_at(path, shape, targets_, context_);
  }
  FileTree::Step next_step() const { return found_ ? FileTree::Step::stop : FileTree::Step::go_on; }

  void try_path(const std::string& path, FileKind kind) {
    if (!tree_.selects(path, kind)) return;
    selected_any_ = true;
    const Truth found = at(path, Shape::path);
    if (found == undecided_ || !tree_.confirms(path)) return;
    gathered_.insert(path);
    if (gathered_.size() > most_gathered_) found_ = {found, tree_.absolute(path)};
  }

  void walk(const std::string& start, const FileTree::Visitor& visit,
            const FileTree::FolderTest& is_barren = {}) {
    if (!tree_.walk(start, visit, is_barren)) cut_short_ = true;
  }

  void search_all(const std::string& start) {
    walk(start, [&](const std::string& folder, const FolderEntry& entry) {
      try_path(folder + '/' + entry.name, entry.kind);
      return next_step();
    });
  }

  void try_candidate(const std::string& path, FileKind kind) {
    if (kind == FileKind::missing) return;
    try_path(path, kind);
    if (gathered_.contains(path)) return;
    if (!found_ && kind == FileKind::folder && at(path, Shape::path_inside) != undecided_) search_all(path);
  }

  Candidates candidates_of(const Targets& targets, const MatchContext& context, bool seeks_members,
                           std::string_view folder = {}) {
    Candidates candidates;
    for (const Subject& root : footprint_.subjects_) {
      add_candidates(targets, subject_below(root, folder, Shape::path_inside), context, seeks_members,
                     membership_, candidates);
    }
    return candidates;
  }

  /// A walk need not enter a folder that a restriction excepts.
  bool is_excepted_folder(const std::string& folder, const FolderEntry& entry) {
    if (entry.kind != FileKind::folder || context_.is_exact()) return false;
    if (!exceptions_) exceptions_ = candidates_of({targets_.excepted}, context_.of_exceptions(), true);
    const std::string path = folder + '/' + entry.name;
    const auto covers = [&](const Subject& root) {
      const Subject inside = subject_below(root, path, Shape::path_inside);
      return covers_all(targets_.excepted, inside, context_.of_exceptions(), membership_);
    };
    return exceptions_->may_name(path) && std::ranges::all_of(footprint_.subjects_, covers);
  }

  void search_unsaved(const std::string& start) {
    walk(start, [&](const std::string& folder, const FolderEntry& entry) {
      const std::string path = folder + '/' + entry.name;
      if (entry.kind == FileKind::folder && membership_.unsaved_work().holds_no_work(tree_.absolute(path)))
        return FileTree::Step::skip_contents;
      try_path(path, entry.kind);
      return next_step();
    });
  }

  void try_candidates() {
    const Candidates candidates = candidates_of(targets_, context_, !context_.is_exact());
    for (const std::string& path : candidates.paths) {
      if (!found_) try_candidate(path, membership_.facts().kind(tree_.absolute(path)));
    }
    for (const std::string& start : candidates.unsaved_trees) {
      if (!found_) search_unsaved(start);
    }
    // Such as node_modules, which most sets except somewhere among their members.
    const auto is_barren = [&](const std::string& folder) {
      return !context_.is_exact() && candidates_of(targets_, context_, true, folder).walks.empty();
    };
    for (const auto& start_and_names : candidates.walks) {
      if (found_) return;
      walk(
          start_and_names.first,
          [&](const std::string& folder, const FolderEntry& entry) {
            if (start_and_names.second.admits(entry.name))
              try_candidate(folder + '/' + entry.name, entry.kind);
            return !found_ && is_excepted_folder(folder, entry) ? FileTree::Step::skip_contents : next_step();
          },
          is_barren);
    }
  }

  Footprint& footprint_;
  Membership& membership_;
  FileTree& tree_;
  const Targets& targets_;
  const MatchContext& context_;
  /// The truth of a path that decides nothing, and the answer if none does.
  Truth undecided_;
  /// The search ends with the first path that decides, unless it is to gather some.
  std::size_t most_gathered_ = 0;
  std::set<std::string> gathered_;
  std::optional<Coverage> found_;
  std::optional<Candidates> exceptions_;
  bool selected_any_ = false;
  bool cut_short_ = false;
};

Coverage Footprint::search_below(const Targets& targets, const MatchContext& context) {
  return TreeSearch(*this, targets, context).run();
}

Footprint::Parts Footprint::parts_among(const Targets& targets, const MatchContext& context,
                                        std::size_t most) {
  if (!is_folder_on_disk() || coverage_at({}, Shape::path_inside, targets, context) != Truth::no)
    return std::nullopt;
  return TreeSearch(*this, targets, context).gather(most);
}

}  // namespace seatbelt
