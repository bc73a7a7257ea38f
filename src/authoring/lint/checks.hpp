// The checks for policies that compile but do not do what they seem to.
#pragma once

#include <string>
#include <vector>

#include "authoring/compilation.hpp"
#include "policy/syntax/diagnostic.hpp"
#include "policy/syntax/syntax.hpp"

namespace seatbelt::lint {

/// Targets that cannot match as they are written, and duplicates among them.
void check_targets(const Compilation& compilation, Diagnostics& findings);
void check_conditions(const Compilation& compilation, Diagnostics& findings);
void check_wide_allows(const Compilation& compilation, Diagnostics& findings);
void check_duplicates(const Compilation& compilation, Diagnostics& findings);
/// Rules that other rules always beat.
void check_shadowing(const Compilation& compilation, Diagnostics& findings);
/// A set may be used by any of the policies, since one can lie below another.
void check_unused_sets(const std::vector<Compilation>& compilations, Diagnostics& findings);

/// The options and subcommands of one pattern, against the declarations of its program.
void check_arguments(const syntax::Token& pattern, const syntax::File& file, const Policy& policy,
                     Diagnostics& findings);

/// The name of a rule, if it has one, and its place.
std::string cite_here(const Rule& rule);

// Keys for the parts of a policy. Parts that mean the same have the same key, however they are
// ordered and laid out.

/// Its name, reason and examples do not count.
std::string key_of(const syntax::Rule& rule);
std::string key_of(const syntax::Target& target);
std::string key_of(const syntax::Targets& targets);
std::string key_of(const syntax::Condition& condition);
/// The sorted keys of the conditions that must all hold.
std::vector<std::string> conjuncts_of(const std::vector<syntax::Condition>& conditions);

}  // namespace seatbelt::lint
