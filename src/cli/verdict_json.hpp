// The JSON output of `check`, `explain` and `rules`, each on one line. docs/cli.md lists the fields.
#pragma once

#include <string>
#include <vector>

#include "cli/trial.hpp"
#include "guard/rules_in_force.hpp"

namespace seatbelt {

std::string verdict_json(const Trial& trial, Detail detail);
std::string rules_json(const std::vector<RuleInForce>& rules);

}  // namespace seatbelt
