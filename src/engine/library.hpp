// What the functions of Python, JavaScript and other languages do with their arguments, compiled.
#pragma once

#include <span>

#include "engine/flat.hpp"
#include "lang/syntax.hpp"

namespace seatbelt {

struct Libraries {};

/// Compiles the `library` declarations of the files.
Libraries compile_libraries(std::span<const syntax::File> files, flat::Arena& arena,
                            Diagnostics& diagnostics);

}  // namespace seatbelt
