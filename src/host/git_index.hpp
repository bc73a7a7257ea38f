// What git's index tells without starting git. Each answer is false where only git can say.
#pragma once

#include <string>

#include "host/host.hpp"

namespace seatbelt::git {

/// Whether no file is marked skip-worktree or assume-unchanged.
bool surely_hides_no_file(const std::string& root, const Host& host);
/// Whether the index holds the tree of HEAD.
bool surely_stages_nothing(const std::string& root, const Host& host);

}  // namespace seatbelt::git
