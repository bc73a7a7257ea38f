// The roles that narrow a tree by name and type, combined as in an expression of `find`.
#pragma once

#include <memory>

#include "commands/step.hpp"

namespace seatbelt {

void select_names(const Step& step, Selection& selection);
/// The files that a recursive read takes when the command excludes some; null if it takes all.
std::shared_ptr<const Selection> files_not_excluded(const Step& step);
/// Whether the filters let only empty files and folders through.
bool lists_only_empty(const Step& step);

}  // namespace seatbelt
