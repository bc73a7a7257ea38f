#include "engine/footprint.hpp"

#include <algorithm>
#include <utility>

#include "text/glob.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {

using Shape = Subject::Shape;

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
  if (kind == FileKind::folder) return search_below(targets, reading);
  if (kind != FileKind::missing) return {effect_.selection ? at_root(Shape::path) : root};
  return {effect_.selection || reading.is_exact() ? at_root(Shape::path_inside) : root};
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
    if (!test(tree_->absolute(path))) return Tree::Step::skip_contents;
    if (entry.kind != FileKind::folder && tree_->selects(path, entry.kind) && tree_->confirms(path))
      files.insert(path);
    return files.size() > most ? Tree::Step::stop : Tree::Step::go_on;
  });
  return finished && files.size() <= most ? Parts(std::move(files)) : std::nullopt;
}

}  // namespace seatbelt
