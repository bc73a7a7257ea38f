#include "engine/key_picker.hpp"

#include <string_view>

#include "text/strings.hpp"

namespace seatbelt {
namespace {

void add_target_keys(const Target& target, Keys& keys) {
  switch (target.kind) {
    case Target::Kind::command:
      return add_pattern_keys(target.pattern, keys);
    case Target::Kind::path:
      return keys.push_back(path_glob_key(target.text));
    case Target::Kind::host:
      return keys.push_back(host_glob_key(target.text));
    case Target::Kind::name:
      return keys.push_back(name_glob_key(target.text));
    default:
      return keys.push_back(kAlways);
  }
}

}  // namespace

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
