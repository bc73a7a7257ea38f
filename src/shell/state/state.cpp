#include "shell/state/state.hpp"

#include <algorithm>
#include <utility>

namespace seatbelt::bash {
namespace {

/// The rounds of a loop in which new values are kept, and in which their shared ends still are.
constexpr unsigned kExactRounds = 2;
constexpr unsigned kPartlyKnownRounds = 4;

bool all_found(const Alternatives& wanted, const Alternatives& among, decltype(same) fits) {
  return std::all_of(wanted.begin(), wanted.end(), [&](const Binding& one) {
    return std::any_of(among.begin(), among.end(), [&](const Binding& other) { return fits(other, one); });
  });
}

}  // namespace

std::shared_ptr<const Alternatives> State::at(SlotId slot) const {
  static const auto inherited = std::make_shared<const Alternatives>(1);
  auto found = slots.at(slot);
  return found ? found : inherited;
}

void State::set(SlotId slot, Binding binding) {
  auto alternatives = std::make_shared<Alternatives>();
  alternatives->push_back(std::move(binding));
  slots.set(slot, std::move(alternatives));
}

State Joiner::join(const State& a, const State& b) const {
  if (a.reach != b.reach || !a.is_reached()) return a.reach > b.reach ? a : b;
  State joined = a;
  if (a.status != b.status) joined.status = Truth::maybe;
  joined.doubts = std::max(a.doubts, b.doubts);
  joined.output = transcript_.join(a.output, b.output);
  a.slots.for_each_difference(b.slots, [&](SlotId slot) {
    auto alternatives = std::make_shared<Alternatives>(*a.at(slot));
    const auto others = b.at(slot);
    for (const Binding& other : *others) add_alternative(*alternatives, other, flows_);
    joined.slots.set(slot, std::move(alternatives));
  });
  return joined;
}

Exits Joiner::join(const Exits& a, const Exits& b) const {
  return {join(a.success, b.success), join(a.failure, b.failure)};
}

bool Joiner::absorb(State& head, const State& end, unsigned round) const {
  const State before = std::exchange(head, join(head, end));
  // The first round may bring new data in the same text, so any change counts then.
  bool changed = round == 0 && before.output != end.output;
  before.slots.for_each_difference(end.slots, [&](SlotId slot) {
    const auto old = before.at(slot);
    const bool is_new = !all_found(*end.at(slot), *old, round < kExactRounds ? same : covers);
    changed = changed || is_new || round == 0;
    if (!is_new || round < kExactRounds) return;
    auto widened = std::make_shared<Alternatives>(*head.at(slot));
    Binding blurred = blur(*widened, flows_);
    if (round >= kPartlyKnownRounds && blurred.kind == Binding::Kind::text) blurred.value.pattern = {kHole};
    add_alternative(*widened, blurred, flows_);
    head.slots.set(slot, std::move(widened));
  });
  return changed;
}

bool differs(const State& a, const State& b) {
  bool found = false;
  a.slots.for_each_difference(
      b.slots, [&](SlotId slot) { found = found || !all_found(*b.at(slot), *a.at(slot), same); });
  return found;
}

void Meeting::add(State state, const Joiner& joiner) {
  if (!state.is_reached()) return;
  for (State& level : levels_) {
    if (!level.is_reached()) {
      level = std::move(state);
      return;
    }
    state = joiner.join(std::exchange(level, {}), state);
  }
  levels_.push_back(std::move(state));
}

State Meeting::take(const Joiner& joiner) {
  State all;
  for (const State& level : levels_) all = joiner.join(level, all);
  levels_.clear();
  return all;
}

}  // namespace seatbelt::bash
