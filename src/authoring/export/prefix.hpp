// Command patterns as literal prefixes of a command line.
#pragma once

#include <string>
#include <vector>

#include "engine/command_pattern.hpp"
#include "engine/policy.hpp"

namespace seatbelt {

/// Each word is its alternatives, the pattern's own spelling first.
using Prefix = std::vector<std::vector<std::string>>;

struct Prefixes {
  /// One for each program that the pattern names, with every declared spelling of its words.
  std::vector<Prefix> prefixes;
  /// False if a choice was dropped because it is a glob.
  bool complete = true;
};

Prefixes prefixes_of(const CommandPattern& pattern, const Policy& policy);

/// Whether a command that starts with the prefix could fit the exact pattern, options aside.
bool may_fit(const Prefix& prefix, const CommandPattern& pattern);

}  // namespace seatbelt
