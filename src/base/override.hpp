#pragma once

#include <utility>

namespace seatbelt {

/// Gives a variable another value until the end of the block.
template <class T>
class Override {
 public:
  template <class U>
  Override(T& variable, U&& value)
      : variable_(variable), old_(std::exchange(variable, std::forward<U>(value))) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = std::move(old_); }

 private:
  T& variable_;
  T old_;
};

}  // namespace seatbelt
