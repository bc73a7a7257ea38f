// What stands twice, and what stands unused.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "authoring/lint/checks.hpp"
#include "lang/codes.hpp"
#include "lang/walk.hpp"
#include "text/strings.hpp"

namespace seatbelt::lint {
namespace {

using syntax::Condition;

template <class Range, class Key>
std::string key_of_all(const Range& parts, const Key& key) {
  std::set<std::string> keys;
  for (const auto& part : parts) keys.emplace(key(part));
  return fmt::format("[{}]", join(keys, "\n"));
}

std::string key_of_effects(const std::vector<EffectKind>& effects) {
  return key_of_all(effects, [](EffectKind kind) { return name_of(kind); });
}

std::string key_of_rule(const syntax::Rule& rule) {
  return fmt::format("{} {} {} {} [{}] {}", rule.is_default, name_of(rule.decision),
                     key_of_effects(rule.effects), key_of(rule.targets),
                     join(conjuncts_of(rule.conditions), "\n"),
                     key_of_all(rule.overrides, [](const syntax::Token& name) { return name.text; }));
}

void add_conjuncts(const std::vector<Condition>& conditions, std::set<std::string>& keys) {
  for (const Condition& condition : conditions) {
    if (condition.kind == Condition::Kind::all) {
      add_conjuncts(condition.operands, keys);
    } else {
      keys.insert(key_of(condition));
    }
  }
}

/// The sets that rules name, directly or through other sets.
std::set<std::string_view> sets_in_use(const std::vector<Specimen>& specimens) {
  std::set<std::string_view> used, defined;
  std::vector<std::string_view> pending;
  std::multimap<std::string_view, const syntax::Targets*> members;
  const auto use = [&](const syntax::Targets& targets) {
    syntax::for_each_target(targets, [&](const syntax::Target& target) {
      if (syntax::names_set(target) && used.insert(target.token.text).second)
        pending.push_back(target.token.text);
    });
  };
  for (const Specimen& specimen : specimens) {
    for (const syntax::File& file : specimen.files) {
      for (const syntax::Set& set : file.sets) {
        members.emplace(set.name.text, &set.targets);
        if (set.type) defined.insert(set.name.text);
      }
      for (const syntax::Rule& rule : file.rules) {
        use(rule.targets);
        syntax::for_each_fact(rule.conditions, [&](const Condition& fact) { use(fact.targets); });
      }
    }
  }
  // A set from a farther layer is taken to be in use there.
  for (const auto& [name, targets] : members) {
    if (!defined.contains(name)) use(*targets);
  }
  while (!pending.empty()) {
    auto [member, end] = members.equal_range(pending.back());
    pending.pop_back();
    for (; member != end; ++member) use(*member->second);
  }
  return used;
}

}  // namespace

std::string key_of(const syntax::Target& target) {
  const syntax::Token& token = target.token;
  const std::string text =
      token.kind == syntax::Token::Kind::pattern ? join(split_words(token.text), " ") : token.text;
  return fmt::format("{}{}{}", int{target.itself}, static_cast<int>(token.kind), text);
}

std::string key_of(const syntax::Targets& targets) {
  const auto key = [](const syntax::Target& target) { return key_of(target); };
  return key_of_all(targets.included, key) + key_of_all(targets.excepted, key);
}

std::string key_of(const Condition& condition) {
  return fmt::format(
      "{} {} {} {} {}", static_cast<int>(condition.kind), condition.key.text,
      key_of_effects(condition.effects), key_of(condition.targets),
      key_of_all(condition.operands, [](const Condition& operand) { return key_of(operand); }));
}

std::vector<std::string> conjuncts_of(const std::vector<Condition>& conditions) {
  std::set<std::string> keys;
  add_conjuncts(conditions, keys);
  return {keys.begin(), keys.end()};
}

void check_duplicates(const Specimen& specimen, Diagnostics& findings) {
  std::map<std::string, const Rule*> rules;
  specimen.for_each_rule([&](const syntax::File& file, const syntax::Rule& written, const Rule& rule) {
    const auto [first, is_new] = rules.try_emplace(key_of_rule(written), &rule);
    if (is_new) return;
    report(findings, Code::duplicate, file.source, written.span,
           fmt::format("this rule repeats {}", cite_here(*first->second)), "remove one of them");
  });
  for (const syntax::File& file : specimen.files) {
    std::set<std::string> uses;
    for (const syntax::Use& use : file.uses) {
      if (uses.insert(key_of(syntax::Target{use.what})).second) continue;
      report(findings, Code::duplicate, file.source, use.what.span,
             fmt::format("{} is used twice", cited(use.what.text)), "remove this `use`");
    }
  }
}

void check_unused_sets(const std::vector<Specimen>& specimens, Diagnostics& findings) {
  const std::set<std::string_view> used = sets_in_use(specimens);
  for (const Specimen& specimen : specimens) {
    // Built-in sets are there for users' rules, and a rule with an error may name any set.
    if (specimen.is_shipped || has_errors(specimen.diagnostics)) continue;
    for (const syntax::File& file : specimen.files) {
      for (const syntax::Set& set : file.sets) {
        if (!set.type || used.contains(set.name.text)) continue;
        report(findings, Code::unused_set, file.source, set.name.span,
               fmt::format("no rule uses the set {}", cited(set.name.text)),
               "name it among a rule's targets, or remove it");
      }
    }
  }
}

}  // namespace seatbelt::lint
