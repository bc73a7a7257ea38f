// A command's arguments to its effects, by one declaration.
#pragma once

#include <optional>
#include <string>

#include "commands/session.hpp"

namespace seatbelt {

struct Program {
  std::string name;
  std::optional<std::string> foreign_path;
  /// Null if it is undeclared.
  const Declaration* declaration = nullptr;
};

Outcome run_by_declaration(Session& session, const Program& program, const Invocation& invocation);

}  // namespace seatbelt
