// The shell code behind a task of a project: a package.json script, a make target, a just recipe.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "effect/value.hpp"

namespace seatbelt {

enum class TaskFormat : std::uint8_t { package, make, just };

/// The pieces of shell code that the task runner would run for these words, each in a shell of its
/// own, prerequisites and `pre` and `post` scripts included. `definition` is the text of the
/// package.json, makefile or justfile. What cannot be worked out is a hole.
std::vector<Value> task_code(TaskFormat format, std::string_view definition, const std::vector<Value>& words);

}  // namespace seatbelt

namespace seatbelt::code {

// The readers of makefiles and justfiles behind `task_code`.

/// The words are goals and `NAME=value` overrides.
std::vector<Value> make_code(std::string_view makefile, const std::vector<Value>& words);
/// The words are `name=value` overrides, then recipes with their arguments.
std::vector<Value> just_code(std::string_view justfile, const std::vector<Value>& words);

}  // namespace seatbelt::code
