// Every rule of the loaded layers, with its standing.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "guard/layers.hpp"

namespace seatbelt {

constexpr std::string_view name_of(Layer layer) {
  constexpr std::array<std::string_view, 4> kNames{"administrator", "built-in", "user", "project"};
  return kNames[static_cast<std::size_t>(layer)];
}

struct RuleInForce {
  const Rule* rule = nullptr;
  Layer layer = Layer::builtin;
  /// If not, it can only tighten.
  bool is_trusted = true;
  /// If not, `set mode audit` only logs it.
  bool is_enforced = true;
};

/// In the order loaded. The result points into the layers.
std::vector<RuleInForce> rules_in_force(const Layers& layers);

}  // namespace seatbelt
