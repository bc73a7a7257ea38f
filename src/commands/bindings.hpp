// Gives each argument its role.
#pragma once

#include "commands/step.hpp"

namespace seatbelt {

/// Fills in the step's bindings, and moves its scope by those that are `chdir`.
void bind_roles(Step& step);

}  // namespace seatbelt
