// What one variable may hold, and how several possibilities are kept or merged.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "effect/flow.hpp"
#include "effect/value.hpp"

namespace seatbelt::bash {

/// An indexed array uses the index and an associative one the name. A name with a hole may be any key.
struct Key {
  long long index = 0;
  std::string name;
  auto operator<=>(const Key&) const = default;
};
using Elements = std::map<Key, Value>;

struct Attributes {
  bool exported = false;
  /// It was taken out of the environment.
  bool withdrawn = false;
  bool read_only = false;
  bool integer = false;
  bool reference = false;
  bool lower_case = false;
  bool upper_case = false;
  bool associative = false;
  /// How many calls deep the function is to which it is local.
  std::uint16_t frame = 0;
  bool operator==(const Attributes&) const = default;
};

struct Binding {
  enum class Kind : std::uint8_t {
    /// The shell has not set it. `value.may_vanish` is cleared once a test has shown it to be set.
    inherited,
    unset,
    text,
    array
  };
  Kind kind = Kind::inherited;
  Value value{.may_vanish = true};
  Attributes attributes;
  std::shared_ptr<const Elements> elements;
  /// An element with a hole may be any number of elements.
  bool open = false;
  /// In slots that are not variables: which function it is, or how much of an input has been read.
  std::size_t number = 0;

  static Binding text(Value value) { return {.kind = Kind::text, .value = std::move(value)}; }
  /// An indexed array.
  static Binding list(std::vector<Value> values, bool open = false, long long first_index = 0);
};

/// Never empty.
using Alternatives = std::vector<Binding>;

/// Equal but for where the data came from.
bool same(const Binding& a, const Binding& b);
/// Whether `general` has a hole that could be filled to give `special`, or is the same.
bool covers(const Binding& general, const Binding& special);
/// One binding that covers all of them, and keeps the text with which they all start and end.
Binding blur(std::span<const Binding> alternatives, FlowGraph& flows);
/// Adds a possibility, or its data to the same one. More than kMaxAlternatives are blurred.
void add_alternative(Alternatives& alternatives, const Binding& added, FlowGraph& flows);
/// The data in it, elements included.
Flow flow_of(const Binding& binding, FlowGraph& flows);

}  // namespace seatbelt::bash
