// `test`, `[`, `[[` and the patterns of `case`. They are decided on known text, and on files that exist.
#pragma once

#include <span>

#include "shell/run/interpreter.hpp"

namespace seatbelt::bash {

Truth run_test(Interpreter& shell, std::span<const Argument> arguments);
Exits run_double_brackets(Interpreter& shell, std::span<const Word> words);
Truth matches(Interpreter& shell, const Word& pattern, const Value& subject);
/// Ends a test. If it only compares literal text, the other outcome is judged too, as it is for `false`.
Exits finish_test(const Interpreter& shell, Truth result, std::span<const Word> words);

}  // namespace seatbelt::bash
