#include "engine/judge.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "effect/limits.hpp"
#include "engine/examiner.hpp"
#include "engine/remove_repeats.hpp"

namespace seatbelt {
namespace {

/// A rule that applies to the effect at hand.
struct Match {
  const Rule* rule = nullptr;
  const Policy::Part* part = nullptr;
  Decision decision = Decision::pass;
  /// Only a match without doubt overrides other rules.
  bool certain = false;
  std::string detail;
  const Rule* overridden_by = nullptr;
};

/// The numbers of the rules that could match, in order.
std::vector<std::uint32_t> candidates(const Index& index, const Keys* keys) {
  std::vector<std::uint32_t> numbers;
  if (keys != nullptr) {
    index.for_each(*keys, [&](std::uint32_t number) { numbers.push_back(number); });
  } else {
    for (const Index::Entry& entry : index.entries) numbers.push_back(entry.item);
  }
  remove_repeats(numbers);
  return numbers;
}

std::optional<Match> try_rule(const Rule& rule, const Policy::Part& part, EffectId id,
                              const Analysis& analysis, Examiner& examiner) {
  const Effect& effect = analysis.effects[id];
  const bool is_dry_run = effect.kind == EffectKind::run && effect.command != kNoCommand &&
                          analysis.commands[effect.command].dry_run;
  if (is_dry_run && part.is_shipped() && rule.decision >= Decision::ask) return std::nullopt;
  const Truth needed = rule.decision == Decision::allow || effect.definite_only ? Truth::yes : Truth::maybe;

  // Paths can need a walk or git, so their conditions go first; other targets are the cheaper test.
  const bool is_path = syntax::type_of(effect.kind) == syntax::Type::paths;
  Truth conditions = is_path ? examiner.all_hold(rule.conditions, id, part) : Truth::yes;
  if (conditions < needed) return std::nullopt;
  Finding finding = examiner.footprint(id).meet(rule.targets, Reading::in(part, rule.stance(), true));
  if (finding.truth < needed || (finding.cut_short && part.is_shipped())) return std::nullopt;
  if (!is_path) conditions = examiner.all_hold(rule.conditions, id, part);
  if (conditions < needed) return std::nullopt;

  Match match{&rule, &part, rule.decision, both(finding.truth, conditions) == Truth::yes,
              std::move(finding.path)};
  if (finding.cut_short) {
    match.decision = std::min(rule.decision, Decision::ask);
    match.detail = "more than " + std::to_string(kMaxTreeEntries) + " entries, too many to check";
  } else if (is_path && examiner.facts().went_unchecked(examiner.footprint(id).on_disk())) {
    match.detail =
        "more than " + std::to_string(kMaxTreeEntries) + " tracked files, too many to check for unsaved work";
  }
  return match;
}

/// The administrator may override built-in rules; otherwise a part reaches those no nearer than itself.
bool may_override(const Match& strong, const Match& weak) {
  if (&strong == &weak || !strong.certain) return false;
  if (weak.rule->is_protected || weak.part->layer == Layer::administrator) return false;
  const auto rank = [](const Match& match) {
    return std::pair(std::max(match.part->layer, Layer::builtin), match.part->nearness);
  };
  return rank(strong) >= rank(weak);
}

void mark_overridden(std::vector<Match>& matches) {
  std::multimap<std::string_view, const Match*> overriders;
  for (const Match& strong : matches) {
    for (const std::string_view name : strong.rule->overrides) overriders.emplace(name, &strong);
  }
  if (overriders.empty()) return;
  for (Match& weak : matches) {
    for (auto [entry, end] = overriders.equal_range(weak.rule->name); entry != end; ++entry) {
      if (may_override(*entry->second, weak)) weak.overridden_by = entry->second->rule;
    }
  }
}

/// Among equally strict rules, the one that is shown is the hardest to lift, and then the nearest.
auto precedence(const Match& match) {
  const Policy::Part& part = *match.part;
  return std::tuple(match.decision, match.rule->is_protected || part.layer == Layer::administrator,
                    match.certain, !part.is_shipped(), part.layer, part.nearness);
}

Ruling ruling_of(std::vector<Match>& matches) {
  Match* ordinary = nullptr;
  Match* fallback = nullptr;
  for (Match& match : matches) {
    Match*& best = match.rule->is_default ? fallback : ordinary;
    if (match.overridden_by == nullptr && (best == nullptr || precedence(match) > precedence(*best)))
      best = &match;
  }
  const bool review_yields = ordinary != nullptr && ordinary->decision == Decision::review &&
                             fallback != nullptr && fallback->decision > Decision::review;
  Match* winner = ordinary == nullptr || review_yields ? fallback : ordinary;
  if (winner == nullptr) return {};
  return {winner->decision, winner->rule, winner->part->layer, std::move(winner->detail)};
}

std::vector<Match> matches_of(EffectId id, const Policy& policy, const Situation& situation,
                              Examiner& examiner) {
  std::vector<Match> matches;
  const auto kind = static_cast<std::size_t>(situation.analysis.effects[id].kind);
  for (const Policy::Part& part : policy.parts) {
    const Index& index = part.unit->rules_by_kind[kind];
    if (index.entries.empty()) continue;
    for (const auto number :
         candidates(index, situation.exhaustive ? nullptr : examiner.footprint(id).keys(part))) {
      auto match = try_rule(part.unit->rules[number], part, id, situation.analysis, examiner);
      if (match) matches.push_back(std::move(*match));
    }
  }
  mark_overridden(matches);
  return matches;
}

}  // namespace

Verdict judge(const Policy& policy, const Situation& situation, std::vector<Meeting>* meetings) {
  Examiner examiner(policy, situation);
  Verdict verdict;
  verdict.rulings.reserve(situation.analysis.effects.size());
  for (EffectId id = 0; id < situation.analysis.effects.size(); ++id) {
    std::vector<Match> matches = matches_of(id, policy, situation, examiner);
    for (const Match& match : matches) {
      if (meetings != nullptr) meetings->push_back({id, match.rule, match.overridden_by});
    }
    verdict.rulings.push_back(ruling_of(matches));
    if (verdict.rulings.back().decision > verdict.decision) {
      verdict.decision = verdict.rulings.back().decision;
      verdict.effect = id;
    }
  }
  verdict.traces = examiner.traces();
  return verdict;
}

}  // namespace seatbelt
