#include "effect/analysis.hpp"

#include <algorithm>

#include "text/strings.hpp"

namespace seatbelt {

Environment Analysis::bind(Environment environment, std::string name, std::optional<Value> value) {
  bindings_.push_back({std::move(name), std::move(value), environment});
  return static_cast<Environment>(bindings_.size());
}

const std::optional<Value>* Analysis::variable(Environment environment, std::string_view name) const {
  if (environment == Environment::inherited) return nullptr;
  Lookup& latest = lookups_[std::string(name)];
  Environment at = environment;
  for (; at != Environment::inherited && at != latest.asked; at = binding(at).previous) {
    if (binding(at).name == name || binding(at).name.empty()) break;
  }
  latest = {environment, at == latest.asked ? latest.found : at};
  return latest.found == Environment::inherited ? nullptr : &binding(latest.found).value;
}

std::string Analysis::describe(const Effect& effect) const {
  constexpr std::size_t kLongest = 200;
  std::string kind(name_of(effect.kind));
  const std::string& target = effect.target.pattern;
  if (target.empty()) return kind;
  if (effect.target.is_hole()) return kind + " unknown";
  const auto origins = flows.origins(effect.target.flow);
  const auto is_read = [&](EffectId id) { return effects[id].kind == EffectKind::read; };
  if (std::any_of(origins.begin(), origins.end(), is_read)) return kind + " (named in a file)";

  std::string shown = replace_all(shorten(target, kLongest), {&kHole, 1}, "…");
  if (effect.kind == EffectKind::run && effect.command != kNoCommand) {
    for (const std::string& names : commands[effect.command].subcommands) {
      shown.append(" ").append(names, 0, names.find(' '));
    }
  }
  if (effect.port != 0) shown.append(":").append(std::to_string(effect.port));
  return kind + (effect.remote ? " remote " : " ") + printable(shown);
}

}  // namespace seatbelt
