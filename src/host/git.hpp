// Questions that only git can answer, asked so that a repository's settings start no program.
// host/host.hpp gives the meaning of each.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/host.hpp"

namespace seatbelt::git {

std::optional<std::vector<std::string>> uncommitted(const std::string& path, const Host& host);
bool tracks_too_many(const std::string& folder, const Host& host);
bool is_ignored(const std::string& path, const Host& host);

using Settings = std::map<std::string, std::string>;
/// All of them, so that a call with many aliases starts git once.
Settings settings(const std::string& folder, const Host& host);

}  // namespace seatbelt::git
