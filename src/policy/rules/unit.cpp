#include "policy/rules/unit.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/hash.hpp"

namespace seatbelt {
namespace {

using Kind = Condition::Kind;

enum class Cost : std::uint8_t { flag, matching, disk, history };

Cost cost_of(const Condition& condition) {
  const Kind kind = condition.kind;
  if (!condition.effects.empty()) return Cost::history;
  if (Flags{Kind::cwd, Kind::branch, Kind::exists, Kind::started_in, Kind::changes}.has(kind))
    return Cost::disk;
  if (!condition.operands.empty()) return cost_of(condition.operands.back());
  return condition.targets.included.targets.empty() ? Cost::flag : Cost::matching;
}

Label label_of(const Condition& condition, const syntax::Targets& targets) {
  Label label = extend_label(kEmptyHash, condition.kind == Kind::from   ? "from"
                                         : condition.kind == Kind::into ? "into"
                                                                        : "after");
  label = extend_label(label, std::to_string(condition.effects.bits()));
  if (condition.mode.strictness == Strictness::exact) label = extend_label(label, "exact");
  if (condition.mode.is_protected) label = extend_label(label, "protected");
  for (const auto* list : {&targets.included, &targets.excepted}) {
    label = extend_label(label, "list");
    for (const syntax::Target& target : *list) {
      label = extend_label(label, target.token.kind == syntax::Token::Kind::word ? "word" : "text");
      label = extend_label(extend_label(label, target.itself ? "itself" : ""), target.token.text);
    }
  }
  return label;
}

Condition compile_condition(const syntax::Condition& written, MatchMode mode, flat::Arena& arena) {
  Condition condition{.kind = written.kind, .mode = mode, .key = arena.text(written.key.text)};
  const MatchMode inner = written.kind == Kind::negation ? mode.opposite() : mode;
  condition.operands = compile_conditions(written.operands, inner, arena);
  condition.targets = compile_targets(written.targets, syntax::type_of(written), arena);
  for (const EffectKind kind : written.effects) condition.effects.add(kind);
  if (!condition.effects.empty()) condition.label = label_of(condition, written.targets);
  return condition;
}

/// The parts of a rule that only people read.
Rule describe_rule(const syntax::Rule& rule, const Source& source, const flat::Text& file,
                   flat::Arena& arena) {
  std::vector<flat::Text> overrides;
  overrides.reserve(rule.overrides.size());
  for (const syntax::Token& name : rule.overrides) overrides.push_back(arena.text(name.text));
  return {.name = rule.name ? arena.text(rule.name->text) : flat::Text(),
          .file = file,
          .line = source.line_of(rule.span.begin),
          .reason = rule.reason ? arena.text(rule.reason->text) : flat::Text(),
          .source = arena.text(rule.span.of(source.text)),
          .decision = rule.decision,
          .is_default = rule.is_default,
          .is_protected = rule.is_protected,
          .overrides = arena.list(overrides)};
}

std::vector<Rule> describe_rules(std::span<const syntax::File> files, flat::Arena& arena) {
  std::vector<Rule> rules;
  std::size_t count = 0;
  for (const syntax::File& file : files) count += file.rules.size();
  rules.reserve(count);
  for (const syntax::File& file : files) {
    const flat::Text path = arena.text(file.source->url.empty() ? file.source->path : file.source->url);
    for (const syntax::Rule& rule : file.rules)
      rules.push_back(describe_rule(rule, *file.source, path, arena));
  }
  return rules;
}

void gather_questions(const flat::List<Condition>& conditions, std::vector<Condition>& questions,
                      std::set<Label>& labels) {
  for (const Condition& condition : conditions) {
    gather_questions(condition.operands, questions, labels);
    if (!condition.effects.empty() && labels.insert(condition.label).second) questions.push_back(condition);
  }
}

void compile_rules(std::span<const syntax::File> files, std::vector<Rule>& rules, Unit& unit,
                   flat::Arena& arena) {
  std::array<std::vector<Index::Entry>, kEffects.terms.size()> entries;
  std::vector<Index::Entry> names;
  std::vector<Condition> questions;
  std::set<Label> labels;
  Keys keys;
  KeyPicker picker;
  std::uint32_t number = 0;
  for (const syntax::File& file : files) {
    for (const syntax::Rule& written : file.rules) {
      Rule& rule = rules[number];
      rule.targets = compile_targets(written.targets, syntax::type_of(written.effects.front()), arena);
      rule.conditions = compile_conditions(written.conditions, rule.mode(), arena);
      gather_questions(rule.conditions, questions, labels);
      if (written.name) names.push_back({name_glob_key(written.name->text), number});
      keys.clear();
      for (const Target& target : rule.targets.included.targets) picker.add_keys(target, keys);
      for (const EffectKind kind : written.effects) {
        rule.effects.add(kind);
        for (const Key key : keys) entries[static_cast<std::size_t>(kind)].push_back({key, number});
      }
      ++number;
    }
  }
  unit.rules = arena.list(rules);
  unit.rules_by_name = Index::of(names, arena);
  unit.questions = arena.list(questions);
  for (std::size_t kind = 0; kind < entries.size(); ++kind) {
    unit.rules_by_kind[kind] = Index::of(entries[kind], arena);
  }
}

/// By length first, so that a search seldom reads a name.
std::pair<std::size_t, std::string_view> order_of(std::string_view name) { return {name.size(), name}; }

flat::List<NamedSet> compile_sets(std::span<const syntax::File> files, const TypeOfSet& type_of_set,
                                  flat::Arena& arena) {
  std::map<std::string_view, syntax::Type> own;
  for (const syntax::File& file : files) {
    for (const syntax::Set& set : file.sets) {
      if (set.type) own.emplace(set.name.text, *set.type);
    }
  }
  std::vector<NamedSet> sets;
  for (const syntax::File& file : files) {
    for (const syntax::Set& set : file.sets) {
      const syntax::Type type = own.contains(set.name.text) ? own[set.name.text] : type_of_set(set.name.text);
      sets.push_back(
          {.type = type, .extends = !set.type, .targets = compile_targets(set.targets, type, arena)});
    }
  }
  // The names lie together, since a search by name touches several.
  auto compiled = sets.begin();
  for (const syntax::File& file : files) {
    for (const syntax::Set& set : file.sets) (compiled++)->name = arena.text(set.name.text);
  }
  // The `let` comes before the extensions of its set.
  std::ranges::stable_sort(sets, {},
                           [](const NamedSet& set) { return std::pair(order_of(set.name), set.extends); });
  return arena.list(sets);
}

}  // namespace

Label extend_label(Label label, std::string_view text) {
  // No UTF-8 holds the byte between the texts.
  return quick_hash('\xFF', quick_hash(text, label));
}

flat::List<Condition> compile_conditions(std::span<const syntax::Condition> conditions, MatchMode mode,
                                         flat::Arena& arena) {
  std::vector<Condition> compiled;
  compiled.reserve(conditions.size());
  for (const syntax::Condition& condition : conditions) {
    compiled.push_back(compile_condition(condition, mode, arena));
  }
  std::stable_sort(compiled.begin(), compiled.end(),
                   [](const Condition& a, const Condition& b) { return cost_of(a) < cost_of(b); });
  return arena.list(compiled);
}

const Rule* Unit::rule_named(std::string_view name) const {
  const Rule* found = nullptr;
  const Key key = name_glob_key(name);
  rules_by_name.for_each({&key, 1}, [&](std::uint32_t number) {
    if (rules[number].name == name) found = &rules[number];
  });
  return found;
}

std::span<const NamedSet> Unit::sets_named(std::string_view name) const {
  const auto [first, last] = std::ranges::equal_range(sets.begin(), sets.end(), order_of(name), {},
                                                      [](const NamedSet& set) { return order_of(set.name); });
  return {first, last};
}

bool Unit::lets(std::string_view name) const {
  const auto items = sets_named(name);
  return !items.empty() && !items.front().extends;
}

const Unit& compile(std::span<const syntax::File> files, std::span<const Unit* const> outer,
                    std::size_t peers, const TypeOfSet& type_of_set, flat::Arena& arena,
                    Diagnostics& diagnostics) {
  // The arena is filled from what a call needs least to what every call needs, so few pages are touched.
  Unit unit;
  std::vector<Rule> rules = describe_rules(files, arena);
  unit.libraries = compile_libraries(files, arena, diagnostics);
  std::vector<const Declarations*> outer_declarations;
  for (const Unit* earlier : outer) outer_declarations.push_back(&earlier->declarations);
  unit.declarations = compile_declarations(files, outer_declarations, peers, arena, diagnostics);
  unit.tokens = compile_token_shapes(files, arena, diagnostics);
  compile_rules(files, rules, unit, arena);
  unit.sets = compile_sets(files, type_of_set, arena);

  std::vector<flat::Text> packs;
  std::vector<Setting> settings;
  for (const syntax::File& file : files) {
    for (const syntax::Use& use : file.uses) {
      if (use.what.kind == syntax::Token::Kind::word) packs.push_back(arena.text(use.what.text));
    }
    for (const syntax::Setting& setting : file.settings) {
      settings.push_back({arena.text(setting.name.text), arena.text(setting.value.text)});
    }
  }
  unit.packs = arena.list(packs);
  unit.settings = arena.list(settings);
  return arena.keep(unit);
}

}  // namespace seatbelt
