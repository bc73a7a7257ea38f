#include "guard/fingerprint.hpp"

#include "text/strings.hpp"

namespace seatbelt {

std::string exact_text(const Call& call) {
  const std::string* const command = call.command();
  return command != nullptr ? *command : call.tool + " " + join(call.input_field(""), " ");
}

std::string fingerprint(const Call& call) { return sha256(call.tool + '\0' + exact_text(call)); }

}  // namespace seatbelt
