#include "shell/state/choices.hpp"

#include <algorithm>

namespace seatbelt::bash {

std::optional<std::size_t> Choices::pick(std::size_t count) {
  if (phase_ == Phase::blurred) return std::nullopt;
  widest_ = std::max(widest_, count);
  if (phase_ == Phase::each_once) return run_ % count;
  if (next_fork_ == forks_.size()) forks_.push_back({0, count});
  return std::min(forks_[next_fork_++].taken, count - 1);
}

bool Choices::advance() {
  if (phase_ == Phase::blurred) return false;
  ++run_;
  if (phase_ == Phase::each_once) {
    if (run_ >= widest_) phase_ = Phase::blurred;
    return true;
  }
  next_fork_ = 0;
  while (!forks_.empty() && ++forks_.back().taken == forks_.back().count) forks_.pop_back();
  if (forks_.empty()) return false;
  if (run_ == most_) {
    phase_ = Phase::each_once;
    run_ = 1;
  }
  return true;
}

}  // namespace seatbelt::bash
