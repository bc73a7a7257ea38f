// Policy files compiled together: one file with those that it uses, a pack, or all the built-in ones.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "base/enums.hpp"
#include "base/flat.hpp"
#include "effect/effect.hpp"
#include "policy/catalog/declaration.hpp"
#include "policy/catalog/library.hpp"
#include "policy/catalog/tokens.hpp"
#include "policy/rules/index.hpp"
#include "policy/rules/target.hpp"
#include "policy/syntax/syntax.hpp"

namespace seatbelt {

// The `when` and `unless` clauses of a rule, compiled.

/// Identifies the question of one `from` or `after` condition, the same in every process.
using Label = std::uint64_t;

/// `label`, made to depend on `text` too.
Label extend_label(Label label, std::string_view text);

/// How the rule around some targets wants them read.
struct MatchMode {
  Strictness strictness = Strictness::generous;
  /// Only built-in and administrator sets count.
  bool is_protected = false;

  /// For what stands after `except`, `unless` or `not`.
  MatchMode opposite() const {
    return {strictness == Strictness::exact ? Strictness::generous : Strictness::exact, is_protected};
  }
};

struct Condition {
  using Kind = syntax::Condition::Kind;

  Kind kind = Kind::all;
  MatchMode mode;
  /// For `from`, `into` and `after`: the kinds that it asks about, and a hash of the whole question.
  Flags<EffectKind> effects;
  Label label = 0;
  /// The cheapest first.
  flat::List<Condition> operands;
  flat::Text key;
  Targets targets;
};

/// The cheapest first.
flat::List<Condition> compile_conditions(std::span<const syntax::Condition> conditions, MatchMode mode,
                                         flat::Arena& arena);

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
  MatchMode mode() const {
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
  std::array<Index, kEffects.terms.size()> rules_by_kind;
  Index rules_by_name;
  /// The `from` and `after` conditions of the rules, each once.
  flat::List<Condition> questions;
  /// Those of one name lie together.
  flat::List<NamedSet> sets;
  flat::List<Setting> settings;
  Declarations declarations;
  Libraries libraries;
  TokenShapes tokens;

  const Rule* rule_named(std::string_view name) const;
  /// Its `let` of that name, if any, then its `+=` items.
  std::span<const NamedSet> sets_named(std::string_view name) const;
  bool lets(std::string_view name) const;
};

/// Gives the type of a set that was defined before.
using TypeOfSet = std::function<syntax::Type(std::string_view name)>;

/// The files must have passed the checker. `outer` holds the units loaded before, of which the last `peers`
/// are of the same layer.
const Unit& compile(std::span<const syntax::File> files, std::span<const Unit* const> outer,
                    std::size_t peers, const TypeOfSet& type_of_set, flat::Arena& arena,
                    Diagnostics& diagnostics);

/// The compiled stdlib/ and policies/ as one block of bytes, which ends with this header.
struct Image {
  Unit builtin;
  flat::List<Unit> packs;
};

}  // namespace seatbelt
