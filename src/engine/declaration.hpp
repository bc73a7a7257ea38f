// What programs and library functions do with their arguments, compiled. docs/commands.md is the reference.
#pragma once

#include <span>

#include "engine/flat.hpp"
#include "lang/syntax.hpp"

namespace seatbelt {

struct Declarations {};

/// Compiles the `command` and `form` declarations of the files. `outer` holds those of the units
/// loaded before, whose forms and commands these may name.
Declarations compile_declarations(std::span<const syntax::File> files,
                                  std::span<const Declarations* const> outer, flat::Arena& arena,
                                  Diagnostics& diagnostics);

}  // namespace seatbelt
