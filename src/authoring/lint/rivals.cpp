// Rules that other rules always beat. The engine itself judges each rule's witnesses, so the cost
// follows the number of rules, not of pairs.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "authoring/lint/checks.hpp"
#include "authoring/lint/keys.hpp"
#include "authoring/lint/witness.hpp"
#include "lang/codes.hpp"
#include "text/strings.hpp"

namespace seatbelt::lint {
namespace {

/// Where both match.
bool beats(const Rule& rival, const Rule& rule) {
  if (rule.names_in_overrides(rival) || rival.names_in_overrides(rule)) return rival.names_in_overrides(rule);
  if (rival.is_default == rule.is_default) return rival.decision > rule.decision;
  const Rule& ordinary = rule.is_default ? rival : rule;
  const Rule& fallback = rule.is_default ? rule : rival;
  const bool review_yields = ordinary.decision == Decision::review && fallback.decision > Decision::review;
  return review_yields != rule.is_default;
}

struct Entry {
  const syntax::File* file;
  const syntax::Rule* written;
  const Rule* rule;
  std::vector<std::string> conjuncts;
  /// The same rule without its conditions.
  const Rule* bare = nullptr;
};

/// What one target of a rule meets, for one kind of effect.
struct Outcome {
  /// Whether the rule matches any of the target's witnesses.
  bool matches = false;
  bool is_complete = true;
  /// Rules that beat it on every witness that it matches: one of its own file, and one from outside.
  const Rule* own = nullptr;
  const Rule* outer = nullptr;
  /// For an `allow`: an outside rule that stops another effect of the same call, and that effect.
  const Rule* aside = nullptr;
  EffectKind aside_kind = EffectKind::run;
};

class Rivals {
 public:
  Rivals(const Specimen& specimen, Diagnostics& findings)
      : specimen_(specimen), findings_(findings), base_(specimen.policy) {
    specimen.for_each_rule([&](const syntax::File& file, const syntax::Rule& written, const Rule& rule) {
      entries_.push_back({&file, &written, &rule, conjuncts_of(written.conditions)});
      for (const std::string_view name : rule.overrides) overridden_.insert(name);
    });
    Unit without_rules = *base_.parts.back().unit;
    without_rules.rules_by_kind = {};
    without_rules.questions = {};
    base_.parts.back().unit = &arena_.keep(without_rules);
    compile_groups();
  }

  void check_all() {
    for (const Entry& entry : entries_) check(entry);
  }

 private:
  /// Rules with the same conditions match or fail together, so each group is compiled without them.
  void compile_groups() {
    std::map<std::vector<std::string>, std::vector<Entry*>> groups;
    for (Entry& entry : entries_) groups[entry.conjuncts].push_back(&entry);
    for (const auto& [conjuncts, members] : groups) {
      syntax::File file{members.front()->file->source};
      for (const Entry* entry : members) {
        file.rules.push_back({.decision = entry->written->decision,
                              .effects = entry->written->effects,
                              .targets = entry->written->targets,
                              .overrides = entry->written->overrides});
      }
      Diagnostics none;
      const Unit& unit = compile({&file, 1}, {}, arena_, none);
      units_[conjuncts] = &unit;
      for (std::size_t at = 0; at < members.size(); ++at) {
        members[at]->bare = &unit.rules[at];
        own_rules_[&unit.rules[at]] = members[at]->rule;
      }
    }
  }

  /// With the groups whose conditions hold whenever the rule's do.
  Policy policy_for(const Entry& entry) const {
    std::set<std::vector<std::string>> implied{{}, entry.conjuncts};
    for (const std::string& conjunct : entry.conjuncts) implied.insert({conjunct});
    Policy policy = base_;
    for (const auto& conjuncts : implied) {
      if (!units_.contains(conjuncts)) continue;
      policy.parts.push_back(base_.parts.back());
      policy.parts.back().unit = units_.at(conjuncts);
    }
    return policy;
  }

  static bool has_met(const Probe& result, const Rule* rule) {
    return std::ranges::any_of(result.meetings, [&](const Meeting& meeting) {
      return meeting.effect == result.effect && meeting.rule == rule;
    });
  }

  /// Whether the rule could match something that the rival leaves out.
  bool escapes(const Entry& entry, const Rule& rival, EffectKind kind, const Policy& policy) const {
    return std::ranges::any_of(rival.targets.excepted.targets, [&](const Target& exception) {
      const Witnesses witnesses = witnesses_of(exception, syntax::type_of(kind), policy, specimen_.folder);
      return !witnesses.is_complete || contains(exception.text, '*') ||
             std::ranges::any_of(witnesses.list, [&](const Witness& witness) {
               return has_met(probe(witness, kind, policy, specimen_.folder), entry.bare);
             });
    });
  }

  Outcome meet(const Entry& entry, const Probe& result, EffectKind kind, const Policy& policy) const {
    const Rule& rule = *entry.rule;
    Outcome met;
    for (const Meeting& meeting : result.meetings) {
      if (meeting.effect != result.effect || meeting.overridden_by != nullptr) continue;
      if (const auto own = own_rules_.find(meeting.rule); own != own_rules_.end()) {
        const Rule& rival = *own->second;
        const bool wins = met.own == nullptr && beats(rival, rule) && !overridden_.contains(rival.name);
        if (wins && !escapes(entry, rival, kind, policy)) met.own = &rival;
      } else if (!rule.is_default && beats(*meeting.rule, rule) &&
                 (rule.conditions.empty() || meeting.rule->conditions.empty())) {
        met.outer = meeting.rule;
      }
    }
    const Rule* decider = result.verdict.rulings[result.verdict.effect].rule;
    const bool is_plain_allow =
        rule.decision == Decision::allow && !rule.is_default && rule.conditions.empty();
    if (is_plain_allow && result.verdict.decision >= Decision::ask &&
        result.verdict.effect != result.effect && !own_rules_.contains(decider) &&
        !overridden_.contains(decider->name)) {
      met.aside = decider;
      met.aside_kind = result.analysis.effects[result.verdict.effect].kind;
    }
    return met;
  }

  Outcome try_target(const Entry& entry, const Target& target, EffectKind kind, const Policy& policy) const {
    const Witnesses witnesses = witnesses_of(target, syntax::type_of(kind), policy, specimen_.folder);
    Outcome outcome{.is_complete = witnesses.is_complete};
    for (const Witness& witness : witnesses.list) {
      const Probe result = probe(witness, kind, policy, specimen_.folder);
      if (!has_met(result, entry.bare)) continue;
      const Outcome met = meet(entry, result, kind, policy);
      if (!outcome.matches)
        outcome = {true, witnesses.is_complete, met.own, met.outer, met.aside, met.aside_kind};
      if (met.own == nullptr) outcome.own = nullptr;
      if (met.outer == nullptr) outcome.outer = nullptr;
      if (met.aside == nullptr && kind == EffectKind::run) outcome.aside = nullptr;
      if (outcome.own == nullptr && outcome.outer == nullptr && outcome.aside == nullptr) break;
    }
    return outcome;
  }

  void check(const Entry& entry) {
    const Policy policy = policy_for(entry);
    const Rule* winner = nullptr;
    bool may_decide = false, may_match = entry.rule->targets.excepted.targets.empty();
    std::set<const Rule*> reported;
    for (const EffectKind kind : entry.written->effects) {
      for (const Target& target : entry.rule->targets.included.targets) {
        const Outcome outcome = try_target(entry, target, kind, policy);
        may_match = may_match || outcome.matches || !outcome.is_complete || target.kind == Target::Kind::any;
        may_decide = may_decide || outcome.own == nullptr || !outcome.is_complete;
        if (winner == nullptr) winner = outcome.own;
        const Rule* outside = outcome.outer != nullptr ? outcome.outer : outcome.aside;
        if (outside != nullptr && !specimen_.is_shipped && reported.insert(outside).second)
          warn_defeated(entry, outcome, kind);
      }
    }
    if (!may_match) {
      warn(entry, Code::never_matches, "`except` takes back all that this rule names",
           "narrow the exception, or remove the rule");
    } else if (!may_decide) {
      warn(entry, Code::shadowed_rule,
           fmt::format("{} can never decide: {} always wins", cite_here(*entry.rule), cite_here(*winner)),
           fmt::format(
               "order means nothing; give that rule an `except`{}",
               winner->name.empty() ? "" : fmt::format(", or add `overrides {}` here", winner->name.view())));
    }
  }

  void warn_defeated(const Entry& entry, const Outcome& outcome, EffectKind kind) {
    const bool is_direct = outcome.outer != nullptr;
    const Rule& rival = is_direct ? *outcome.outer : *outcome.aside;
    const std::string message =
        is_direct ? fmt::format("{} wins over this `{}`", cite_here(rival), name_of(entry.rule->decision))
                  : fmt::format("{} still stops such a call, for its `{}` effect", cite_here(rival),
                                name_of(outcome.aside_kind));
    std::string help = fmt::format("to lift it here, add the line `overrides {}`", rival.name.view());
    if (rival.is_protected || rival.name.empty()) {
      help = rival.is_protected ? "that rule is protected, and nothing overrides it"
                                : "give that rule a name, and say `overrides` with it here";
    } else if (!is_direct) {
      const auto& targets = entry.written->targets.included;
      const std::string_view typed =
          Span{targets.front().token.span.begin, targets.back().token.span.end}.of(entry.file->source->text);
      help = fmt::format("to lift it, add: allow {} any when {} {} overrides {}", name_of(outcome.aside_kind),
                         kind == EffectKind::run ? "by" : "from read", join(split_words(typed), " "),
                         rival.name.view());
    }
    warn(entry, Code::defeated_by_builtin, message, help);
  }

  void warn(const Entry& entry, Code code, std::string message, std::string help) {
    report(findings_, code, entry.file->source, entry.written->span, std::move(message), std::move(help));
  }

  const Specimen& specimen_;
  Diagnostics& findings_;
  flat::Arena arena_;
  /// The specimen's policy without the specimen's rules.
  Policy base_;
  std::vector<Entry> entries_;
  std::map<std::vector<std::string>, const Unit*> units_;
  /// From a rule without its conditions to the real one.
  std::unordered_map<const Rule*, const Rule*> own_rules_;
  /// The names that some rule overrides. Such a rule does not always win.
  std::set<std::string_view> overridden_;
};

}  // namespace

void check_rivals(const Specimen& specimen, Diagnostics& findings) { Rivals(specimen, findings).check_all(); }

}  // namespace seatbelt::lint
