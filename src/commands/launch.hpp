// The roles that start something: other commands, code, and a project's tasks.
#pragma once

#include "commands/step.hpp"

namespace seatbelt {

void launch(Step& step);

}  // namespace seatbelt
