// The readers of makefiles and justfiles behind `task_code`.
#pragma once

#include <string_view>
#include <vector>

#include "effect/value.hpp"

namespace seatbelt::languages {

/// The words are goals and `NAME=value` overrides.
std::vector<Value> make_code(std::string_view makefile, const std::vector<Value>& words);
/// The words are `name=value` overrides, then recipes with their arguments.
std::vector<Value> just_code(std::string_view justfile, const std::vector<Value>& words);

}  // namespace seatbelt::languages
