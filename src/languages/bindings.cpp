#include <string>
#include <utility>

#include "languages/evaluator.hpp"
#include "text/strings.hpp"

namespace seatbelt::languages {

using Shape = Object::Shape;

void Evaluator::bind(Node pattern, const Object& value, bool declares) {
  const Nesting nesting(depth_);
  switch (pattern.construct()) {
    case Construct::name:
      return declares ? variables_.declare(pattern.text(), value) : variables_.assign(pattern.text(), value);
    case Construct::list:
      return bind_items(pattern, value, declares);
    case Construct::map:
      return bind_fields(pattern, value, declares);
    case Construct::member:
      return store(evaluate(pattern.field("object")), pattern.field("attribute property").value(), value);
    case Construct::subscript:
      return store(evaluate(pattern.field("value object")), evaluate(pattern.field("subscript index")).text,
                   value);
    default:
      // A pattern with a default or a type around it.
      if (const Node inner = pattern.first_child()) bind(inner, value, declares);
  }
}

void Evaluator::bind_items(Node pattern, const Object& value, bool declares) {
  std::size_t index = 0;
  for (const Node part : pattern.children()) {
    const Object place{{std::to_string(index++)}, Shape::number};
    const bool takes_rest = part.construct() == Construct::spread && value.is(Shape::list);
    bind(part,
         takes_rest ? heap_.tail(value, place)
                    : heap_.item(value, place).value_or(Object::unknown(heap_.flow_of(value))),
         declares);
  }
}

void Evaluator::bind_fields(Node pattern, const Object& value, bool declares) {
  for (const Node part : pattern.children()) {
    if (part.construct() == Construct::pair) {
      bind(part.field("value"), member(value, key(part.field("key")).text), declares);
    } else if (part.construct() == Construct::spread) {
      bind(part, value, declares);
    } else {
      bind(part, member(value, (part.field("left") ? part.field("left") : part).value()), declares);
    }
  }
}

void Evaluator::store(const Object& object, const Value& key, const Object& value) {
  if (object.is_environment()) process_.set_variable(key, heap_.value_of(value));
  if (object.is(Shape::map)) {
    heap_.set_field(object, key, value);
  } else if (object.is(Shape::list)) {
    const auto index = static_cast<std::size_t>(parse_integer(key.pattern).value_or(-1));
    heap_.add_item(object, value);
    auto& items = object.parts->items;
    if (index < items.size() - 1) {
      items[index] = value;
      items.pop_back();
    }
  }
}

void Evaluator::bind_parameters(const Closure& closure, const Arguments& arguments) {
  const Node single = closure.definition.field("parameter");
  std::vector<Object> given = arguments.positional;
  const std::vector<Node> parameters =
      single ? std::vector{single} : closure.definition.field("parameters").children();
  if (closure.self && !is_python_) variables_.declare("this", *closure.self);
  if (closure.self && !parameters.empty() && has_word("self cls", parameters.front().text()))
    given.insert(given.begin(), *closure.self);
  auto next = given.begin();
  for (const Node parameter : parameters) {
    const Node name = parameter.construct() == Construct::name ? parameter : parameter.first_child();
    if (parameter.construct() == Construct::spread) {
      bind(parameter, heap_.list({std::exchange(next, given.end()), given.end()}), true);
    } else if (const auto named = arguments.named.find(name.text()); named != arguments.named.end()) {
      bind(parameter, named->second, true);
    } else if (name && next != given.end()) {
      bind(parameter, *next++, true);
    } else {
      bind(parameter, evaluate(parameter.field("value right")), true);
    }
  }
}

Object Evaluator::assignment(Node node) {
  Object value = evaluate(node.field("right value"));
  bind(node.field("left name"), value, is_python_);
  return value;
}

Object Evaluator::update(Node node) {
  const Node target = node.field("left argument");
  const std::string_view operation = node.field("operator").text();
  Object value = evaluate(target);
  if (value.is(Shape::list) && operation == "+=") {
    heap_.add_all(value, evaluate(node.field("right")));
    return value;
  }
  value = operate(std::move(value), operation.substr(0, operation.find('=')), node.field("right"));
  bind(target, value, false);
  return value;
}

}  // namespace seatbelt::languages
