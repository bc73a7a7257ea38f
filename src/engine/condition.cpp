#include "engine/condition.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "lang/walk.hpp"

namespace seatbelt {
namespace {

using Kind = Condition::Kind;

enum class Cost : std::uint8_t { flag, matching, disk, history };

Cost cost_of(const Condition& condition) {
  const Kind kind = condition.kind;
  if (kind == Kind::from || kind == Kind::after) return Cost::history;
  if (kind == Kind::cwd || kind == Kind::branch || kind == Kind::exists) return Cost::disk;
  if (!condition.operands.empty()) return cost_of(condition.operands.back());
  return condition.targets.included.targets.empty() ? Cost::flag : Cost::matching;
}

Label label_of(const Condition& condition, const syntax::Targets& targets) {
  constexpr Label kStart = 14695981039346656037U;
  Label label = extend_label(kStart, condition.kind == Kind::from ? "from" : "after");
  label = extend_label(label, std::to_string(condition.effects.bits));
  if (condition.stance.strictness == Strictness::exact) label = extend_label(label, "exact");
  if (condition.stance.is_protected) label = extend_label(label, "protected");
  for (const auto* list : {&targets.included, &targets.excepted}) {
    label = extend_label(label, "list");
    for (const syntax::Target& target : *list) {
      label = extend_label(label, target.token.kind == syntax::Token::Kind::word ? "word" : "text");
      label = extend_label(extend_label(label, target.itself ? "itself" : ""), target.token.text);
    }
  }
  return label;
}

Condition compile_condition(const syntax::Condition& written, Stance stance, flat::Arena& arena) {
  Condition condition{.kind = written.kind, .stance = stance, .key = arena.text(written.key.text)};
  const Stance inner = written.kind == Kind::negation ? stance.opposite() : stance;
  condition.operands = compile_conditions(written.operands, inner, arena);
  condition.targets = compile_targets(written.targets, syntax::type_of(written), arena);
  for (const EffectKind kind : written.effects) condition.effects.add(kind);
  if (!condition.effects.empty()) condition.label = label_of(condition, written.targets);
  return condition;
}

}  // namespace

Label extend_label(Label label, std::string_view text) {
  // FNV-1a, with a byte that no UTF-8 holds between the texts.
  constexpr Label kPrime = 1099511628211U;
  for (const char c : text) label = (label ^ static_cast<unsigned char>(c)) * kPrime;
  return (label ^ 0xFFU) * kPrime;
}

flat::List<Condition> compile_conditions(std::span<const syntax::Condition> conditions, Stance stance,
                                         flat::Arena& arena) {
  std::vector<Condition> compiled;
  compiled.reserve(conditions.size());
  for (const syntax::Condition& condition : conditions) {
    compiled.push_back(compile_condition(condition, stance, arena));
  }
  std::stable_sort(compiled.begin(), compiled.end(),
                   [](const Condition& a, const Condition& b) { return cost_of(a) < cost_of(b); });
  return arena.list(compiled);
}

}  // namespace seatbelt
