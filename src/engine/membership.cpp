#include "engine/membership.hpp"

#include <string>

#include "engine/domain.hpp"
#include "engine/path_glob.hpp"
#include "text/glob.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

using Shape = Subject::Shape;

template <class Test>
Truth any_spelling(const Subject& subject, Test test) {
  Truth found = Truth::no;
  for (const std::string& spelling : subject.spellings) found = either(found, test(spelling));
  return found;
}

Truth name_truth(std::string_view glob, const Subject& subject) {
  if (subject.shape == Shape::whole_environment) return truth(glob == "*" || glob == "\\*");
  if (subject.shape == Shape::statement) {
    return glob_truth(join(split_words(lower(trim(glob, "; \t\r\n"))), " "), subject.spellings.front());
  }
  return any_spelling(subject, [&](std::string_view name) { return glob_truth(glob, name); });
}

Truth host_truth(const Target& target, const Subject& subject, const Reading& reading) {
  const std::string& host = subject.spellings.front();
  Truth found = Truth::no;
  if (target.kind == Target::Kind::host) {
    found = glob_truth(target.text, host);
  } else if (!subject.has_hole) {
    found = truth(is_in_network(host, target.text, target.bits));
  } else if (contains(host, ':') || !is_letter(host.back())) {
    found = Truth::maybe;
  }
  // The hole in `$X.example.com` could end the host name.
  if (subject.has_hole && reading.is_exact()) found = both(found, Truth::maybe);
  if (target.port == 0) return found;
  return both(found, subject.port == 0 ? Truth::maybe : truth(subject.port == target.port));
}

Truth path_truth(std::string_view glob, std::string_view path, Extent extent, const Reading& reading) {
  if (!path_matches(glob, path, extent)) {
    const bool in_doubt = !reading.needs_evidence && contains(path, kHole);
    return in_doubt && path_may_match(glob, path, !reading.is_exact()) ? Truth::maybe : Truth::no;
  }
  // Only after a hole does a normalised path keep a `..`, which may lead anywhere.
  const bool may_leave = contains(path, "/../") || path.ends_with("/..");
  return may_leave && reading.is_exact() ? Truth::maybe : Truth::yes;
}

Truth place_truth(std::string_view glob, const Subject& subject, bool itself, const Reading& reading) {
  if (itself && subject.shape == Shape::path_inside) return Truth::no;
  const Extent extent = itself ? Extent::itself : Extent::with_contents;
  return any_spelling(subject,
                      [&](std::string_view path) { return path_truth(glob, path, extent, reading); });
}

}  // namespace

Truth Membership::contains(const Targets& targets, const Subject& subject, const Reading& reading) {
  const auto is_excepted = [&] { return contains(targets.excepted, subject, reading.of_exceptions()); };
  if (targets.asks_git && is_excepted() == Truth::yes) return Truth::no;
  const Truth included = contains(targets.included, subject, reading);
  return included == Truth::no ? included : both(included, negate(is_excepted()));
}

Truth Membership::contains(const TargetList& list, const Subject& subject, const Reading& reading) {
  Truth found = Truth::no;
  const auto try_target = [&](std::size_t item) {
    if (found == Truth::yes) return;
    const Target& target = list.targets[item];
    found = either(found, target.kind == Target::Kind::set ? in_set(target, subject, reading)
                                                           : matches(target, subject, reading));
  };
  // Keys come from the known parts, so they find what does match, not all that may.
  const bool keys_suffice = !list.index.entries.empty() && subject.shape != Shape::files_around &&
                            (reading.needs_evidence || !subject.has_hole) &&
                            (subject.shape < Shape::path || !names_links(*reading.part));
  if (keys_suffice && !facts_.situation().exhaustive) {
    list.index.for_each(subject.keys, try_target);
  } else {
    for (std::size_t item = 0; item < list.targets.size(); ++item) try_target(item);
  }
  return found;
}

Truth Membership::matches(const Target& target, const Subject& subject, const Reading& reading) {
  using Kind = Target::Kind;
  if (target.kind == Kind::any) return Truth::yes;
  if (target.kind == Kind::unknown) return truth(subject.matches_unknown);
  Truth found = Truth::no;
  if (target.kind == Kind::command) {
    found = match(target.pattern, *subject.command, reading.stance.strictness, facts_.home());
  } else if (target.kind == Kind::path) {
    found = in_path_target(target, subject, reading);
  } else if (target.kind == Kind::name) {
    found = name_truth(target.text, subject);
  } else {
    found = host_truth(target, subject, reading);
  }
  return reading.needs_evidence ? truth(found == Truth::yes) : found;
}

Truth Membership::in_set(const Target& set, const Subject& subject, const Reading& reading) {
  Truth found = set.computed == ComputedSet::none ? Truth::no : in_computed_set(set, subject, reading);
  if (reading.needs_evidence) found = truth(found == Truth::yes);
  if (found == Truth::yes) return found;
  for_each_definition(set, reading, [&](const Targets& targets, const Reading& inner) {
    if (found != Truth::yes) found = either(found, contains(targets, subject, inner));
  });
  return found;
}

Truth Membership::in_computed_set(const Target& set, const Subject& subject, const Reading& reading) {
  if (subject.remote || subject.shape == Shape::files_around) return Truth::no;
  if (set.computed == ComputedSet::new_paths || set.computed == ComputedSet::unsaved) {
    if (subject.on_disk.empty()) return Truth::maybe;
    if (set.computed == ComputedSet::new_paths) {
      return truth(facts_.kind(subject.on_disk) == FileKind::missing);
    }
    // What is unsaved in a repository is singled out; in a project that is none, the folder is too.
    return truth(facts_.is_unsaved(subject.on_disk, subject.selection));
  }
  const auto in_root = [&](const std::string& root) {
    return root.empty() ? Truth::no
                        : place_truth(glob_escape(root), subject, set.itself || reading.itself, reading);
  };
  // Most paths are in the main work tree, which is known without a look at the disk.
  Truth found = set.computed == ComputedSet::project ? in_root(facts_.situation().project) : Truth::no;
  if (found == Truth::yes) return found;
  for (const std::string& root : facts_.roots(set.computed)) found = either(found, in_root(root));
  return found;
}

const LinkedTargets& Membership::linked_targets() {
  if (!linked_targets_) linked_targets_ = find_linked_targets(facts_);
  return *linked_targets_;
}

Truth Membership::in_path_target(const Target& target, const Subject& subject, const Reading& reading) {
  if (subject.shape == Shape::files_around) {
    return subject.on_disk.empty() ? Truth::maybe : truth(facts_.exists_around(target, subject.on_disk));
  }
  if (subject.remote && target.anchor == Target::Anchor::policy_folder) return Truth::no;
  Truth found = Truth::no;
  for_each_glob(target, subject, reading, [&](std::string_view glob) {
    found = either(found, in_glob(glob, target, subject, reading));
  });
  return found;
}

Truth Membership::in_glob(std::string_view glob, const Target& target, const Subject& subject,
                          const Reading& reading) {
  const bool itself = target.itself || reading.itself;
  const Truth found = place_truth(glob, subject, itself, reading);
  if (found == Truth::no || !target.folders_only || subject.shape == Shape::path_inside) return found;

  const auto is_below = [&](std::string_view path) {
    return truth(path_matches(glob, parent_path(path), Extent::with_contents));
  };
  if (!itself && any_spelling(subject, is_below) == Truth::yes) return found;
  const FileKind kind = subject.on_disk.empty() ? FileKind::missing : facts_.kind(subject.on_disk);
  if (kind != FileKind::missing) return both(found, truth(kind == FileKind::folder));
  return both(found, subject.may_be_folder ? Truth::yes : subject.on_disk.empty() ? Truth::maybe : Truth::no);
}

}  // namespace seatbelt
