// The roles that search or list a tree, and the filters that narrow them.
#pragma once

#include <memory>

#include "commands/step.hpp"

namespace seatbelt {

void search_and_list(Step& step);
/// The files that a recursive read takes when the command excludes some; null if it takes all.
std::shared_ptr<const Selection> files_not_excluded(const Step& step);

}  // namespace seatbelt
