// What can be learnt about a git repository from its files, without starting git.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/host.hpp"

namespace seatbelt {

/// The top of the work tree that holds `folder`.
std::optional<std::string> repository_root(std::string_view folder, const Host& host);
/// `.git`, or the folder that it names in a linked work tree or a submodule.
std::string git_folder(const std::string& root, const Host& host);
/// Nothing outside a repository, or on a detached head.
std::optional<std::string> current_branch(std::string_view folder, const Host& host);
/// The other work trees of the repository whose work tree is `root`, the main one included.
std::vector<std::string> other_worktrees(const std::string& root, const Host& host);

}  // namespace seatbelt
