// The roles that need git's own state: branches, refspecs and aliases.
#pragma once

#include <optional>

#include "commands/step.hpp"

namespace seatbelt {

/// The top of the scope's repository, or else its folder, where the call may be about to make one.
/// Nothing if the folder is remote or not known.
std::optional<std::string> work_tree(const Session& session, const Scope& scope);
/// The branch that an earlier command of the call checked out in the scope's work tree.
std::optional<Value> branch_checked_out(const Session& session, const Scope& scope);
/// The current branch there; a hole if there is none.
Value branch_at(const Session& session, const Scope& scope);
/// The shell code that a `git-alias` binding stands for, with the arguments as "$@".
std::optional<Value> alias_code(const Step& step, const Binding& binding);

void apply_git_roles(Step& step);

}  // namespace seatbelt
