// Looks below a folder for a touched path that decides: one among a restriction's targets, or one
// that a loosening rule leaves out.
#include <algorithm>
#include <utility>

#include "engine/footprint.hpp"
#include "engine/leads.hpp"

namespace seatbelt {

using Shape = Subject::Shape;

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

Finding Footprint::search_below(const Targets& targets, const Reading& reading) {
  return TreeSearch(*this, targets, reading).run();
}

Footprint::Parts Footprint::parts_among(const Targets& targets, const Reading& reading, std::size_t most) {
  if (!is_folder_on_disk() || meet_at({}, Shape::path_inside, targets, reading) != Truth::no)
    return std::nullopt;
  return TreeSearch(*this, targets, reading).gather(most);
}

}  // namespace seatbelt
