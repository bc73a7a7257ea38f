#include "shell/state/binding.hpp"

#include <algorithm>
#include <utility>

#include "effect/limits.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

using Kind = Binding::Kind;

bool same_elements(const Binding& a, const Binding& b) {
  if (a.elements == b.elements) return true;
  const auto is_same = [](const auto& x, const auto& y) {
    return x.first == y.first && x.second.pattern == y.second.pattern;
  };
  return a.elements && b.elements &&
         std::equal(a.elements->begin(), a.elements->end(), b.elements->begin(), b.elements->end(), is_same);
}

void merge_data(Value& value, const Value& other, FlowGraph& flows) {
  value.flow = flows.merge(value.flow, other.flow);
  value.may_vanish = value.may_vanish || other.may_vanish;
}

std::string shared_ends(std::span<const Binding> alternatives) {
  std::string_view start = known_start(alternatives[0].value.pattern);
  std::string_view end = known_end(alternatives[0].value.pattern);
  std::size_t shortest = std::string::npos;
  for (const Binding& one : alternatives) {
    const std::string& text = one.value.pattern;
    start = {start.begin(), std::mismatch(start.begin(), start.end(), text.begin(), text.end()).first};
    end = {std::mismatch(end.rbegin(), end.rend(), text.rbegin(), text.rend()).first.base(), end.end()};
    shortest = std::min(shortest, text.size());
  }
  end.remove_prefix(end.size() - std::min(end.size(), shortest - start.size()));
  return std::string(start) + kHole + std::string(end);
}

}  // namespace

Binding Binding::list(std::vector<Value> values, bool open, long long first_index) {
  auto elements = std::make_shared<Elements>();
  for (Value& value : values) elements->emplace_hint(elements->end(), Key{first_index++}, std::move(value));
  return {.kind = Kind::array, .value = {}, .elements = std::move(elements), .open = open};
}

bool same(const Binding& a, const Binding& b) {
  return a.kind == b.kind && a.number == b.number && a.value.pattern == b.value.pattern &&
         a.attributes == b.attributes && a.open == b.open && same_elements(a, b);
}

bool covers(const Binding& general, const Binding& special) {
  if (same(general, special)) return true;
  if (general.kind == Kind::array) {
    return general.open && general.elements->size() == 1 && general.elements->begin()->second.is_hole();
  }
  const std::string& pattern = general.value.pattern;
  return special.kind != Kind::array && std::count(pattern.begin(), pattern.end(), kHole) == 1 &&
         special.value.pattern.starts_with(known_start(pattern)) &&
         special.value.pattern.ends_with(known_end(pattern));
}

Flow flow_of(const Binding& binding, FlowGraph& flows) {
  Flow flow = binding.value.flow;
  if (!binding.elements) return flow;
  for (const auto& [key, element] : *binding.elements) flow = flows.merge(flow, element.flow);
  return flow;
}

Binding blur(std::span<const Binding> alternatives, FlowGraph& flows) {
  Value value{shared_ends(alternatives)};
  Attributes attributes = alternatives.back().attributes;
  bool is_array = false;
  for (const Binding& one : alternatives) {
    value.flow = flows.merge(value.flow, flow_of(one, flows));
    value.may_vanish = value.may_vanish || one.value.may_vanish;
    attributes.exported = attributes.exported || one.attributes.exported;
    attributes.read_only = attributes.read_only && one.attributes.read_only;
    is_array = is_array || one.kind == Kind::array;
  }
  Binding blurred = is_array ? Binding::list({value}, true) : Binding::text(value);
  blurred.attributes = attributes;
  return blurred;
}

void add_alternative(Alternatives& alternatives, const Binding& added, FlowGraph& flows) {
  const auto twin = std::find_if(alternatives.begin(), alternatives.end(),
                                 [&](const Binding& one) { return same(one, added); });
  if (twin == alternatives.end()) {
    alternatives.push_back(added);
    if (alternatives.size() > kMaxAlternatives) alternatives = {blur(alternatives, flows)};
    return;
  }
  merge_data(twin->value, added.value, flows);
  if (twin->elements == added.elements) return;
  Elements merged = *twin->elements;
  for (auto& [key, element] : merged) merge_data(element, added.elements->at(key), flows);
  twin->elements = std::make_shared<Elements>(std::move(merged));
}

}  // namespace seatbelt::bash
