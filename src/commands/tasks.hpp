// Finds the file that defines a project's tasks, and follows the code of those that are named.
#pragma once

#include <optional>

#include "commands/step.hpp"

namespace seatbelt {

constexpr bool is_task(Role role) {
  return role == Role::package_task || role == Role::make_task || role == Role::just_task;
}

/// Nothing if no such task is defined.
std::optional<Outcome> follow_tasks(Step& step, const Binding& binding, Scope scope);

}  // namespace seatbelt
