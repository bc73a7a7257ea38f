// Which effects' data reaches which: the graph behind the `from` condition.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "effect/value.hpp"

namespace seatbelt {

/// An index into Analysis::effects.
using EffectId = std::uint32_t;

class FlowGraph {
 public:
  /// A new node: the data that `effect` yields.
  Flow source(EffectId effect);
  /// A new node with no input yet, for `feed`.
  Flow channel();
  /// Data from both. Makes no node when one will do.
  Flow merge(Flow a, Flow b);
  /// Adds an input to a node that may already be in use, as writing to a FIFO does.
  void feed(Flow channel, Flow input);
  /// Adds the text and the origin of `more` to `value`.
  void append(Value& value, const Value& more);

  /// For each node, by its number, whether data of an effect that satisfies `is_origin` reaches it.
  std::vector<bool> reached_from(const std::function<bool(EffectId)>& is_origin) const;
  /// A node and all whose data reaches it.
  std::vector<Flow> nodes_behind(Flow flow) const;
  /// The effects among those.
  std::vector<EffectId> origins(Flow flow) const;

 private:
  static constexpr EffectId kNoEffect = ~EffectId{0};
  struct Node {
    EffectId effect = kNoEffect;
    Flow first = Flow::none;
    Flow second = Flow::none;
  };
  Flow add(Node node);

  std::vector<Node> nodes_{Node{}};
  bool has_back_edges_ = false;
};

}  // namespace seatbelt
