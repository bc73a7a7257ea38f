#include "authoring/lint/keys.hpp"

#include <fmt/format.h>

#include <set>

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

void add_conjuncts(const std::vector<Condition>& conditions, std::set<std::string>& keys) {
  for (const Condition& condition : conditions) {
    if (condition.kind == Condition::Kind::all) {
      add_conjuncts(condition.operands, keys);
    } else {
      keys.insert(key_of(condition));
    }
  }
}

}  // namespace

std::string key_of(const syntax::Rule& rule) {
  return fmt::format("{} {} {} {} [{}] {}", rule.is_default, name_of(rule.decision),
                     key_of_effects(rule.effects), key_of(rule.targets),
                     join(conjuncts_of(rule.conditions), "\n"),
                     key_of_all(rule.overrides, [](const syntax::Token& name) { return name.text; }));
}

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

}  // namespace seatbelt::lint
