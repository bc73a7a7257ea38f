// Constant text that code spells in another way.
#pragma once

#include <span>

#include "languages/object.hpp"

namespace seatbelt::languages {

/// The ASCII text with those codes; unknown if one of them is anything else.
Object from_codes(std::span<const Object> codes, Heap& heap);

/// Unknown text, since decoded code counts as unseen, or else what constant hex or base64 spells.
Object decoded(std::span<const Object> subjects, Process& process, Heap& heap);

}  // namespace seatbelt::languages
