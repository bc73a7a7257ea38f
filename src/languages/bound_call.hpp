// One call of a library function, with its arguments matched to the roles of its parameters.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "languages/runtime.hpp"

namespace seatbelt::languages {

class BoundCall {
 public:
  struct Argument {
    const library::Parameter* parameter = nullptr;
    Object object;
  };

  BoundCall(const library::Function& function, const Arguments& arguments, Runtime& runtime);

  /// In the order of the parameters. An argument that is false or a function is left out.
  const std::vector<Argument>& arguments() const { return bound_; }
  /// The first argument in that role that is not a map of options, or null.
  const Object* first(library::Role role) const;
  bool has(library::Role role) const { return first(role) != nullptr; }
  Value value(library::Role role, Value fallback = {}) const;
  /// The data of all the arguments in a role, if there is one.
  std::optional<Flow> data(library::Role role) const;

  const library::Function& function;
  const std::optional<Object>& self;
  Runtime& runtime;

 private:
  void bind(const library::Parameter& parameter, const Object& object);
  void bind_implied(const library::Parameter& parameter, const Arguments& arguments);
  void bind_named(const library::Parameter& parameter, std::string_view keyword, const Arguments& arguments);

  std::vector<Argument> bound_;
  /// For `first`: the place in `bound_`.
  std::map<library::Role, std::size_t> firsts_;
};

/// Starts the program that the call names, if any, and returns its output unless that is printed.
std::optional<Value> start_program(const BoundCall& call);

}  // namespace seatbelt::languages
