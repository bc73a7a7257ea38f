// Proposes rules for the asks that the user keeps approving.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "audit/reader.hpp"

namespace seatbelt {

struct SuggestedRule {
  std::string name;
  /// For the user's own policy, with its examples.
  std::string text;
  std::vector<std::string> askers;
  std::size_t approvals = 0;
  /// The logged calls that it helps to pass.
  std::size_t lifted = 0;
  /// Those of them that the log shows no approval for.
  std::size_t lifted_unapproved = 0;
};

struct Suggestions {
  /// The most approved first. None changes the verdict of a logged call that is denied.
  std::vector<SuggestedRule> rules;
  /// Approved calls that still ask, and those of them that no narrow rule could cover.
  std::size_t approved = 0, uncoverable = 0;
};

Suggestions suggest_rules(const std::string& log_folder, const LogFilter& filter,
                          std::size_t fewest_approvals);

}  // namespace seatbelt
