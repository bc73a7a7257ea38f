// The `when` and `unless` clauses of a rule, compiled.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "effect/effect.hpp"
#include "engine/flags.hpp"
#include "engine/flat.hpp"
#include "engine/target.hpp"
#include "lang/syntax.hpp"

namespace seatbelt {

/// Identifies the question of one `from` or `after` condition, the same in every process.
using Label = std::uint64_t;

/// `label`, made to depend on `text` too.
Label extend_label(Label label, std::string_view text);

/// How the rule around some targets wants them read.
struct Stance {
  Strictness strictness = Strictness::generous;
  /// Only built-in and administrator sets count.
  bool is_protected = false;

  /// For what stands after `except`, `unless` or `not`.
  Stance opposite() const {
    return {strictness == Strictness::exact ? Strictness::generous : Strictness::exact, is_protected};
  }
};

struct Condition {
  using Kind = syntax::Condition::Kind;

  Kind kind = Kind::all;
  Stance stance;
  /// For `from` and `after`: the kinds that it asks about, and a hash of the whole question.
  Flags<EffectKind> effects;
  Label label = 0;
  /// The cheapest first.
  flat::List<Condition> operands;
  flat::Text key;
  Targets targets;
};

/// The cheapest first.
flat::List<Condition> compile_conditions(std::span<const syntax::Condition> conditions, Stance stance,
                                         flat::Arena& arena);

}  // namespace seatbelt
