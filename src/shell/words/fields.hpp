// The last steps of expansion: splitting into arguments, and globs.
#pragma once

#include "shell/words/expand.hpp"

namespace seatbelt::bash {

void add_fields(Interpreter& shell, const Pieces& pieces, Span span, Words& words);

}  // namespace seatbelt::bash
