// Questions that only git can answer, asked so that a repository's settings start no program.
// host/host.hpp gives the meaning of each.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/host.hpp"

namespace seatbelt::git {

std::optional<std::vector<std::string>> uncommitted(const std::string& path, const Host& host);
bool is_ignored(const std::string& path, const Host& host);
std::optional<std::string> setting(const std::string& folder, const std::string& key, const Host& host);

}  // namespace seatbelt::git
