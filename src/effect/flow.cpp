#include "effect/flow.hpp"

#include <unordered_set>

namespace seatbelt {
namespace {

std::size_t number(Flow flow) { return static_cast<std::size_t>(flow); }

}  // namespace

Flow FlowGraph::add(Node node) {
  nodes_.push_back(node);
  return static_cast<Flow>(nodes_.size() - 1);
}

Flow FlowGraph::source(EffectId effect) { return add({.effect = effect}); }

Flow FlowGraph::channel() { return add({}); }

Flow FlowGraph::merge(Flow a, Flow b) {
  if (a == Flow::none || a == b) return b;
  return b == Flow::none ? a : add({.first = a, .second = b});
}

void FlowGraph::feed(Flow channel, Flow input) {
  const Flow merged = merge(nodes_[number(channel)].first, input);
  nodes_[number(channel)].first = merged;
  has_back_edges_ = true;
}

void FlowGraph::append(Value& value, const Value& more) {
  const bool joins_holes = value.pattern.ends_with(kHole) && more.pattern.starts_with(kHole);
  value.pattern.append(more.pattern, joins_holes ? 1 : 0);
  value.flow = merge(value.flow, more.flow);
  value.may_vanish = value.may_vanish || more.may_vanish;
}

std::vector<bool> FlowGraph::reached_from(const std::function<bool(EffectId)>& is_origin) const {
  std::vector<bool> reached(nodes_.size());
  for (std::size_t at = 1; at < nodes_.size(); ++at) {
    reached[at] = nodes_[at].effect != kNoEffect && is_origin(nodes_[at].effect);
  }
  // Inputs come before their node except through `feed`, so one pass is nearly always enough.
  for (bool again = true; again;) {
    again = false;
    for (std::size_t at = 1; at < nodes_.size(); ++at) {
      if (reached[at] || !(reached[number(nodes_[at].first)] || reached[number(nodes_[at].second)])) continue;
      reached[at] = true;
      again = has_back_edges_;
    }
  }
  return reached;
}

std::vector<Flow> FlowGraph::nodes_behind(Flow flow) const {
  std::vector<Flow> behind;
  std::unordered_set<Flow> seen;
  for (std::vector<Flow> waiting{flow}; !waiting.empty();) {
    const Flow next = waiting.back();
    waiting.pop_back();
    if (next == Flow::none || !seen.insert(next).second) continue;
    behind.push_back(next);
    waiting.insert(waiting.end(), {nodes_[number(next)].first, nodes_[number(next)].second});
  }
  return behind;
}

std::vector<EffectId> FlowGraph::origins(Flow flow) const {
  std::vector<EffectId> effects;
  for (const Flow node : nodes_behind(flow)) {
    if (nodes_[number(node)].effect != kNoEffect) effects.push_back(nodes_[number(node)].effect);
  }
  return effects;
}

}  // namespace seatbelt
