// Git repositories: what their files tell, and the questions that only git can answer, asked so that a
// repository's settings start no program.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/host.hpp"

namespace seatbelt {

// What can be learnt about a git repository from its files, without starting git.

/// The top of the work tree that holds `folder`.
std::optional<std::string> repository_root(std::string_view folder, const Host& host);
/// `.git`, or the folder that it names in a linked work tree or a submodule.
std::string git_folder(const std::string& root, const Host& host);
/// Nothing outside a repository, or on a detached head.
std::optional<std::string> current_branch(std::string_view folder, const Host& host);
/// The other work trees of the repository whose work tree is `root`, the main one included.
std::vector<std::string> other_worktrees(const std::string& root, const Host& host);

}  // namespace seatbelt

namespace seatbelt::git {

// Questions that only git can answer, asked so that a repository's settings start no program.
// host/host.hpp gives the meaning of each.

std::optional<std::vector<std::string>> uncommitted(const std::string& path, const Host& host);
bool is_ignored(const std::string& path, const Host& host);

using Settings = std::map<std::string, std::string>;
/// All of them, so that a call with many aliases starts git once.
Settings settings(const std::string& folder, const Host& host);

}  // namespace seatbelt::git
