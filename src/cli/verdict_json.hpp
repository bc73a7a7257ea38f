// The JSON output of `check`, `explain` and `rules`, each on one line. docs/cli.md lists the fields.
#pragma once

#include <string>
#include <vector>

#include "cli/inquiry.hpp"
#include "guard/rules_in_force.hpp"

namespace seatbelt {

std::string verdict_json(const Inquiry& inquiry, Detail detail);
std::string rules_json(const std::vector<RuleInForce>& rules);

}  // namespace seatbelt
