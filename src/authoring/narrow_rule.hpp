// The narrowest `allow` rule for effects that the user approved.
#pragma once

#include <compare>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "guard/assess.hpp"

namespace seatbelt {

/// What approved effects must share to go into one rule.
struct RuleStem {
  EffectKind kind = EffectKind::run;
  /// A command's words but for the last, or a path's folder.
  std::vector<std::string> start;
  /// The rules that asked, and those of them that an `allow` does not lift by itself.
  std::set<std::string> askers, overrides;
  /// Where it must be scoped to a project, because its target does not say where it applies.
  std::string project;
  /// For a whole tree: the one command that may touch it, and the folder in which that ran.
  std::vector<std::string> cause;
  std::string folder;

  auto operator<=>(const RuleStem&) const = default;
};

struct ApprovedEffect {
  RuleStem stem;
  /// The last word, the file's name, or the whole host or name.
  std::string end;
};

/// One for each effect that asked. Nothing if some ask has no narrow cure: it is protected, or about
/// something unknown or about where data came from. The assessment must have its meetings.
std::optional<std::vector<ApprovedEffect>> approved_effects(const Assessment& assessment,
                                                            std::string_view project);

/// `ends` must not be empty.
std::string narrow_rule(std::string_view name, const RuleStem& stem, const std::vector<std::string>& ends,
                        std::string_view home);

}  // namespace seatbelt
