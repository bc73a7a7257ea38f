// The checks for policies that compile but do not do what they seem to. Each has a file of its own.
#pragma once

#include <string>
#include <vector>

#include "authoring/specimen.hpp"
#include "lang/diagnostic.hpp"
#include "lang/syntax.hpp"

namespace seatbelt::lint {

/// Targets that cannot match as they are written, and duplicates among them.
void check_targets(const Specimen& specimen, Diagnostics& findings);
void check_conditions(const Specimen& specimen, Diagnostics& findings);
void check_wide_allows(const Specimen& specimen, Diagnostics& findings);
void check_duplicates(const Specimen& specimen, Diagnostics& findings);
/// Rules that other rules always beat.
void check_rivals(const Specimen& specimen, Diagnostics& findings);
/// A set may be used by any of the policies, since one can lie below another.
void check_unused_sets(const std::vector<Specimen>& specimens, Diagnostics& findings);

/// The options and subcommands of one pattern, against the declarations of its program.
void check_arguments(const syntax::Token& pattern, const syntax::File& file, const Policy& policy,
                     Diagnostics& findings);

/// The name of a rule, if it has one, and its place.
std::string cite_here(const Rule& rule);

}  // namespace seatbelt::lint
