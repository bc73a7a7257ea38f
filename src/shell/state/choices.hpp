// Runs through the combinations of values that one command may see. The command is followed once for
// each, and asks `pick` wherever it meets several possibilities.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace seatbelt::bash {

class Choices {
 public:
  /// Past `most` combinations, each possibility is still taken once, and a last run blurs them all.
  /// With 0 there is only that last run.
  explicit Choices(std::size_t most) : most_(most), phase_(most == 0 ? Phase::blurred : Phase::combining) {}

  /// Which of `count` possibilities this run takes; nothing if it must stand for them all.
  std::optional<std::size_t> pick(std::size_t count);
  /// Moves to the next run, if there is one.
  bool advance();
  bool is_first_run() const { return run_ == 0; }

 private:
  enum class Phase : std::uint8_t { combining, each_once, blurred };
  struct Fork {
    std::size_t taken = 0;
    std::size_t count = 0;
  };

  std::size_t most_;
  Phase phase_;
  std::vector<Fork> forks_;
  std::size_t next_fork_ = 0;
  std::size_t run_ = 0;
  std::size_t widest_ = 0;
};

}  // namespace seatbelt::bash
