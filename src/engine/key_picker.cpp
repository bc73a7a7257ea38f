#include "engine/key_picker.hpp"

#include <string_view>

#include "text/strings.hpp"

namespace seatbelt {

void KeyPicker::add_keys(const Target& target, Keys& keys) {
  constexpr std::uint32_t kCrowded = 8;
  add_target_keys(target, keys);
  if (target.kind != Target::Kind::path) return;
  Key& best = keys.back();
  for (std::string_view glob = target.text; loads_[best] >= kCrowded && contains(glob, '/');) {
    glob = glob.substr(0, glob.rfind('/'));
    const Key key = path_glob_key(glob);
    if (key != kAlways && loads_[key] < loads_[best]) best = key;
  }
  ++loads_[best];
}

}  // namespace seatbelt
