// Fetches shared policies, and keeps the copies that loading reads. Each throws std::runtime_error, with a
// printable message, if it fails.
#pragma once

#include <string>
#include <vector>

#include "policy/rules/policy.hpp"

namespace seatbelt {

/// What the URL serves now. It must have passed `problem_with_url`.
std::string fetch(const std::string& url);
/// Keeps the text where the policy at that path looks for it.
void keep_copy(const std::string& policy, const std::string& url, const std::string& text);

/// Reads a policy, after fetching each copy that it lacks and holding that to its pin. Adds their URLs to
/// `fetched`.
Loaded read_with_fetching(const LoadRequest& request, std::vector<std::string>& fetched);

}  // namespace seatbelt
