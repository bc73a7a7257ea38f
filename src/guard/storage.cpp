#include "guard/storage.hpp"

#include "base/hash.hpp"
#include "base/strings.hpp"

namespace seatbelt {

std::string escape_line(std::string_view text) {
  return replace_all(replace_all(text, "%", "%25"), "\n", "%0A");
}

std::string exact_text(const Call& call) {
  const std::string* const command = call.command();
  return command != nullptr ? *command : call.tool + " " + join(call.input_field(""), " ");
}

std::string fingerprint(const Call& call) { return sha256(call.tool + '\0' + exact_text(call)); }

}  // namespace seatbelt
