#include "base/hash.hpp"

#include <sha2.h>

#include <array>

namespace seatbelt {

std::string sha256(std::string_view text) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> digest{};
  return SHA256Data(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(), digest.data());
}

}  // namespace seatbelt
