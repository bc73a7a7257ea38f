#include "policy/judge/membership.hpp"

#include <array>
#include <utility>

#include "base/glob.hpp"
#include "base/strings.hpp"
#include "policy/judge/contents.hpp"
#include "policy/judge/unsaved_work.hpp"
#include "policy/rules/target.hpp"

namespace seatbelt {

using Shape = Subject::Shape;

Subject prepared(Subject subject) {
  constexpr std::size_t kManyKeys = 32;
  subject.keys.reserve(kManyKeys);
  subject.keys.push_back(kAlways);
  if (subject.command != nullptr) add_command_keys(*subject.command, subject.keys);
  for (const std::string& spelling : subject.spellings) {
    subject.has_hole = subject.has_hole || contains(spelling, kHole);
    if (subject.shape == Shape::host) {
      add_host_keys(spelling, subject.keys);
    } else if (subject.shape >= Shape::path) {
      add_path_keys(spelling, subject.keys);
    } else {
      add_name_keys(spelling, subject.keys);
    }
  }
  // A long path can repeat a segment, and each repeat would try the same targets again.
  if (subject.keys.size() > kManyKeys) remove_repeats(subject.keys);
  return subject;
}

std::string fold_case(std::string_view text) {
  /// With a distance of 1, capitals and small letters take turns.
  struct Capitals {
    unsigned first, last, distance;
  };
  constexpr std::array<Capitals, 10> kCapitals{{{0xC0, 0xD6, 32},
                                                {0xD8, 0xDE, 32},
                                                {0x100, 0x12E, 1},
                                                {0x132, 0x136, 1},
                                                {0x139, 0x147, 1},
                                                {0x14A, 0x176, 1},
                                                {0x179, 0x17D, 1},
                                                {0x391, 0x3AB, 32},
                                                {0x400, 0x40F, 80},
                                                {0x410, 0x42F, 32}}};
  std::string folded = lower(text);
  for (std::size_t at = 1; at < folded.size(); ++at) {
    const unsigned lead = static_cast<unsigned char>(folded[at - 1]),
                   next = static_cast<unsigned char>(folded[at]);
    if (lead >> 5U != 0b110 || next >> 6U != 0b10) continue;
    const unsigned code = (lead & 0x1FU) << 6U | (next & 0x3FU);
    for (const auto [first, last, distance] : kCapitals) {
      if (code < first || code > last || (distance == 1 && (code - first) % 2 == 1)) continue;
      folded[at - 1] = static_cast<char>(0xC0U | (code + distance) >> 6U);
      folded[at] = static_cast<char>(0x80U | ((code + distance) & 0x3FU));
    }
  }
  return folded;
}

Subject name_subject(std::vector<std::string> spellings) {
  Subject subject = prepared({.spellings = std::move(spellings)});
  subject.matches_unknown = subject.has_hole;
  return subject;
}

Subject command_subject(const Command& command) {
  return prepared(
      {.shape = Shape::command, .command = &command, .matches_unknown = contains(command.names, kHole)});
}

Subject subject_of(const Effect& effect, const Query& query) {
  if (effect.kind == EffectKind::run && effect.command != kNoCommand) {
    return command_subject(query.analysis.commands[effect.command]);
  }
  Subject subject{.spellings = {effect.target.text}, .port = effect.port};
  subject.matches_unknown = !effect.target.is_known();
  if (syntax::type_of(effect.kind) == syntax::Type::domains) subject.shape = Shape::host;
  if (effect.kind == EffectKind::sql) subject.shape = Shape::statement;
  if (effect.kind == EffectKind::getenv && effect.target.text == "*")
    subject.shape = Shape::whole_environment;
  if (effect.kind == EffectKind::tool) {
    const auto& aliases = query.call.tool_aliases;
    subject.spellings.insert(subject.spellings.end(), aliases.begin(), aliases.end());
  }
  return prepared(std::move(subject));
}

Subject subject_below(const Subject& root, std::string_view path, Shape shape) {
  Subject subject{.shape = shape,
                  .remote = root.remote,
                  .matches_unknown = root.matches_unknown,
                  .by_script = root.by_script,
                  .effect = root.effect};
  const auto below = [&](const std::string& folder) {
    return folder == "/" && !path.empty() ? std::string(path) : folder + std::string(path);
  };
  for (const std::string& spelling : root.spellings) subject.spellings.push_back(below(spelling));
  if (!root.on_disk.empty()) subject.on_disk = below(root.on_disk);
  return prepared(std::move(subject));
}

namespace {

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

Truth may_name_program(const Target& target, const Subject& subject, const MatchContext& context) {
  if (target.kind == Target::Kind::unknown) return both(Truth::maybe, truth(subject.matches_unknown));
  const auto& words = target.pattern.words;
  const CommandPattern program{{words.begin(), words.empty() ? 0U : 1U}, true};
  return both(Truth::maybe, match(program, *subject.command, context.mode.strictness));
}

Truth host_truth(const Target& target, const Subject& subject, const MatchContext& context) {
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
  if (subject.has_hole && context.is_exact()) found = both(found, Truth::maybe);
  if (target.port == 0) return found;
  return both(found, subject.port == 0 ? Truth::maybe : truth(subject.port == target.port));
}

bool path_fits(std::string_view glob, std::string_view path, Extent extent, const MatchContext& context) {
  return context.in_some_case(glob, path,
                              [&](auto one, auto other) { return path_matches(one, other, extent); });
}

Truth path_truth(std::string_view glob, std::string_view path, Extent extent, const MatchContext& context) {
  if (!path_fits(glob, path, extent, context)) {
    const auto may_match = [&](auto one, auto other) {
      return path_may_match(one, other, !context.is_exact());
    };
    const bool in_doubt = !context.needs_evidence && contains(path, kHole);
    return in_doubt && context.in_some_case(glob, path, may_match) ? Truth::maybe : Truth::no;
  }
  // Only after a hole does a normalised path keep a `..`, which may lead anywhere.
  const bool may_leave = contains(path, "/../") || path.ends_with("/..");
  return may_leave && context.is_exact() ? Truth::maybe : Truth::yes;
}

/// `a.json` for `a.json.bak` and for `a copy.json`.
std::string original_name(std::string_view name, const std::vector<const Target*>& backup_names) {
  const std::size_t dot = name.rfind('.');
  for (const std::string_view stem : {name, name.substr(0, dot)}) {
    for (const Target* target : backup_names) {
      const std::string_view glob = target->text;
      if (!glob.starts_with('*') || !glob_match(glob, stem)) continue;
      for (std::size_t end = 1; end < stem.size(); ++end) {
        if (glob_match(glob.substr(1), stem.substr(end)))
          return std::string(name.substr(0, end)).append(name.substr(stem.size()));
      }
    }
  }
  return std::string(name);
}

Truth place_truth(std::string_view glob, const Subject& subject, bool itself, const MatchContext& context) {
  if (itself && subject.shape == Shape::path_inside) return Truth::no;
  const Extent extent = itself ? Extent::itself : Extent::with_contents;
  return any_spelling(subject,
                      [&](std::string_view path) { return path_truth(glob, path, extent, context); });
}

}  // namespace

Membership::Membership(Facts& facts) : facts_(facts) {}
Membership::~Membership() = default;

UnsavedWork& Membership::unsaved_work() {
  if (!unsaved_work_) unsaved_work_ = std::make_unique<UnsavedWork>(*this);
  return *unsaved_work_;
}

Truth Membership::contains(const Targets& targets, const Subject& subject, const MatchContext& context) {
  const auto is_excepted = [&] { return contains(targets.excepted, subject, context.of_exceptions()); };
  if (targets.asks_git && is_excepted() == Truth::yes) return Truth::no;
  const Truth included = contains(targets.included, subject, context);
  return included == Truth::no ? included : both(included, negate(is_excepted()));
}

Truth Membership::contains(const TargetList& list, const Subject& subject, const MatchContext& context) {
  Truth found = Truth::no;
  const auto try_target = [&](std::size_t item) {
    if (found == Truth::yes) return;
    const Target& target = list.targets[item];
    found = either(found, target.kind == Target::Kind::set ? in_set(target, subject, context)
                                                           : matches(target, subject, context));
  };
  // Keys come from the known parts, so they find what does match, not all that may.
  const bool keys_suffice = !list.index.entries.empty() && subject.shape != Shape::files_around &&
                            (context.needs_evidence || !subject.has_hole) &&
                            (subject.shape < Shape::path || !names_links(*context.part));
  if (keys_suffice && !facts_.query().exhaustive) {
    list.index.for_each(subject.keys, try_target);
  } else {
    for (std::size_t item = 0; item < list.targets.size(); ++item) try_target(item);
  }
  return found;
}

Truth Membership::matches(const Target& target, const Subject& subject, const MatchContext& context) {
  using Kind = Target::Kind;
  if (target.kind == Kind::any) return Truth::yes;
  if (subject.shape == Shape::program) return may_name_program(target, subject, context);
  if (target.kind == Kind::unknown) return truth(subject.matches_unknown);
  Truth found = Truth::no;
  if (target.kind == Kind::command) {
    // A policy's own restriction on an option's value means to pin it down. A shipped one may list a few
    // harmful values among countless harmless ones.
    const Doubt doubt = !context.needs_evidence || context.is_exact() ? Doubt::all
                        : context.part->is_shipped()                  ? Doubt::keywords
                                                                      : Doubt::values;
    found = match(target.pattern, *subject.command, context.mode.strictness, facts_.home(), doubt);
    if (doubt != Doubt::all) return found;
  } else if (target.kind == Kind::path) {
    found = in_path_target(target, subject, context);
  } else if (target.kind == Kind::name) {
    found = name_truth(target.text, subject);
  } else {
    found = host_truth(target, subject, context);
  }
  return context.needs_evidence ? truth(found == Truth::yes) : found;
}

Truth Membership::in_set(const Target& set, const Subject& subject, const MatchContext& context) {
  const bool is_computed = facts_.policy().computed_set(set, *context.part) != ComputedSet::none;
  Truth found = !is_computed ? Truth::no : in_computed_set(set, subject, context);
  if (context.needs_evidence) found = truth(found == Truth::yes);
  if (found == Truth::yes) return found;
  for_each_definition(set, context, [&](const Targets& targets, const MatchContext& inner) {
    if (found != Truth::yes) found = either(found, contains(targets, subject, inner));
  });
  return found;
}

Truth Membership::in_computed_set(const Target& set, const Subject& subject, const MatchContext& context) {
  if (set.computed == ComputedSet::backups) return is_backup_of_secret(subject, context);
  if (Contents::kSets.has(set.computed)) {
    if (!contents_) contents_ = std::make_unique<Contents>(*this);
    return contents_->contains(set.computed, subject);
  }
  if (subject.remote || subject.shape == Shape::files_around) return Truth::no;
  if (set.computed == ComputedSet::new_paths || set.computed == ComputedSet::unsaved) {
    if (subject.on_disk.empty()) return Truth::maybe;
    if (set.computed == ComputedSet::new_paths) {
      return truth(facts_.kind(subject.on_disk) == FileKind::missing);
    }
    return truth(unsaved_work().is_unsaved(subject.on_disk, subject.by_script));
  }
  if (set.computed == ComputedSet::expendable_history)
    return truth(!subject.on_disk.empty() && unsaved_work().is_expendable_history(subject.on_disk));
  const auto in_root = [&](const std::string& root) {
    const bool itself = set.itself || context.itself;
    if (root.empty()) return Truth::no;
    if (itself || subject.has_hole || root.ends_with('/'))
      return place_truth(glob_escape(root), subject, itself, context);
    return any_spelling(
        subject, [&](std::string_view path) { return truth(context.in_some_case(path, root, is_within)); });
  };
  // Most paths are in the main work tree, which is known without a look at the disk.
  Truth found = set.computed == ComputedSet::project ? in_root(facts_.query().project) : Truth::no;
  if (found == Truth::yes) return found;
  for (const std::string& root : facts_.roots(set.computed)) found = either(found, in_root(root));
  return found;
}

const std::vector<const Target*>& Membership::backup_names() {
  if (backup_names_.empty()) backup_names_ = facts_.policy().members_of("secrets.backup-names");
  return backup_names_;
}

Truth Membership::is_backup_of_secret(const Subject& subject, const MatchContext& context) {
  if (subject.shape == Shape::files_around) return Truth::no;
  Subject original = subject;
  for (std::string& path : original.spellings) {
    // The file, or the folder that holds it.
    const std::string_view folder = parent_path(path);
    path = join_path(join_path(parent_path(folder), original_name(base_name(folder), backup_names())),
                     original_name(base_name(path), backup_names()));
  }
  if (original.spellings == subject.spellings) return Truth::no;
  original.keys.clear();
  original = prepared(std::move(original));
  return either(contains(BuiltinSet("secrets.by-name").targets(), original, context),
                contains(BuiltinSet("secrets").targets(), original, context));
}

const LinkedTargets& Membership::linked_targets() {
  if (!linked_targets_) linked_targets_ = find_linked_targets(facts_);
  return *linked_targets_;
}

Truth Membership::in_path_target(const Target& target, const Subject& subject, const MatchContext& context) {
  if (subject.shape == Shape::files_around) {
    return subject.on_disk.empty() ? Truth::maybe : truth(facts_.exists_around(target, subject.on_disk));
  }
  if (subject.remote && target.anchor == Target::Anchor::policy_folder) return Truth::no;
  Truth found = Truth::no;
  for_each_glob(target, subject, context, [&](std::string_view glob) {
    found = either(found, in_glob(glob, target, subject, context));
  });
  return found;
}

Truth Membership::in_glob(std::string_view glob, const Target& target, const Subject& subject,
                          const MatchContext& context) {
  const bool itself = target.itself || context.itself;
  const Truth found = place_truth(glob, subject, itself, context);
  // What is said of a folder called `build` is not meant for a project that lies in one.
  const std::string& project = facts_.query().project;
  if (found != Truth::no && context.is_exact() && glob.starts_with("/**/") && !project.empty() &&
      path_matches(glob.substr(0, glob.find("/**", 1)), project, Extent::with_contents)) {
    std::string_view shared = project;
    while (shared.size() > 1 && !is_within(subject.spellings.front(), shared)) shared = parent_path(shared);
    if (shared.size() > 1) return in_glob(glob_escape(shared).append(glob), target, subject, context);
  }
  if (found == Truth::no || !target.folders_only || subject.shape == Shape::path_inside) return found;

  const auto is_below = [&](std::string_view path) {
    return truth(path_fits(glob, parent_path(path), Extent::with_contents, context));
  };
  if (!itself && any_spelling(subject, is_below) == Truth::yes) return found;
  const FileKind kind = subject.on_disk.empty() ? FileKind::missing : facts_.kind(subject.on_disk);
  if (kind != FileKind::missing) return both(found, truth(kind == FileKind::folder));
  return both(found, subject.may_be_folder ? Truth::yes : subject.on_disk.empty() ? Truth::maybe : Truth::no);
}

}  // namespace seatbelt
