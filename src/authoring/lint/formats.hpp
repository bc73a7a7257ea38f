// Findings as people, scripts and code-scanning services read them.
#pragma once

#include <string>
#include <string_view>

#include "lang/diagnostic.hpp"

namespace seatbelt::lint {

std::string as_text(const Diagnostics& findings);
std::string as_json(const Diagnostics& findings);
/// SARIF 2.1.0. `version` is the program's.
std::string as_sarif(const Diagnostics& findings, std::string_view version);
/// Workflow commands, which GitHub Actions shows as annotations.
std::string as_github(const Diagnostics& findings);

}  // namespace seatbelt::lint
