#include "engine/unit.hpp"

#include <algorithm>
#include <vector>

#include "engine/key_picker.hpp"

namespace seatbelt {
namespace {

/// The parts of a rule that only people read.
Rule describe_rule(const syntax::Rule& rule, const Source& source, const flat::Text& file,
                   flat::Arena& arena) {
  std::vector<flat::Text> overrides;
  overrides.reserve(rule.overrides.size());
  for (const syntax::Token& name : rule.overrides) overrides.push_back(arena.text(name.text));
  return {.name = rule.name ? arena.text(rule.name->text) : flat::Text(),
          .file = file,
          .reason = rule.reason ? arena.text(rule.reason->text) : flat::Text(),
          .source = arena.text(rule.span.of(source.text)),
          .decision = rule.decision,
          .is_default = rule.is_default,
          .is_protected = rule.is_protected,
          .overrides = arena.list(overrides)};
}

std::vector<Rule> describe_rules(std::span<const syntax::File> files, flat::Arena& arena) {
  std::vector<Rule> rules;
  for (const syntax::File& file : files) {
    const flat::Text path = arena.text(file.source->path);
    std::uint32_t line = 1;
    std::uint32_t counted_to = 0;
    for (const syntax::Rule& rule : file.rules) {
      line += std::ranges::count(Span{counted_to, rule.span.begin}.of(file.source->text), '\n');
      counted_to = rule.span.begin;
      rules.push_back(describe_rule(rule, *file.source, path, arena));
      rules.back().line = line;
    }
  }
  return rules;
}

void gather_questions(const flat::List<Condition>& conditions, std::vector<Condition>& questions) {
  for (const Condition& condition : conditions) {
    gather_questions(condition.operands, questions);
    const bool is_new = condition.effects != 0 &&
                        std::ranges::find(questions, condition.label, &Condition::label) == questions.end();
    if (is_new) questions.push_back(condition);
  }
}

void compile_rules(std::span<const syntax::File> files, std::vector<Rule>& rules, Unit& unit,
                   flat::Arena& arena) {
  std::array<std::vector<Index::Entry>, kEffectNames.size()> entries;
  std::vector<Condition> questions;
  Keys keys;
  KeyPicker picker;
  std::uint32_t number = 0;
  for (const syntax::File& file : files) {
    for (const syntax::Rule& written : file.rules) {
      Rule& rule = rules[number];
      rule.targets = compile_targets(written.targets, syntax::type_of(written.effects.front()), arena);
      rule.conditions = compile_conditions(written.conditions, rule.stance(), arena);
      gather_questions(rule.conditions, questions);
      keys.clear();
      for (const Target& target : rule.targets.included.targets) picker.add_keys(target, keys);
      for (const EffectKind kind : written.effects) {
        for (const Key key : keys) entries[static_cast<std::size_t>(kind)].push_back({key, number});
      }
      ++number;
    }
  }
  unit.rules = arena.list(rules);
  unit.questions = arena.list(questions);
  for (std::size_t kind = 0; kind < entries.size(); ++kind) {
    unit.rules_by_kind[kind] = Index::of(entries[kind], arena);
  }
}

/// The type that the `let` of a set gave it.
syntax::Type type_of_set(std::string_view name, std::span<const syntax::File> files,
                         std::span<const Unit* const> outer) {
  for (const Unit* unit : outer) {
    if (const auto sets = unit->sets_named(name); !sets.empty()) return sets.front().type;
  }
  for (const syntax::File& file : files) {
    for (const syntax::Set& set : file.sets) {
      if (set.type && set.name.text == name) return *set.type;
    }
  }
  return syntax::Type::paths;
}

flat::List<NamedSet> compile_sets(std::span<const syntax::File> files, std::span<const Unit* const> outer,
                                  flat::Arena& arena) {
  std::vector<NamedSet> sets;
  for (const syntax::File& file : files) {
    for (const syntax::Set& set : file.sets) {
      const syntax::Type type = set.type ? *set.type : type_of_set(set.name.text, files, outer);
      sets.push_back(
          {.type = type, .extends = !set.type, .targets = compile_targets(set.targets, type, arena)});
    }
  }
  // The names lie together, since a search by name touches several.
  auto compiled = sets.begin();
  for (const syntax::File& file : files) {
    for (const syntax::Set& set : file.sets) (compiled++)->name = arena.text(set.name.text);
  }
  std::stable_sort(sets.begin(), sets.end(),
                   [](const NamedSet& a, const NamedSet& b) { return a.name.view() < b.name.view(); });
  return arena.list(sets);
}

}  // namespace

std::span<const NamedSet> Unit::sets_named(std::string_view name) const {
  const auto [first, last] = std::ranges::equal_range(sets.begin(), sets.end(), name, {},
                                                      [](const NamedSet& set) { return set.name.view(); });
  return {first, last};
}

const Unit& compile(std::span<const syntax::File> files, std::span<const Unit* const> outer,
                    flat::Arena& arena, Diagnostics& diagnostics) {
  // The arena is filled from what a call needs least to what every call needs, so few pages are touched.
  Unit unit;
  std::vector<Rule> rules = describe_rules(files, arena);
  unit.libraries = compile_libraries(files, arena, diagnostics);
  std::vector<const Declarations*> outer_declarations;
  for (const Unit* earlier : outer) outer_declarations.push_back(&earlier->declarations);
  unit.declarations = compile_declarations(files, outer_declarations, arena, diagnostics);
  compile_rules(files, rules, unit, arena);
  unit.sets = compile_sets(files, outer, arena);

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
