// The roles that search or list a tree.
#pragma once

#include "commands/step.hpp"

namespace seatbelt {

void search_and_list(Step& step);

}  // namespace seatbelt
