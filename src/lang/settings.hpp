// The names and values that `set` takes.
#pragma once

#include "lang/diagnostic.hpp"
#include "lang/syntax.hpp"

namespace seatbelt {

void check_settings(const syntax::File& file, Diagnostics& diagnostics);

}  // namespace seatbelt
