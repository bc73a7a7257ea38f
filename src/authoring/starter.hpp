// The first policy of a project, put together from the files in policies/starters.
#pragma once

#include <string>

#include "host/host.hpp"

namespace seatbelt {

/// Each starter opens with `# suits: GLOB...` and is used if a path of the project fits one of the globs,
/// whose last segment alone may have wildcards. The first glob that fits replaces the first of the list in
/// its text.
std::string starter_policy(const std::string& project, const Host& host);

}  // namespace seatbelt
