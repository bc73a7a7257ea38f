// Evaluates the part of Starlark that rule files use: strings, lists, variables, `+`, loops and functions.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lang/diagnostic.hpp"

namespace seatbelt::starlark {

/// A string, or a list or tuple.
struct Value {
  std::string text;
  std::vector<Value> items;
  bool is_list = false;
};

/// A function that the host program provides.
struct Builtin {
  std::string_view name;
  /// In order, separated by spaces.
  std::string_view parameters;
};

struct Call {
  std::uint32_t line = 0;
  std::string function;
  std::map<std::string, Value, std::less<>> arguments;
};

struct Evaluation {
  std::vector<Call> calls;
  /// The top-level statements that use more of the language, and so may have made other calls.
  std::vector<std::uint32_t> unread_lines;
};

/// Throws std::runtime_error on a syntax error, or if the file takes too much work.
Evaluation evaluate(const Source& source, std::span<const Builtin> builtins);

}  // namespace seatbelt::starlark
