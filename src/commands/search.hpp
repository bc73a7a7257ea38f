// The roles that search or list a tree, and the filters that narrow them.
#pragma once

#include <memory>

#include "commands/step.hpp"

namespace seatbelt {

void search_and_list(Step& step);
/// Whether the filters let only empty files and folders through.
bool lists_only_empty(const Step& step);
/// The files that a recursive read takes when the command excludes some; null if it takes all.
std::shared_ptr<const Selection> files_not_excluded(const Step& step);

}  // namespace seatbelt
