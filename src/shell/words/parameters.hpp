// Expands `$name` and every form of `${...}`.
#pragma once

#include "shell/words/expand.hpp"

namespace seatbelt::bash {

void add_parameter(Interpreter& shell, const Part& part, Pieces& pieces);

}  // namespace seatbelt::bash
