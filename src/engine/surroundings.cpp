#include "engine/surroundings.hpp"

#include <algorithm>

namespace seatbelt {

Surroundings::SetId PolicySurroundings::id_of(std::string_view name, const Policy::Part& user) const {
  return {name, static_cast<std::size_t>(policy_.parts_defining(name, user).data() - policy_.parts.data())};
}

std::optional<Surroundings::Set> PolicySurroundings::set(std::string_view name) const {
  if (std::ranges::count(syntax::kPredefinedSets, name) > 0) return Set{{name}};
  for (const Policy::Part& part : policy_.parts) {
    if (const auto items = part.unit->sets_named(name); !items.empty())
      return Set{id_of(name, policy_.parts.back()), items.front().type, part.is_shipped()};
  }
  return std::nullopt;
}

std::vector<Surroundings::SetId> PolicySurroundings::sets_in(SetId set) const {
  std::vector<SetId> members;
  if (policy_.parts.empty()) return members;
  const auto add = [&](const TargetList& list, const Policy::Part& part) {
    for (const Target& target : list.targets) {
      if (target.kind == Target::Kind::set) members.push_back(id_of(target.text, part));
    }
  };
  for (const Policy::Part& part : policy_.parts_defining(set.name, policy_.parts[set.scope])) {
    for (const NamedSet& item : part.unit->sets_named(set.name)) {
      add(item.targets.included, part);
      add(item.targets.excepted, part);
    }
  }
  return members;
}

std::optional<Surroundings::Rule> PolicySurroundings::rule(std::string_view name) const {
  for (const Policy::Part& part : policy_.parts) {
    if (const auto* const found = part.unit->rule_named(name))
      return Rule{found->is_protected || part.layer == Layer::administrator, part.is_shipped()};
  }
  return std::nullopt;
}

std::vector<std::string_view> PolicySurroundings::set_names() const {
  std::vector<std::string_view> names(syntax::kPredefinedSets.begin(), syntax::kPredefinedSets.end());
  for (const Policy::Part& part : policy_.parts) {
    for (const NamedSet& item : part.unit->sets) names.push_back(item.name);
  }
  return names;
}

std::vector<std::string_view> PolicySurroundings::rule_names() const {
  std::vector<std::string_view> names;
  for (const Policy::Part& part : policy_.parts) {
    for (const auto& each : part.unit->rules) {
      if (!each.name.empty()) names.push_back(each.name);
    }
  }
  return names;
}

}  // namespace seatbelt
