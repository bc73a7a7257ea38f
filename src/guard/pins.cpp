#include "guard/pins.hpp"

#include "host/places.hpp"
#include "text/strings.hpp"

namespace seatbelt {

std::string pin_path(const std::string& policy, const Host& host) {
  return state_folder(host) + "/trust/" + sha256(policy);
}

std::string pin_text(const Loaded& loaded) {
  std::string text = "seatbelt-trust 1\n";
  for (const syntax::File& file : loaded.files) {
    text += sha256(file.source->text) + " " + printable(file.source->path) + "\n";
  }
  return text;
}

}  // namespace seatbelt
