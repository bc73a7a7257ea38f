#include "effect/analysis.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/address.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"

namespace seatbelt {
namespace {

std::size_t number(Flow flow) { return static_cast<std::size_t>(flow); }

/// A long list moves only once, since room that is never touched costs nothing.
template <class T>
void make_room(std::vector<T>& items) {
  constexpr std::size_t kLong = 256;
  if (items.size() == kLong) items.reserve(kMaxEffects);
}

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
  if (value.text.empty() && !more.file().empty()) {
    value.referent = more.referent;
  } else if (!value.file().empty() && !more.is_known()) {
    value = value.with(value.text);
  }
  value.is_lines = value.text.empty() && value.flow == Flow::none && more.is_lines;
  const bool joins_holes = value.text.ends_with(kHole) && more.text.starts_with(kHole);
  value.text.append(more.text, joins_holes ? 1 : 0);
  value.flow = merge(value.flow, more.flow);
  value.may_vanish = value.may_vanish || more.may_vanish;
  value.add_listings(more);
}

Value FlowGraph::carrying(Value value, Flow more) {
  value.flow = merge(value.flow, more);
  value.is_lines = value.is_lines && more == Flow::none;
  return value;
}

bool FlowGraph::reaches(const std::function<bool(EffectId)>& is_origin, Flow flow,
                        std::vector<Truth>& known) const {
  known.resize(nodes_.size(), Truth::maybe);
  known[number(Flow::none)] = Truth::no;
  const auto visit = [&](Flow node) {
    const EffectId effect = nodes_[number(node)].effect;
    known[number(node)] = truth(effect != kNoEffect && is_origin(effect));
  };
  // Says whether the node has turned to `yes`.
  const auto take_inputs = [&](Flow node) {
    const auto& [effect, first, second] = nodes_[number(node)];
    return either(known[number(first)], known[number(second)]) == Truth::yes &&
           std::exchange(known[number(node)], Truth::yes) != Truth::yes;
  };
  if (known[number(flow)] == Truth::maybe && nodes_[number(flow)].effect != kNoEffect) visit(flow);
  if (known[number(flow)] != Truth::maybe) return known[number(flow)] == Truth::yes;

  constexpr std::size_t kUsualDepth = 16;
  std::vector<Flow> path, finished;
  path.reserve(kUsualDepth);
  for (visit(path.emplace_back(flow)); !path.empty();) {
    const Node& node = nodes_[number(path.back())];
    const Flow input = known[number(node.first)] == Truth::maybe ? node.first : node.second;
    if (known[number(input)] == Truth::maybe) {
      visit(path.emplace_back(input));
      continue;
    }
    take_inputs(path.back());
    if (has_back_edges_) finished.push_back(path.back());
    path.pop_back();
  }
  // In a cycle, which only `feed` makes, a node may be finished before its input.
  for (bool again = true; std::exchange(again, false);) {
    for (const Flow node : finished) again = take_inputs(node) || again;
  }
  return known[number(flow)] == Truth::yes;
}

std::vector<EffectId> FlowGraph::origins(std::vector<Flow> waiting) const {
  std::vector<EffectId> effects;
  std::unordered_set<Flow> seen;
  while (!waiting.empty()) {
    const Flow next = waiting.back();
    waiting.pop_back();
    if (next == Flow::none || !seen.insert(next).second) continue;
    if (nodes_[number(next)].effect != kNoEffect) effects.push_back(nodes_[number(next)].effect);
    waiting.insert(waiting.end(), {nodes_[number(next)].first, nodes_[number(next)].second});
  }
  return effects;
}

EffectId Analysis::add(Effect&& effect) {
  if (effects.size() >= kMaxEffects)
    throw LimitExceeded("The call has more than " + std::to_string(kMaxEffects) + " effects.");
  make_room(effects);
  effects.push_back(std::move(effect));
  return static_cast<EffectId>(effects.size() - 1);
}

void Analysis::add(Command&& command) {
  make_room(commands);
  commands.push_back(std::move(command));
}

Environment Analysis::bind(Environment environment, std::string name, std::optional<Value> value) {
  lookups_.try_emplace(name);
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

std::vector<std::string> Analysis::variables_starting(std::string_view start) const {
  std::vector<std::string> names;
  for (auto at = lookups_.lower_bound(start); at != lookups_.end() && at->first.starts_with(start); ++at)
    names.push_back(at->first);
  return names;
}

std::vector<Place> Analysis::places_of(const Effect& effect) const {
  using enum EffectKind;
  std::vector<Place> places;
  const std::string& host =
      effect.kind == connect || effect.kind == send ? effect.target.text : effect.server;
  if (!host.empty() && !(effect.remote && is_loopback(host)))
    places.push_back({{{"host", host, "the call"}}});
  const bool has_commands_place =
      effect.remote || effect.kind == run || effect.kind == sql || effect.kind == push;
  for (CommandId id = has_commands_place ? effect.command : kNoCommand; id != kNoCommand;) {
    const Command& command = commands[id];
    if (host.empty() || id != effect.command || !command.remote)
      places.insert(places.end(), command.places.begin(), command.places.end());
    id = command.remote ? command.parent : kNoCommand;
  }
  return places;
}

const Effect* Analysis::read_behind(const Value& value) const {
  for (const EffectId id : flows.origins(value.flow)) {
    if (effects[id].kind == EffectKind::read) return &effects[id];
  }
  return nullptr;
}

std::string Analysis::describe(const Effect& effect) const {
  constexpr std::size_t kLongest = 200;
  std::string kind(name_of(effect.kind));
  const std::string& target = effect.target.text;
  if (target.empty()) return kind;
  const auto shown_text = [](std::string_view text) {
    return replace_all(shorten(text, kLongest), {&kHole, 1}, "…");
  };
  if (const Effect* const read = read_behind(effect.target)) {
    const bool can_be_named = read->target.is_known() && read_behind(read->target) == nullptr;
    return kind + " a target named in " +
           (can_be_named ? printable(shown_text(read->target.text)) : "a file");
  }
  if (effect.target.is_hole()) return kind + " unknown";

  std::string shown = shown_text(target);
  if (effect.kind == EffectKind::run && effect.command != kNoCommand) {
    for (const std::string& names : commands[effect.command].subcommands) {
      shown.append(" ").append(names, 0, names.find(' '));
    }
  }
  if (effect.port != 0) shown.append(":").append(std::to_string(effect.port));
  return kind + (effect.remote ? " remote " : " ") + printable(shown);
}

}  // namespace seatbelt
