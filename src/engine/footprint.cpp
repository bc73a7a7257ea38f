#include "engine/footprint.hpp"

#include <algorithm>
#include <utility>

#include "engine/leads.hpp"
#include "text/glob.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

using Shape = Subject::Shape;

Subject subject_of(const Effect& effect, const Situation& situation) {
  if (effect.kind == EffectKind::run && effect.command != kNoCommand) {
    return command_subject(situation.analysis.commands[effect.command]);
  }
  Subject subject{.spellings = {effect.target.pattern}, .port = effect.port};
  subject.matches_unknown = !effect.target.is_known();
  if (syntax::type_of(effect.kind) == syntax::Type::domains) subject.shape = Shape::host;
  if (effect.kind == EffectKind::sql) subject.shape = Shape::statement;
  if (effect.kind == EffectKind::getenv && effect.target.pattern == "*")
    subject.shape = Shape::whole_environment;
  if (effect.kind == EffectKind::tool) {
    const auto& aliases = situation.call.tool_aliases;
    subject.spellings.insert(subject.spellings.end(), aliases.begin(), aliases.end());
  }
  return prepared(std::move(subject));
}

Subject subject_below(const Subject& root, std::string_view path, Shape shape) {
  Subject subject{.shape = shape,
                  .selection = root.selection,
                  .remote = root.remote,
                  .matches_unknown = root.matches_unknown};
  const auto below = [&](const std::string& folder) {
    return folder == "/" && !path.empty() ? std::string(path) : folder + std::string(path);
  };
  for (const std::string& spelling : root.spellings) subject.spellings.push_back(below(spelling));
  if (!root.on_disk.empty()) subject.on_disk = below(root.on_disk);
  return prepared(std::move(subject));
}

}  // namespace

/// Looks below a folder for a touched path that decides: one among a restriction's targets, or one
/// that a loosening rule leaves out.
class TreeSearch {
 public:
  TreeSearch(Footprint& footprint, const Targets& targets, const Reading& reading)
      : footprint_(footprint),
        membership_(footprint.membership_),
        tree_(footprint.tree()),
        targets_(targets),
        reading_(reading),
        undecided_(truth(reading.is_exact())) {}

  Finding run() {
    const Truth inside = at({}, Shape::path_inside);
    if (inside != undecided_) {
      search_all({});
      // What a listing deletes or changes may appear only when the call runs.
      const bool is_change = footprint_.effect_.selection && footprint_.effect_.kind != EffectKind::read;
      if (!found_ && !selected_any_ && (is_change || reading_.is_exact())) return {inside};
    }
    if (!found_) follow_leads();
    return found_.value_or(Finding{cut_short_ ? Truth::maybe : undecided_, {}, cut_short_});
  }

  Footprint::Parts gather(std::size_t most) {
    most_gathered_ = most;
    follow_leads();
    const bool is_complete = !found_ && (!cut_short_ || reading_.part->is_shipped());
    return is_complete ? Footprint::Parts(std::move(gathered_)) : std::nullopt;
  }

 private:
  Truth at(std::string_view path, Shape shape) { return footprint_.meet_at(path, shape, targets_, reading_); }
  Tree::Step next_step() const { return found_ ? Tree::Step::stop : Tree::Step::go_on; }

  void try_path(const std::string& path, FileKind kind) {
    if (!tree_.selects(path, kind)) return;
    selected_any_ = true;
    const Truth found = at(path, Shape::path);
    if (found == undecided_ || !tree_.confirms(path)) return;
    gathered_.insert(path);
    if (gathered_.size() > most_gathered_) found_ = {found, tree_.absolute(path)};
  }

  void walk(const std::string& start, const Tree::Visitor& visit) {
    if (!tree_.walk(start, visit)) cut_short_ = true;
  }

  void search_all(const std::string& start) {
    walk(start, [&](const std::string& folder, const FolderEntry& entry) {
      try_path(folder + '/' + entry.name, entry.kind);
      return next_step();
    });
  }

  void try_lead(const std::string& path, FileKind kind) {
    if (kind == FileKind::missing) return;
    try_path(path, kind);
    if (gathered_.contains(path)) return;
    if (!found_ && kind == FileKind::folder && at(path, Shape::path_inside) != undecided_) search_all(path);
  }

  Leads leads_of(const Targets& targets, const Reading& reading, bool seeks_members) {
    Leads leads;
    for (const Subject& root : footprint_.subjects_) {
      add_leads(targets, subject_below(root, {}, Shape::path_inside), reading, seeks_members, membership_,
                leads);
    }
    return leads;
  }

  /// A walk need not enter a folder that a restriction excepts.
  bool is_excepted_folder(const std::string& folder, const FolderEntry& entry) {
    if (entry.kind != FileKind::folder || reading_.is_exact()) return false;
    if (!exceptions_) exceptions_ = leads_of({targets_.excepted}, reading_.of_exceptions(), true);
    const std::string path = folder + '/' + entry.name;
    const auto covers = [&](const Subject& root) {
      const Subject inside = subject_below(root, path, Shape::path_inside);
      return covers_all(targets_.excepted, inside, reading_.of_exceptions(), membership_);
    };
    return exceptions_->may_name(path) && std::ranges::all_of(footprint_.subjects_, covers);
  }

  void follow_leads() {
    const Leads leads = leads_of(targets_, reading_, !reading_.is_exact());
    for (const std::string& path : leads.paths) {
      if (!found_) try_lead(path, membership_.facts().kind(tree_.absolute(path)));
    }
    for (const auto& start_and_names : leads.walks) {
      if (found_) return;
      walk(start_and_names.first, [&](const std::string& folder, const FolderEntry& entry) {
        if (start_and_names.second.admits(entry.name)) try_lead(folder + '/' + entry.name, entry.kind);
        return !found_ && is_excepted_folder(folder, entry) ? Tree::Step::skip_contents : next_step();
      });
    }
  }

  Footprint& footprint_;
  Membership& membership_;
  Tree& tree_;
  const Targets& targets_;
  const Reading& reading_;
  /// The truth of a path that decides nothing, and the answer if none does.
  Truth undecided_;
  /// The search ends with the first path that decides, unless it is to gather some.
  std::size_t most_gathered_ = 0;
  std::set<std::string> gathered_;
  std::optional<Finding> found_;
  std::optional<Leads> exceptions_;
  bool selected_any_ = false;
  bool cut_short_ = false;
};

Footprint::Footprint(const Effect& effect, Membership& membership)
    : effect_(effect), membership_(membership) {
  if (syntax::type_of(effect.kind) == syntax::Type::paths) {
    is_tree_ = effect.recursive || effect.selection;
    add_path_subjects(membership.facts());
  } else {
    subjects_.push_back(subject_of(effect, membership.facts().situation()));
  }
  for (Subject& subject : subjects_) {
    subject.matches_unknown = subject.matches_unknown && !effect.definite_only;
    if (subjects_.size() > 1) joint_keys_.insert(joint_keys_.end(), subject.keys.begin(), subject.keys.end());
  }
}

const Keys* Footprint::keys(const Policy::Part& part) const {
  if (is_tree_ || (subjects_.front().shape == Shape::path && membership_.names_links(part))) return nullptr;
  return subjects_.size() > 1 ? &joint_keys_ : &subjects_.front().keys;
}

void Footprint::add_path_subjects(Facts& facts) {
  const auto root_of = [&](const std::string& path) {
    return effect_.selection && path.ends_with(kHole) ? std::string(parent_path(path)) : path;
  };
  const std::string typed = root_of(effect_.target.pattern);
  const std::string resolved = effect_.resolved.empty() ? typed : root_of(effect_.resolved);
  const bool is_known = !contains(resolved, kHole) && !contains(typed, kHole);
  const std::string_view through_links = typed == resolved ? std::string_view() : typed;
  for (const std::string* path : {&typed, &resolved}) {
    if (path == &resolved && typed == resolved) break;
    subjects_.push_back(
        prepared({.shape = Shape::path,
                  .spellings = effect_.remote ? std::vector{*path} : facts.spellings(*path, through_links),
                  .on_disk = is_known && !effect_.remote ? resolved : std::string(),
                  .selection = effect_.selection.get(),
                  .remote = effect_.remote,
                  .may_be_folder = is_tree_,
                  .matches_unknown = !is_known}));
  }
}

Tree& Footprint::tree() {
  if (!tree_) {
    Selection selection = effect_.selection ? *effect_.selection : Selection{};
    selection.root = on_disk();
    tree_.emplace(std::move(selection), effect_.recursive, membership_.facts().listings());
  }
  return *tree_;
}

Truth Footprint::meet_at(std::string_view path, Shape shape, const Targets& targets, const Reading& reading) {
  Truth found = truth(reading.is_exact());
  for (const Subject& root : subjects_) {
    const Truth one = path.empty() && shape == root.shape
                          ? membership_.contains(targets, root, reading)
                          : membership_.contains(targets, subject_below(root, path, shape), reading);
    found = reading.is_exact() ? both(found, one) : either(found, one);
  }
  return found;
}

Finding Footprint::meet(const Targets& targets, const Reading& reading) {
  const auto at_root = [&](Shape shape) { return meet_at({}, shape, targets, reading); };
  if (!is_tree_) return {at_root(subjects_.front().shape)};
  const auto is_any = [](const Target& target) { return target.kind == Target::Kind::any; };
  const auto& included = targets.included.targets;
  if (targets.excepted.targets.empty() && std::any_of(included.begin(), included.end(), is_any))
    return {Truth::yes};

  const Truth undecided = truth(reading.is_exact());
  const Truth root = effect_.selection ? undecided : at_root(Shape::path);
  if (root != undecided) return {root};
  const FileKind kind = on_disk().empty() ? FileKind::missing : membership_.facts().kind(on_disk());
  if (kind == FileKind::folder) return TreeSearch(*this, targets, reading).run();
  if (kind != FileKind::missing) return {effect_.selection ? at_root(Shape::path) : root};
  return {effect_.selection || reading.is_exact() ? at_root(Shape::path_inside) : root};
}

bool Footprint::is_folder_on_disk() {
  return !on_disk().empty() && membership_.facts().kind(on_disk()) == FileKind::folder;
}

Footprint::Parts Footprint::parts_among(const Targets& targets, const Reading& reading, std::size_t most) {
  if (!is_folder_on_disk() || meet_at({}, Shape::path_inside, targets, reading) != Truth::no)
    return std::nullopt;
  return TreeSearch(*this, targets, reading).gather(most);
}

Footprint::Parts Footprint::files_where(const std::function<bool(const std::string&)>& test,
                                        std::size_t most) {
  std::set<std::string> files;
  if (on_disk().empty() || !test(on_disk())) return files;
  if (!is_folder_on_disk()) return std::nullopt;
  const bool finished = tree().walk({}, [&](const std::string& folder, const FolderEntry& entry) {
    const std::string path = folder + '/' + entry.name;
    if (!test(tree_->absolute(path))) return Tree::Step::skip_contents;
    if (entry.kind != FileKind::folder && tree_->selects(path, entry.kind) && tree_->confirms(path))
      files.insert(path);
    return files.size() > most ? Tree::Step::stop : Tree::Step::go_on;
  });
  return finished && files.size() <= most ? Parts(std::move(files)) : std::nullopt;
}

}  // namespace seatbelt
