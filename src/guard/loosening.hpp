// The parts of a policy that could make a verdict more lenient: what the user agrees to in trusting it.
#pragma once

#include <string_view>
#include <vector>

#include "engine/load.hpp"
#include "text/span.hpp"

namespace seatbelt {

struct Loosening {
  /// Lasts as long as the loaded policy.
  const Source* source = nullptr;
  Span span;
  /// Such as "allows".
  std::string_view how;
};

/// In the order of the files and their lines. `outer` holds the policies loaded before.
std::vector<Loosening> loosenings(const Loaded& loaded, const Policy& outer);

}  // namespace seatbelt
