// The rules in force, in forms that agents read by themselves.
#pragma once

#include <string>
#include <vector>

#include "guard/layers.hpp"

namespace seatbelt {

struct Exported {
  std::string text;
  /// Printable lines about the rules that `text` lacks, in whole or in part.
  std::vector<std::string> notes;
};

/// A Starlark file of `prefix_rule` calls. It only restricts, so it grants nothing.
Exported export_codex(const Layers& layers);
/// A Markdown section that states the restrictions of the project's own policies.
Exported export_instructions(const Layers& layers);

}  // namespace seatbelt
