#include "authoring/suggest.hpp"

#include <algorithm>
#include <compare>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string_view>

#include "authoring/import/import.hpp"
#include "authoring/replay.hpp"
#include "base/format.hpp"
#include "base/glob.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "guard/assess.hpp"
#include "host/places.hpp"
#include "secrets/redact.hpp"

namespace seatbelt {
namespace {

// The narrowest `allow` rule for effects that the user approved.

/// What approved effects must share to go into one rule.
struct RuleStem {
  EffectKind kind = EffectKind::run;
  /// A command's words but for the last, or a path's folder.
  std::vector<std::string> start;
  /// The rules that asked, and those of them that an `allow` does not lift by itself.
  std::set<std::string> askers, overrides;
  /// Where it must be scoped to a project, because its target does not say where it applies.
  std::string project;
  /// For a whole tree: the one command that may touch it, and the folder in which that ran.
  std::vector<std::string> cause;
  std::string folder;
  /// A name for each of its places, which is a hole if the place is not known.
  std::vector<std::string> places;
  /// On another machine or in a container: the command that leads there.
  std::vector<std::string> way_in;

  auto operator<=>(const RuleStem&) const = default;
};

struct ApprovedEffect {
  RuleStem stem;
  /// The last word, the file's name, or the whole host or name.
  std::string end;
};

using syntax::Type;

bool looks_back(const flat::List<Condition>& conditions) {
  return std::any_of(conditions.begin(), conditions.end(), [](const Condition& condition) {
    return !condition.effects.empty() || looks_back(condition.operands);
  });
}

/// Whether a policy can hold the text as it is.
bool can_be_written(const std::string& text) {
  constexpr std::size_t kLongest = 200;
  return !text.empty() && text.size() <= kLongest && text != "..." && printable(text) == text &&
         text.find_first_of("`{") == text.npos && !contains(text, kRedacted) && redact(text) == text;
}

std::vector<std::string> words_of(const Command& command) {
  const auto first_name = [](const std::string& names) { return names.substr(0, names.find(' ')); };
  std::vector<std::string> words{command.foreign_path.value_or(first_name(command.names))};
  for (const std::string& names : command.subcommands) words.push_back(first_name(names));
  // An undeclared option keeps its place, since the operand after it may be its value.
  const auto add_options = [&](std::optional<std::uint32_t> before) {
    for (const Option& option : command.options) {
      const bool keeps_place = !option.declared && option.next_operand;
      if ((keeps_place ? option.next_operand : std::nullopt) != before) continue;
      words.push_back(option.names.substr(option.names.rfind(' ') + 1));
      if (option.value && words.back().starts_with("--")) {
        words.back() += '=' + option.value->text;
      } else if (option.value) {
        words.push_back(option.value->text);
      }
    }
  };
  add_options(std::nullopt);
  for (std::uint32_t at = 0; at < command.operands.size(); ++at) {
    add_options(at);
    words.push_back(command.operands[at].text);
  }
  return words;
}

/// What a rule would have to spell, in parts; none if the effect has no target that can be named.
std::vector<std::string> parts_of(const Effect& effect, const Analysis& analysis) {
  const std::string& target = effect.target.text;
  if (effect.kind == EffectKind::run) return words_of(analysis.commands[effect.command]);
  if (effect.kind == EffectKind::eval || target == "*") return {};
  if (syntax::type_of(effect.kind) == Type::paths) {
    if (effect.remote) return {};
    return {std::string(parent_path(target)), std::string(base_name(target))};
  }
  if (effect.port == 0) return {target};
  return {format_text(fmt::runtime(contains(target, ':') ? "[{}]:{}" : "{}:{}"), target, effect.port)};
}

bool add_askers(const std::vector<RuleMatch>& matches, const EffectVerdict& effect_verdict, RuleStem& stem) {
  if (effect_verdict.layer == Layer::administrator) return false;
  for (const RuleMatch& match : matches) {
    const Rule& rule = *match.rule;
    if (match.overridden_by != nullptr || rule.decision < Decision::review) continue;
    if (rule.decision == Decision::deny || rule.is_protected || looks_back(rule.conditions)) return false;
    // The user's policy cannot override a nearer rule, or one that has no name.
    if (!rule.is_default && (rule.name.empty() || effect_verdict.layer == Layer::project)) return false;
    stem.askers.insert(label_of(rule));
    if (!rule.is_default) stem.overrides.emplace(rule.name);
  }
  return true;
}

/// Settings may have changed since the approval, so a name counts only if the user was shown it.
bool add_places(EffectId id, const Assessment& assessment, const LogEntry& entry, RuleStem& stem) {
  const Effect& effect = assessment.analysis.effects[id];
  if (syntax::type_of(effect.kind) == Type::domains && !effect.remote) return true;
  const EffectId decisive = assessment.verdict.effect;
  std::vector<std::string> seen;
  if (contains(entry.decision.reason, '(' + describe(entry.call, assessment, decisive) + ')'))
    std::ranges::transform(place_names(assessment, decisive), std::back_inserter(seen), &Place::Name::text);
  const std::string typed = entry.call.command() != nullptr ? *entry.call.command() : "";
  for (const std::string_view word : split_words(typed, " \t\n'\"=@:/")) seen.emplace_back(word);
  for (const Place& place : assessment.analysis.places_of(effect)) {
    const std::string& name = stem.places.emplace_back(place.names.front().text);
    if (std::ranges::count(seen, name) == 0 || (name != std::string{kHole} && !can_be_written(name)))
      return false;
  }
  return true;
}

bool add_scope(const Effect& effect, const Analysis& analysis, std::string_view project, RuleStem& stem) {
  if (effect.command == kNoCommand) return !effect.recursive;
  const Command& command = analysis.commands[effect.command];
  const bool depends_on_place =
      effect.kind == EffectKind::run || effect.kind == EffectKind::push || effect.kind == EffectKind::sql;
  const Command* local = &command;
  while (local->remote && local->parent != kNoCommand) local = &analysis.commands[local->parent];
  if ((depends_on_place || effect.remote) && is_within(local->folder->text, project)) stem.project = project;
  if (effect.remote) stem.way_in = words_of(*local);
  if (!effect.recursive) return std::ranges::all_of(stem.way_in, can_be_written);
  stem.cause = words_of(command);
  stem.folder = command.folder->text;
  return can_be_written(stem.folder) && std::ranges::all_of(stem.cause, can_be_written);
}

/// The word must be one that `can_be_written`.
std::string literal_word(std::string_view word) { return pattern_word(glob_escape(word)).value(); }

template <class Spell>
std::vector<std::string> each(const std::vector<std::string>& texts, Spell spell) {
  std::vector<std::string> spelled(texts.size());
  std::ranges::transform(texts, spelled.begin(), spell);
  return spelled;
}

std::string targets_of(const RuleStem& stem, const std::vector<std::string>& ends, std::string_view home) {
  if (stem.kind == EffectKind::run) {
    std::vector<std::string> words = each(stem.start, literal_word);
    const std::string choices = join(each(ends, literal_word), "|");
    words.push_back(ends.size() == 1 ? choices : '(' + choices + ')');
    return '`' + join(words, " ") + '`';
  }
  const auto target_of = [&](const std::string& end) {
    if (syntax::type_of(stem.kind) == Type::domains) return policy_string(end);
    if (stem.start.empty()) return policy_string(glob_escape(end));
    // A path that was not approved as a tree may still be a folder.
    const std::string path = under_home(join_path(stem.start.front(), end), home);
    return (stem.cause.empty() ? "itself " : "") + policy_string(glob_escape(path));
  };
  return join(each(ends, target_of), ", ");
}

/// A call that has the effect, as the policy language spells an example.
std::string example_of(const RuleStem& stem, const std::string& end, std::string_view home) {
  const std::string path = stem.start.empty() ? end : under_home(join_path(stem.start.front(), end), home);
  switch (stem.kind) {
    case EffectKind::run: {
      std::vector<std::string> words = stem.start;
      words.push_back(end);
      return policy_string(join(each(words, shell_quote), " "));
    }
    case EffectKind::remove:
      return policy_string(path.starts_with("~/") ? "rm ~/" + shell_quote(path.substr(2))
                                                  : "rm " + shell_quote(path));
    case EffectKind::connect:
    case EffectKind::send:
      return policy_string("curl -d x " + shell_quote(end));
    case EffectKind::push:
      return policy_string("git push origin " + shell_quote(end));
    case EffectKind::sql:
      return policy_string("sqlite3 app.db " + shell_quote(end));
    case EffectKind::getenv:
      return policy_string("echo $" + end);
    default:
      return format_text("{} {}", name_of(stem.kind), policy_string(path));
  }
}

/// One for each effect that asked. Nothing if some ask has no narrow cure: it is protected, or about
/// something unknown or about where data came from. The assessment must have its matches.
std::optional<std::vector<ApprovedEffect>> approved_effects(const Assessment& assessment,
                                                            const LogEntry& entry) {
  if (assessment.cause != Assessment::Cause::rule) return std::nullopt;
  const auto matches = matches_by_effect(assessment);
  std::vector<ApprovedEffect> approved;
  for (EffectId id = 0; id < matches.size(); ++id) {
    if (assessment.verdict.effect_verdicts[id].decision < Decision::review) continue;
    const Effect& effect = assessment.analysis.effects[id];
    RuleStem stem{.kind = effect.kind, .start = parts_of(effect, assessment.analysis)};
    const bool can_be_named = id < assessment.first_hidden && !stem.start.empty() &&
                              std::ranges::all_of(stem.start, can_be_written);
    if (!can_be_named || !add_askers(matches[id], assessment.verdict.effect_verdicts[id], stem))
      return std::nullopt;
    if (!add_scope(effect, assessment.analysis, entry.decision.project, stem) ||
        !add_places(id, assessment, entry, stem))
      return std::nullopt;
    std::string end = std::move(stem.start.back());
    stem.start.pop_back();
    approved.push_back({std::move(stem), std::move(end)});
  }
  return approved;
}

/// `ends` must not be empty.
std::string narrow_rule(std::string_view name, const RuleStem& stem, const std::vector<std::string>& ends,
                        std::string_view home) {
  // A cause spells its paths as this machine does, and examples are judged on one with another home.
  if (!stem.cause.empty()) home = {};
  std::string text = format_text("allow {}: {} {}\n", name, name_of(stem.kind), targets_of(stem, ends, home));
  std::string context;
  if (!stem.project.empty()) {
    text += format_text("  when {} {}\n", stem.way_in.empty() ? "cwd" : "started-in",
                        policy_string(glob_escape(under_home(stem.project, home))));
    context = " with cwd " + policy_string(under_home(stem.project, home));
  }
  if (!stem.cause.empty()) text += format_text("  when by `{}`\n", join(each(stem.cause, literal_word), " "));
  const auto place = [](const std::string& name) {
    return name[0] == kHole ? "unknown" : policy_string(glob_escape(name));
  };
  if (!stem.places.empty()) text += format_text("  when on {}\n", join(each(stem.places, place), ", "));
  if (!stem.way_in.empty()) {
    text += format_text("  when remote and under `{}`\n", join(each(stem.way_in, literal_word), " "));
  } else if (stem.kind != EffectKind::tool) {
    text += stem.kind == EffectKind::sql && stem.places.empty() ? "  unless remote or on any\n"
                                                                : "  unless remote\n";
  }
  if (!stem.overrides.empty()) text += format_text("  overrides {}\n", join(stem.overrides, ", "));
  // The machine of the examples has none of the user's settings.
  if (!stem.places.empty() || !stem.way_in.empty()) return text;
  if (!stem.cause.empty()) {
    const std::string path = join_path(stem.start.front(), ends.front());
    return text + format_text("  matches {} with cwd {} with folder {}\n  ignores {}\n",
                              policy_string(join(each(stem.cause, shell_quote), " ")),
                              policy_string(stem.folder), policy_string(path),
                              example_of(stem, ends.front(), home));
  }
  text += format_text("  matches {}{}\n", example_of(stem, ends.front(), home), context);
  const std::string other = syntax::type_of(stem.kind) == Type::domains ? "other.example" : "other";
  if (std::ranges::count(ends, other) == 0)
    text += format_text("  ignores {}{}\n", example_of(stem, other, home), context);
  return text;
}

/// The ids of the approved calls.
using Consents = std::set<std::string>;

/// What the log shows of the user's approvals.
struct Approved {
  Consents ids;
  std::map<RuleStem, std::map<std::string, Consents>> by_stem_and_end;
};

bool is_question(Decision decision) { return decision == Decision::ask || decision == Decision::review; }

Approved gather(const std::string& log_folder, const LogFilter& filter, Suggestions& suggestions) {
  Approved approved;
  LogReader(log_folder, filter).read_new([&](const LogEntry& entry, std::string_view) {
    if (entry.is_approval) approved.ids.insert(entry.decision.id);
  });
  Replayer replayer;
  LogReader(log_folder, filter).read_new([&](const LogEntry& entry, std::string_view) {
    if (!entry.is_verdict() || entry.is_cut || !approved.ids.contains(entry.decision.id)) return;
    const Assessment now = replayer.under_present(entry, Detail::matches);
    if (is_question(now.decision)) {
      ++suggestions.approved;
      const auto effects = approved_effects(now, entry);
      if (!effects) ++suggestions.uncoverable;
      for (const ApprovedEffect& effect : effects.value_or(std::vector<ApprovedEffect>{})) {
        approved.by_stem_and_end[effect.stem][effect.end].insert(entry.decision.id);
      }
    }
    replayer.remember(entry, now);
  });
  return approved;
}

/// The ends that were each approved often enough. Failing that, all of them, if they are the last
/// words of one long command or the files of one folder.
std::vector<std::string> chosen_ends(const RuleStem& stem, const std::map<std::string, Consents>& ends,
                                     std::size_t fewest) {
  constexpr std::size_t kMostEnds = 12;
  std::vector<std::string> often, all;
  for (const auto& [end, consents] : ends) {
    all.push_back(end);
    if (consents.size() >= fewest) often.push_back(end);
  }
  const bool are_alike =
      stem.start.size() >= (stem.kind == EffectKind::run ? 3 : 1) && all.size() <= kMostEnds;
  return often.empty() && are_alike ? all : often;
}

std::string fresh_name(const RuleStem& stem, const std::string& end, std::set<std::string>& taken) {
  std::vector<std::string> words = stem.start;
  words.push_back(end);
  if (stem.kind != EffectKind::run) words = {std::string(name_of(stem.kind)), end};
  words.resize(std::min<std::size_t>(words.size(), 2));
  std::string plain = lower(join(words, " "));
  std::ranges::replace_if(plain, std::not_fn(is_identifier_char), ' ');
  const std::string start = "approved." + join(split_words(plain), "-");
  std::string name = start;
  for (int number = 2; !taken.insert(name).second; ++number) name = start + '-' + std::to_string(number);
  return name;
}

std::set<std::string> names_in_force(const Host& host) {
  std::set<std::string> names;
  const Layers layers = load_layers({}, host);
  for (const Policy::Part& part : layers.all().parts) {
    for (const Rule& rule : part.unit->rules) names.emplace(rule.name);
  }
  return names;
}

std::vector<SuggestedRule> draft(const Approved& approved, std::size_t fewest, const Host& host) {
  std::set<std::string> names = names_in_force(host);
  std::vector<SuggestedRule> rules;
  for (const auto& [stem, all_ends] : approved.by_stem_and_end) {
    const std::vector<std::string> ends = chosen_ends(stem, all_ends, fewest);
    Consents consents;
    for (const std::string& end : ends) consents.insert(all_ends.at(end).begin(), all_ends.at(end).end());
    if (ends.empty() || consents.size() < fewest) continue;
    const std::string name = fresh_name(stem, ends.front(), names);
    rules.push_back({name,
                     narrow_rule(name, stem, ends, host.home()),
                     {stem.askers.begin(), stem.askers.end()},
                     consents.size()});
  }
  return rules;
}

/// Replays the whole log with the rules, and removes those that lift no ask or do lift a denial.
void try_out(std::vector<SuggestedRule>& rules, const Consents& approved, const std::string& log_folder,
             const Host& host) {
  Proposal proposal{.path = join_path(config_folder(host), "suggested.seatbelt"), .layer = Layer::user};
  for (const SuggestedRule& rule : rules) proposal.text += rule.text;
  Replayer replayer(proposal);
  std::set<std::string> lifting_denials;
  LogReader(log_folder, {}).read_new([&](const LogEntry& entry, std::string_view) {
    if (!entry.is_verdict() || entry.is_cut) return;
    const Assessment before = replayer.under_present(entry);
    const Assessment after =
        before.decision >= Decision::review ? replayer.under_proposal(entry) : Assessment{};
    for (SuggestedRule& rule : rules) {
      const auto is_its = [&](const EffectVerdict& effect_verdict) {
        return effect_verdict.rule != nullptr && effect_verdict.rule->name == rule.name;
      };
      if (after.decision >= before.decision || std::ranges::none_of(after.verdict.effect_verdicts, is_its))
        continue;
      if (before.decision == Decision::deny) lifting_denials.insert(rule.name);
      ++rule.lifted;
      if (entry.decision.verdict >= Decision::ask && !approved.contains(entry.decision.id))
        ++rule.lifted_unapproved;
    }
    replayer.remember(entry, before);
  });
  std::erase_if(rules, [&](const SuggestedRule& rule) {
    return rule.lifted == 0 || lifting_denials.contains(rule.name);
  });
}

}  // namespace

Suggestions suggest_rules(const std::string& log_folder, const LogFilter& filter,
                          std::size_t fewest_approvals) {
  const SystemHost host;
  Suggestions suggestions;
  const Approved approved = gather(log_folder, filter, suggestions);
  suggestions.rules = draft(approved, fewest_approvals, host);
  if (!suggestions.rules.empty()) try_out(suggestions.rules, approved.ids, log_folder, host);
  std::ranges::stable_sort(suggestions.rules, std::greater(), &SuggestedRule::approvals);
  return suggestions;
}

}  // namespace seatbelt
