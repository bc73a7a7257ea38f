// Policy files compiled together: one file with those that it uses, a pack, or all the built-in ones.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "effect/decision.hpp"
#include "engine/condition.hpp"
#include "engine/declaration.hpp"
#include "engine/flat.hpp"
#include "engine/index.hpp"
#include "engine/library.hpp"
#include "engine/target.hpp"
#include "lang/syntax.hpp"

namespace seatbelt {

struct Rule {
  /// Empty if it has none.
  flat::Text name;
  flat::Text file;
  std::uint32_t line = 0;
  flat::Text reason;
  /// The rule as written, for `seatbelt rules`. Never shown to an agent.
  flat::Text source;
  Decision decision = Decision::deny;
  bool is_default = false;
  bool is_protected = false;
  Flags<EffectKind> effects;
  flat::List<flat::Text> overrides;
  Targets targets;
  /// All must hold.
  flat::List<Condition> conditions;

  bool judges(EffectKind kind) const { return effects.has(kind); }
  bool names_in_overrides(const Rule& other) const;
  Stance stance() const {
    const bool loosens = decision < Decision::ask || !overrides.empty();
    return {loosens ? Strictness::exact : Strictness::generous, is_protected};
  }
};

/// A `let`, or a `+=`.
struct NamedSet {
  flat::Text name;
  syntax::Type type = syntax::Type::paths;
  bool extends = false;
  Targets targets;
};

struct Setting {
  flat::Text name, value;
};

struct Unit {
  /// A pack's name; otherwise empty.
  flat::Text pack;
  /// The packs that it uses.
  flat::List<flat::Text> packs;
  flat::List<Rule> rules;
  /// The roots of the evaluation tree: for each EffectKind, the numbers of its rules.
  std::array<Index, kEffectNames.size()> rules_by_kind;
  Index rules_by_name;
  /// The `from` and `after` conditions of the rules, each once.
  flat::List<Condition> questions;
  /// Sorted by name.
  flat::List<NamedSet> sets;
  flat::List<Setting> settings;
  Declarations declarations;
  Libraries libraries;

  const Rule* rule_named(std::string_view name) const;
  /// Its `let` of that name, if any, then its `+=` items.
  std::span<const NamedSet> sets_named(std::string_view name) const;
};

/// The files must have passed the checker. `outer` holds the units loaded before.
const Unit& compile(std::span<const syntax::File> files, std::span<const Unit* const> outer,
                    flat::Arena& arena, Diagnostics& diagnostics);

}  // namespace seatbelt
