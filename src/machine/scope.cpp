#include "machine/scope.hpp"

#include <string>

#include "effect/limits.hpp"

namespace seatbelt {

unsigned Scope::deeper() const {
  if (depth >= kMaxNesting)
    throw LimitExceeded("Commands are nested more than " + std::to_string(kMaxNesting) + " deep.");
  return depth + 1;
}

Scope nested(Scope scope) {
  scope.depth = scope.deeper();
  return scope;
}

std::vector<Value> values_of(std::span<const Argument> arguments) {
  std::vector<Value> values;
  values.reserve(arguments.size());
  for (const Argument& argument : arguments) values.push_back(argument.value);
  return values;
}

}  // namespace seatbelt
