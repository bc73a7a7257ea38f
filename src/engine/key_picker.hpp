// Chooses the keys under which the targets of one index are filed.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "engine/index.hpp"
#include "engine/target.hpp"

namespace seatbelt {

/// A path goes under its last segment until that is crowded, as by "a/src", "b/src" and many more.
/// Then an earlier segment serves, so that a lookup does not return them all.
class KeyPicker {
 public:
  /// Whatever the target matches has one of the added keys.
  void add_keys(const Target& target, Keys& keys);

 private:
  std::unordered_map<Key, std::uint32_t> loads_;
};

}  // namespace seatbelt
