#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace seatbelt {

/// Sorts the items, and keeps one of each.
template <class T, class Projection = std::identity>
void remove_repeats(std::vector<T>& items, Projection projection = {}) {
  std::ranges::sort(items, {}, projection);
  items.erase(std::ranges::unique(items, {}, projection).begin(), items.end());
}

}  // namespace seatbelt
