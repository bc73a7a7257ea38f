// Characters that word processors and input methods put in place of ASCII ones.
#pragma once

#include <optional>
#include <string>

namespace seatbelt {

struct Lookalike {
  /// Such as "a full-width space (U+3000)".
  std::string name;
  /// The ASCII text that was probably meant.
  std::string meant;
};

std::optional<Lookalike> lookalike(char32_t code);

}  // namespace seatbelt
