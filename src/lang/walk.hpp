// Visits the parts of a syntax tree.
#pragma once

#include <vector>

#include "lang/syntax.hpp"

namespace seatbelt::syntax {

template <class Visit>
void for_each_target(const Targets& targets, const Visit& visit) {
  for (const Target& target : targets.included) visit(target);
  for (const Target& target : targets.excepted) visit(target);
}

/// Calls `visit` with each condition that is not `and`, `or` or `not`.
template <class Visit>
void for_each_fact(const std::vector<Condition>& conditions, const Visit& visit) {
  for (const Condition& condition : conditions) {
    if (condition.operands.empty()) visit(condition);
    for_each_fact(condition.operands, visit);
  }
}

/// The type of a condition's targets.
inline Type type_of(const Condition& fact) {
  using enum Condition::Kind;
  if (!fact.effects.empty()) return type_of(fact.effects.front());
  if (fact.kind == by || fact.kind == under) return Type::commands;
  return fact.kind == cwd || fact.kind == exists ? Type::paths : Type::names;
}

inline bool is_any(const Target& target) {
  return target.token.kind == Token::Kind::word && target.token.text == "any";
}

inline bool names_set(const Target& target) {
  return target.token.kind == Token::Kind::word && target.token.text != "any" &&
         target.token.text != "unknown";
}

}  // namespace seatbelt::syntax
