#include "guard/rules_in_force.hpp"

#include <algorithm>

namespace seatbelt {
namespace {

/// Stages compile a file separately, so its place among the layers is what identifies a part.
bool has_part(const Policy& policy, const Policy::Part& part) {
  return std::ranges::any_of(policy.parts, [&](const Policy::Part& other) {
    return other.layer == part.layer && other.nearness == part.nearness;
  });
}

}  // namespace

std::vector<RuleInForce> rules_in_force(const Layers& layers) {
  const auto enforced = enforced_layers(layers);
  std::vector<RuleInForce> rules;
  for (const Policy::Part& part : layers.all().parts) {
    const bool is_trusted = has_part(layers.trusted(), part);
    const bool is_enforced = !enforced || has_part(enforced->all(), part);
    for (const Rule& rule : part.unit->rules) rules.push_back({&rule, part.layer, is_trusted, is_enforced});
  }
  return rules;
}

}  // namespace seatbelt
