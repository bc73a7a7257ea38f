#include "languages/process.hpp"

#include <string>

#include "effect/limits.hpp"

namespace seatbelt::languages {

Nesting::Nesting(unsigned& depth) : depth_(depth) {
  if (depth >= kMaxNesting) {
    throw LimitExceeded("The code is nested more than " + std::to_string(kMaxNesting) + " levels deep.");
  }
  ++depth;
}

void Budget::spend(std::size_t bytes) {
  constexpr std::size_t kStep = 128;
  spent_ += kStep + bytes;
  if (spent_ > kBytes) throw LimitExceeded("The code takes too many steps to follow.");
}

}  // namespace seatbelt::languages
