// Everything that is wrong or doubtful in some policies.
#pragma once

#include <string>
#include <vector>

#include "authoring/specimen.hpp"
#include "lang/diagnostic.hpp"

namespace seatbelt::lint {

/// Errors, warnings and failing examples, by file and place.
Diagnostics findings_in(const std::vector<Specimen>& specimens);

/// The text with the fixes of its findings, which must be in order. Of fixes that overlap, the first is made.
std::string apply_fixes(const Source& source, const Diagnostics& findings);

}  // namespace seatbelt::lint
