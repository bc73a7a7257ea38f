// Turns the native rules of other agents into a policy that grants no more than they do.
#pragma once

#include <string>
#include <vector>

#include "host/host.hpp"
#include "lang/diagnostic.hpp"

namespace seatbelt {

struct ImportedPolicy {
  std::string text;
  /// One printable line for each entry that was not carried over exactly. `text` repeats them in comments.
  std::vector<std::string> notes;
};

/// A source whose name ends in `.rules` is Codex's; any other is a settings file of Claude Code.
/// Throws std::runtime_error if one cannot be understood, without quoting it.
ImportedPolicy import_policy(const std::vector<Source>& sources, const Host& host);

}  // namespace seatbelt
