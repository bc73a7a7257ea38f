#include "languages/bound_call.hpp"

#include <span>
#include <utility>

#include "languages/formats.hpp"
#include "text/strings.hpp"

namespace seatbelt::languages {

using library::Parameter;
using library::Role;
using Place = Parameter::Place;
using Shape = Object::Shape;

BoundCall::BoundCall(const library::Function& function, const Arguments& arguments, Runtime& runtime)
    : function(function), self(arguments.self), runtime(runtime) {
  std::span<const Object> positional = arguments.positional;
  for (const Parameter& parameter : function.parameters) {
    if (parameter.place == Place::implied) {
      bind_implied(parameter, arguments);
      continue;
    }
    if (parameter.place == Place::self) bind(parameter, self.value_or(Object{}));
    while (!positional.empty() && (parameter.place == Place::next || parameter.place == Place::rest)) {
      bind(parameter, positional.front());
      positional = positional.subspan(1);
      if (parameter.place == Place::next) break;
    }
    for (const std::string_view keyword : split_words(parameter.keywords))
      bind_named(parameter, keyword, arguments);
  }
}

void BoundCall::bind(const Parameter& parameter, const Object& object) {
  if (object.is(Shape::nothing) || object.closure != nullptr) return;
  const bool takes_map = parameter.role == Role::environment || parameter.role == Role::contents;
  if (takes_map || !object.is(Shape::map)) firsts_.try_emplace(parameter.role, bound_.size());
  bound_.push_back({&parameter, object});
}

/// A command is split before it is filled in, so that each field stays within its word.
void BoundCall::bind_implied(const Parameter& parameter, const Arguments& arguments) {
  const std::string_view whole = parameter.keywords;
  for (const std::string_view text : parameter.role == Role::run ? split_words(whole) : std::vector{whole})
    bind(parameter, fill_template(text, function, arguments, runtime));
}

void BoundCall::bind_named(const Parameter& parameter, std::string_view keyword, const Arguments& arguments) {
  const auto bind_from = [&](const auto& fields) {
    if (const auto found = fields.find(keyword); found != fields.end()) bind(parameter, found->second);
  };
  bind_from(arguments.named);
  if (runtime.process().snippet.language != Language::javascript) return;
  for (const Object& options : arguments.positional) {
    if (options.is(Shape::map)) bind_from(options.parts->fields);
  }
}

const Object* BoundCall::first(Role role) const {
  const auto found = firsts_.find(role);
  return found == firsts_.end() ? nullptr : &bound_[found->second].object;
}

Value BoundCall::value(Role role, Value fallback) const {
  const Object* const object = first(role);
  return object != nullptr ? runtime.heap().value_of(*object) : std::move(fallback);
}

std::optional<Flow> BoundCall::data(Role role) const {
  std::optional<Flow> all;
  for (const auto& [parameter, object] : bound_) {
    if (parameter->role == role)
      all = runtime.process().merge(all.value_or(Flow::none), runtime.heap().flow_of(object));
  }
  return all;
}

}  // namespace seatbelt::languages
