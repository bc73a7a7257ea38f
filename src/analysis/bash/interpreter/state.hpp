// All that a shell may hold at one point of the code, and how paths that meet are joined.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "analysis/bash/interpreter/shared_array.hpp"
#include "base/enums.hpp"
#include "effect/analysis.hpp"
#include "effect/value.hpp"

namespace seatbelt::bash {

// What one variable may hold, and how several possibilities are kept or merged.

/// An indexed array uses the index and an associative one the name. A name with a hole may be any key.
struct Subscript {
  long long index = 0;
  std::string name;
  auto operator<=>(const Subscript&) const = default;
};
using Elements = std::map<Subscript, Value>;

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

/// The values that a binding has lost to widening. They are still judged where it is used.
struct Forgotten {
  std::vector<Value> values;
  mutable std::vector<std::shared_ptr<const Forgotten>> earlier;

  Forgotten(std::vector<Value> lost, std::vector<std::shared_ptr<const Forgotten>> before)
      : values(std::move(lost)), earlier(std::move(before)) {}
  Forgotten(const Forgotten&) = delete;
  Forgotten& operator=(const Forgotten&) = delete;
  /// Without recursion, since a loop makes a long chain.
  ~Forgotten();

  /// Each of the values, here or earlier, that has a word which those before it lack.
  const std::vector<Value>& recall() const;

 private:
  mutable std::vector<Value> recalled_;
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
  std::shared_ptr<const Forgotten> forgotten;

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
Binding widen(std::span<const Binding> alternatives, FlowGraph& flows);
/// The same, but what it loses is kept as Binding::forgotten.
Binding widen_remembering(std::span<const Binding> alternatives, FlowGraph& flows);
/// Adds a possibility, or its data to the same one. More than kMaxAlternatives are widened.
void add_alternative(Alternatives& alternatives, const Binding& added, FlowGraph& flows);
/// The data in it, elements included.
Flow flow_of(const Binding& binding, FlowGraph& flows);

/// What has been written to pipes and substitutions, along every path through the code.
class Transcript {
 public:
  /// The end of what one path has written.
  using Mark = std::uint32_t;
  /// A pipe or substitution. They nest, and each is named by its depth.
  using Capture = std::uint32_t;
  static constexpr Capture kEveryCapture = ~Capture{0};

  struct Opened {
    Capture capture = 0;
    Mark start = 0;
    std::size_t size = 0;
  };

  Mark write(Mark end, Capture capture, Value text);
  Mark join(Mark a, Mark b);
  /// The same path with the data that was written after `start`, but none of the text. A program that fails
  /// does not print its answer, though it may have shown some of what it read.
  Mark without_text(Mark start, Mark end, FlowGraph& flows);

  Opened open(Mark start);
  /// The texts that the capture may have got. More than `most` become two: every piece in order with
  /// a hole after them, then a hole alone. Moves `end` back if no outer capture needs what was written.
  std::vector<Value> close(const Opened& opened, Mark& end, std::size_t most, FlowGraph& flows);

 private:
  /// Text after one earlier node, or the join of two.
  struct Node {
    Mark previous = 0;
    Mark other = 0;
    Capture capture = 0;
    Value text;
  };
  const Node& node(Mark mark) const { return nodes_[mark - 1]; }
  std::vector<std::size_t> count_paths(const Opened& opened, Mark end, std::size_t most) const;
  void append(Value& text, Mark mark, Capture capture, FlowGraph& flows) const;
  std::vector<Value> each_path(const Opened& opened, Mark end, FlowGraph& flows) const;

  std::vector<Node> nodes_;
  Capture depth_ = 0;
};

/// Variables, functions, options, the folder: everything that a branch may change lives in a slot.
using SlotId = std::size_t;
using Slots = SharedArray<Alternatives>;

enum class Reach : std::uint8_t {
  never,
  /// Not reached, as after `false &&`, but judged all the same. It leaves no trace where paths meet.
  supposed,
  possible
};

struct State {
  Reach reach = Reach::never;
  /// Whether the last command succeeded.
  Truth status = Truth::yes;
  /// How many undecided branches lead here.
  std::uint32_t doubts = 0;
  Transcript::Mark output = 0;
  Slots slots;

  bool is_reached() const { return reach != Reach::never; }
  /// Never null: a slot that was never set is inherited.
  std::shared_ptr<const Alternatives> at(SlotId slot) const;
  void set(SlotId slot, Binding binding);
};

/// The states in which a command ends.
struct Exits {
  State success;
  State failure;
  /// The command was a program that may succeed or fail.
  bool from_program = false;
  /// An outcome that is only supposed cannot happen at all.
  bool is_certain = false;
};

class Joiner {
 public:
  Joiner(FlowGraph& flows, Transcript& transcript) : flows_(flows), transcript_(transcript) {}

  State join(const State& a, const State& b) const;
  State join(const Exits& exits) const { return join(exits.success, exits.failure); }
  Exits join(const Exits& a, const Exits& b) const;

  /// Joins the state at the end of a loop's round into the one at its head, and says whether that
  /// changed. After the first rounds, values that keep changing are widened, so that it stops changing.
  bool absorb(State& head, const State& end, unsigned round) const;

 private:
  struct Joined {
    Slots a, b, both;
  };
  Slots join(const Slots& a, const Slots& b) const;

  FlowGraph& flows_;
  Transcript& transcript_;
  /// The latest ones, since success and failure mostly have the same slots.
  mutable std::array<Joined, 4> recent_;
  mutable std::size_t joins_ = 0;
};

/// Whether some slot may hold other text.
bool differs(const State& a, const State& b);

/// Collects the paths that jump to one place. They are joined in pairs, then pairs of pairs, because
/// neighbours differ little; joining each into the sum of all would be quadratic.
class JoinPoint {
 public:
  void add(State state, const Joiner& joiner);
  /// Leaves it empty.
  State take(const Joiner& joiner);

 private:
  std::vector<State> levels_;
};

}  // namespace seatbelt::bash
