// All that a shell may hold at one point of the code, and how paths that meet are joined.
#pragma once

#include <cstdint>
#include <vector>

#include "shell/state/binding.hpp"
#include "shell/state/shared_array.hpp"
#include "shell/state/transcript.hpp"
#include "text/truth.hpp"

namespace seatbelt::bash {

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
};

class Joiner {
 public:
  Joiner(FlowGraph& flows, Transcript& transcript) : flows_(flows), transcript_(transcript) {}

  State join(const State& a, const State& b) const;
  State join(const Exits& exits) const { return join(exits.success, exits.failure); }
  Exits join(const Exits& a, const Exits& b) const;

  /// Joins the state at the end of a loop's round into the one at its head, and says whether that
  /// changed. After the first rounds, values that keep changing are blurred, so that it stops changing.
  bool absorb(State& head, const State& end, unsigned round) const;

 private:
  FlowGraph& flows_;
  Transcript& transcript_;
};

/// Whether some slot may hold other text.
bool differs(const State& a, const State& b);

/// Collects the paths that jump to one place. They are joined in pairs, then pairs of pairs, because
/// neighbours differ little; joining each into the sum of all would be quadratic.
class Meeting {
 public:
  void add(State state, const Joiner& joiner);
  /// Leaves it empty.
  State take(const Joiner& joiner);

 private:
  std::vector<State> levels_;
};

}  // namespace seatbelt::bash
