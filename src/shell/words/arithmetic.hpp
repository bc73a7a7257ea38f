// Bash's integer arithmetic, with its assignments and the commands that subscripts can run.
#pragma once

#include <optional>
#include <string>

#include "shell/run/interpreter.hpp"

namespace seatbelt::bash {

struct Number {
  /// Nothing if it is not known, or the expression is wrong.
  std::optional<long long> value;
  Flow flow = Flow::none;

  Value text() const { return value ? Value{std::to_string(*value), flow} : Value::unknown(flow); }
  Truth truth() const { return value ? seatbelt::truth(*value != 0) : Truth::maybe; }
};

Number evaluate(Interpreter& shell, const Value& expression);

}  // namespace seatbelt::bash
