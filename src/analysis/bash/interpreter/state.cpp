#include "analysis/bash/interpreter/state.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/strings.hpp"
#include "effect/limits.hpp"

namespace seatbelt::bash {
namespace {

using Kind = Binding::Kind;

bool same_elements(const Binding& a, const Binding& b) {
  if (a.elements == b.elements) return true;
  const auto is_same = [](const auto& x, const auto& y) {
    return x.first == y.first && x.second.text == y.second.text;
  };
  return a.elements && b.elements &&
         std::equal(a.elements->begin(), a.elements->end(), b.elements->begin(), b.elements->end(), is_same);
}

void merge_data(Value& value, const Value& other, FlowGraph& flows) {
  value.flow = flows.merge(value.flow, other.flow);
  value.may_vanish = value.may_vanish || other.may_vanish;
  if (value.file() != other.file()) value = value.with(value.text);
  value.add_listings(other);
}

std::string shared_ends(std::span<const Binding> alternatives) {
  std::string_view start = known_start(alternatives[0].value.text);
  std::string_view end = known_end(alternatives[0].value.text);
  std::size_t shortest = std::string::npos;
  for (const Binding& one : alternatives) {
    const std::string& text = one.value.text;
    start = {start.begin(), std::mismatch(start.begin(), start.end(), text.begin(), text.end()).first};
    end = {std::mismatch(end.rbegin(), end.rend(), text.rbegin(), text.rend()).first.base(), end.end()};
    shortest = std::min(shortest, text.size());
  }
  end.remove_prefix(end.size() - std::min(end.size(), shortest - start.size()));
  return std::string(start) + kHole + std::string(end);
}

/// The rounds of a loop in which new values are kept, and in which their shared ends still are.
constexpr unsigned kExactRounds = 2;
constexpr unsigned kPartlyKnownRounds = 4;

bool all_found(const Alternatives& wanted, const Alternatives& among, decltype(same) fits) {
  return std::all_of(wanted.begin(), wanted.end(), [&](const Binding& one) {
    return std::any_of(among.begin(), among.end(), [&](const Binding& other) { return fits(other, one); });
  });
}

/// Equal also in where the data came from.
bool identical(const Binding& a, const Binding& b) {
  return a.value.flow == b.value.flow && a.elements == b.elements && a.forgotten == b.forgotten &&
         same(a, b) && a.value == b.value;
}

const Alternatives& or_inherited(const Alternatives* found) {
  static const Alternatives inherited(1);
  return found != nullptr ? *found : inherited;
}

void merge_forgotten(Binding& binding, const Binding& other) {
  if (!other.forgotten || other.forgotten == binding.forgotten) return;
  binding.forgotten =
      binding.forgotten
          ? std::make_shared<Forgotten>(std::vector<Value>{}, std::vector{binding.forgotten, other.forgotten})
          : other.forgotten;
}

}  // namespace

Forgotten::~Forgotten() {
  while (!earlier.empty()) {
    const std::shared_ptr<const Forgotten> last = std::move(earlier.back());
    earlier.pop_back();
    if (last.use_count() > 1) continue;
    earlier.insert(earlier.end(), last->earlier.begin(), last->earlier.end());
    last->earlier.clear();
  }
}

const std::vector<Value>& Forgotten::recall() const {
  if (!recalled_.empty()) return recalled_;
  std::vector<const Forgotten*> all{this};
  std::unordered_set<const Forgotten*> visited;
  for (std::size_t at = 0; at < all.size(); ++at) {
    for (const auto& more : all[at]->earlier) {
      if (visited.insert(more.get()).second) all.push_back(more.get());
    }
  }
  std::unordered_set<std::string_view> words;
  for (auto batch = all.rbegin(); batch != all.rend(); ++batch) {
    for (const Value& value : (*batch)->values) {
      const std::size_t known = words.size();
      for (const std::string_view word : split_words(value.text)) words.insert(word);
      if (words.size() > known) recalled_.push_back(value);
    }
  }
  return recalled_;
}

Binding Binding::list(std::vector<Value> values, bool open, long long first_index) {
  auto elements = std::make_shared<Elements>();
  for (Value& value : values)
    elements->emplace_hint(elements->end(), Subscript{first_index++}, std::move(value));
  return {.kind = Kind::array, .value = {}, .elements = std::move(elements), .open = open};
}

bool same(const Binding& a, const Binding& b) {
  return a.kind == b.kind && a.number == b.number && a.value.text == b.value.text &&
         a.attributes == b.attributes && a.open == b.open && same_elements(a, b);
}

bool covers(const Binding& general, const Binding& special) {
  if (same(general, special)) return true;
  if (general.kind == Kind::array) {
    return general.open && general.elements->size() == 1 && general.elements->begin()->second.is_hole();
  }
  const std::string& pattern = general.value.text;
  return special.kind != Kind::array && std::count(pattern.begin(), pattern.end(), kHole) == 1 &&
         special.value.text.starts_with(known_start(pattern)) &&
         special.value.text.ends_with(known_end(pattern));
}

Flow flow_of(const Binding& binding, FlowGraph& flows) {
  Flow flow = binding.value.flow;
  if (!binding.elements) return flow;
  for (const auto& [key, element] : *binding.elements) flow = flows.merge(flow, element.flow);
  return flow;
}

Binding widen(std::span<const Binding> alternatives, FlowGraph& flows) {
  Value value{shared_ends(alternatives)};
  Attributes attributes = alternatives.back().attributes;
  bool is_array = false;
  for (const Binding& one : alternatives) {
    value.flow = flows.merge(value.flow, flow_of(one, flows));
    value.may_vanish = value.may_vanish || one.value.may_vanish;
    value.add_listings(one.value);
    attributes.exported = attributes.exported || one.attributes.exported;
    attributes.read_only = attributes.read_only && one.attributes.read_only;
    is_array = is_array || one.kind == Kind::array;
  }
  Binding widened = is_array ? Binding::list({value}, true) : Binding::text(value);
  widened.attributes = attributes;
  for (const Binding& one : alternatives) merge_forgotten(widened, one);
  return widened;
}

Binding widen_remembering(std::span<const Binding> alternatives, FlowGraph& flows) {
  Binding widened = widen(alternatives, flows);
  Forgotten lost({}, {});
  // A hole says enough of a counter.
  const auto keep = [&](const Value& value) {
    if (!value.is_hole() && !parse_integer(value.text)) lost.values.push_back(value);
  };
  for (const Binding& one : alternatives) {
    if (one.kind == Kind::text) keep(one.value);
    if (one.kind != Kind::array) continue;
    for (const auto& [key, element] : *one.elements) keep(element);
  }
  if (lost.values.empty()) return widened;
  std::vector<Value> kept = lost.recall();
  if (widened.forgotten) lost.earlier.push_back(widened.forgotten);
  widened.forgotten = std::make_shared<Forgotten>(std::move(kept), std::move(lost.earlier));
  return widened;
}

void add_alternative(Alternatives& alternatives, const Binding& added, FlowGraph& flows) {
  const auto twin = std::find_if(alternatives.begin(), alternatives.end(),
                                 [&](const Binding& one) { return same(one, added); });
  if (twin == alternatives.end()) {
    alternatives.push_back(added);
    if (alternatives.size() > kMaxAlternatives) alternatives = {widen_remembering(alternatives, flows)};
    return;
  }
  merge_data(twin->value, added.value, flows);
  merge_forgotten(*twin, added);
  if (twin->elements == added.elements) return;
  Elements merged = *twin->elements;
  for (auto& [key, element] : merged) merge_data(element, added.elements->at(key), flows);
  twin->elements = std::make_shared<Elements>(std::move(merged));
}

Transcript::Mark Transcript::write(Mark end, Capture capture, Value text) {
  if (depth_ == 0) return end;
  nodes_.push_back({end, end, capture, std::move(text)});
  return static_cast<Mark>(nodes_.size());
}

Transcript::Mark Transcript::join(Mark a, Mark b) {
  if (a == b) return a;
  nodes_.push_back({a, b, kEveryCapture});
  return static_cast<Mark>(nodes_.size());
}

Transcript::Mark Transcript::without_text(Mark start, Mark end, FlowGraph& flows) {
  std::map<Capture, Flow> data;
  for (Mark mark = start + 1; mark <= end; ++mark) {
    Flow& written = data[node(mark).capture];
    written = flows.merge(written, node(mark).text.flow);
  }
  for (const auto& [capture, flow] : data) start = write(start, capture, {{}, flow});
  return start;
}

Transcript::Opened Transcript::open(Mark start) { return {++depth_, start, nodes_.size()}; }

/// For each node since the opening, the number of paths from it to the end. The first is for the start.
std::vector<std::size_t> Transcript::count_paths(const Opened& opened, Mark end, std::size_t most) const {
  std::vector<std::size_t> paths(nodes_.size() - opened.size + 1);
  const auto count = [&](Mark mark) -> auto& { return paths[mark > opened.size ? mark - opened.size : 0]; };
  count(end) = 1;
  for (Mark mark = end; mark > opened.size; --mark) {
    const std::size_t through = std::min(count(mark), most + 1);
    count(node(mark).previous) += through;
    if (node(mark).other != node(mark).previous) count(node(mark).other) += through;
  }
  return paths;
}

void Transcript::append(Value& text, Mark mark, Capture capture, FlowGraph& flows) const {
  if (node(mark).capture == capture || node(mark).capture == kEveryCapture)
    flows.append(text, node(mark).text);
}

std::vector<Value> Transcript::each_path(const Opened& opened, Mark end, FlowGraph& flows) const {
  std::vector<Value> texts;
  std::vector<Mark> path;
  for (std::vector<std::pair<Mark, std::size_t>> forks{{end, 0}}; !forks.empty();) {
    auto [mark, length] = forks.back();
    forks.pop_back();
    for (path.resize(length); mark > opened.size; mark = node(mark).previous) {
      path.push_back(mark);
      if (node(mark).other != node(mark).previous) forks.emplace_back(node(mark).other, path.size());
    }
    Value text;
    std::for_each(path.rbegin(), path.rend(), [&](Mark step) { append(text, step, opened.capture, flows); });
    const auto twin = std::find_if(texts.begin(), texts.end(), [&](auto& v) { return v.text == text.text; });
    if (twin == texts.end()) {
      texts.push_back(std::move(text));
    } else {
      twin->flow = flows.merge(twin->flow, text.flow);
    }
  }
  return texts;
}

std::vector<Value> Transcript::close(const Opened& opened, Mark& end, std::size_t most, FlowGraph& flows) {
  --depth_;
  const std::vector<std::size_t> paths = count_paths(opened, end, most);
  std::vector<Value> texts;
  if (paths[0] <= most) {
    texts = each_path(opened, end, flows);
  } else {
    Value all;
    for (auto mark = static_cast<Mark>(opened.size + 1); mark <= end; ++mark) {
      if (paths[mark - opened.size] > 0) append(all, mark, opened.capture, flows);
    }
    flows.append(all, Value::unknown());
    texts = {all, all.widened()};
  }
  const auto is_outer = [&](const Node& written) { return written.capture < opened.capture; };
  if (std::none_of(nodes_.begin() + static_cast<std::ptrdiff_t>(opened.size), nodes_.end(), is_outer)) {
    nodes_.resize(opened.size);
    end = opened.start;
  }
  return texts;
}

std::shared_ptr<const Alternatives> State::at(SlotId slot) const {
  auto found = slots.at(slot);
  if (found) return found;
  return {std::shared_ptr<void>(), &or_inherited(nullptr)};
}

void State::set(SlotId slot, Binding binding) {
  auto alternatives = std::make_shared<Alternatives>();
  alternatives->push_back(std::move(binding));
  slots.set(slot, std::move(alternatives));
}

Slots Joiner::join(const Slots& a, const Slots& b) const {
  if (a == b) return a;
  for (const Joined& known : recent_) {
    if (known.a == a && known.b == b) return known.both;
  }
  Slots both = a;
  a.for_each_difference(b, [&](SlotId slot) {
    const Alternatives &own = or_inherited(a.find(slot)), &others = or_inherited(b.find(slot));
    // What is not copied stays shared, and so costs nothing in later joins.
    const auto is_there = [&](const Binding& other) {
      return std::ranges::any_of(own, [&](const Binding& one) { return identical(one, other); });
    };
    auto other = std::ranges::find_if_not(others, is_there);
    if (other == others.end()) return;
    auto alternatives = std::make_shared<Alternatives>();
    alternatives->reserve(own.size() + static_cast<std::size_t>(others.end() - other));
    alternatives->assign(own.begin(), own.end());
    for (; other != others.end(); ++other) add_alternative(*alternatives, *other, flows_);
    both.set(slot, std::move(alternatives));
  });
  recent_[joins_++ % recent_.size()] = {a, b, both};
  return both;
}

State Joiner::join(const State& a, const State& b) const {
  if (a.reach != b.reach || !a.is_reached()) return a.reach > b.reach ? a : b;
  return {a.reach, a.status == b.status ? a.status : Truth::maybe, std::max(a.doubts, b.doubts),
          transcript_.join(a.output, b.output), join(a.slots, b.slots)};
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
    auto joined = std::make_shared<Alternatives>(*head.at(slot));
    Binding widened = widen(*joined, flows_);
    if (round >= kPartlyKnownRounds && widened.kind == Binding::Kind::text) widened.value.text = {kHole};
    add_alternative(*joined, widened, flows_);
    head.slots.set(slot, std::move(joined));
  });
  return changed;
}

bool differs(const State& a, const State& b) {
  bool found = false;
  a.slots.for_each_difference(
      b.slots, [&](SlotId slot) { found = found || !all_found(*b.at(slot), *a.at(slot), same); });
  return found;
}

void JoinPoint::add(State state, const Joiner& joiner) {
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

State JoinPoint::take(const Joiner& joiner) {
  State all;
  for (const State& level : levels_) all = joiner.join(level, all);
  levels_.clear();
  return all;
}

}  // namespace seatbelt::bash
