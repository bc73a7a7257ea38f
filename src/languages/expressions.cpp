#include <utility>

#include "languages/cursor.hpp"
#include "languages/evaluator.hpp"
#include "languages/formats.hpp"

namespace seatbelt::languages {
namespace {

using Shape = Object::Shape;

Object boolean(Truth holds) {
  if (holds == Truth::maybe) return {};
  return holds == Truth::yes ? Object{{"1"}, Shape::number} : Object::nothing();
}

Truth truth_of(const Object& object) {
  if (object.is(Shape::nothing)) return Truth::no;
  const bool is_constant = (object.is(Shape::text) || object.is(Shape::number)) && object.text.is_known();
  return is_constant
             ? truth(!object.text.pattern.empty() && (object.is(Shape::text) || object.text.pattern != "0"))
             : Truth::maybe;
}

Truth are_equal(const Object& a, const Object& b) {
  const auto is_constant = [](const Object& each) {
    return each.is(Shape::nothing) || (each.is(Shape::text) && each.text.is_known());
  };
  return is_constant(a) && is_constant(b) ? truth(a.text.pattern == b.text.pattern) : Truth::maybe;
}

Truth is_among(const Object& item, const Object& list) {
  if (!list.is(Shape::list) || !list.parts->is_exact) return Truth::maybe;
  Truth found = Truth::no;
  for (const Object& each : list.parts->items) found = either(found, are_equal(item, each));
  return found;
}

}  // namespace

Object Evaluator::evaluate(Node node) {
  if (!node) return {};
  const Nesting nesting(depth_);
  heap_.budget().spend(0);
  switch (node.construct()) {
    case Construct::name:
      return lookup(node);
    case Construct::string:
      return string(node);
    case Construct::concatenation: {
      Object all = Object::of({});
      for (const Node part : node.children()) all = heap_.add(std::move(all), evaluate(part));
      return all;
    }
    case Construct::number:
      return {node.value(), Shape::number};
    case Construct::nothing:
      return Object::nothing();
    case Construct::list:
      return list(node);
    case Construct::map:
      return map(node);
    case Construct::pair:
      return heap_.list({evaluate(node.field("key")), evaluate(node.field("value"))});
    case Construct::member:
      return member(evaluate(node.field("object")), node.field("attribute property").value());
    case Construct::subscript:
      return subscript(node);
    case Construct::call:
      return call(node);
    case Construct::binary:
      return binary(node);
    case Construct::negation:
      return negation(node);
    case Construct::conditional:
      return conditional(node);
    case Construct::comprehension:
      return comprehension(node);
    case Construct::spread:
    case Construct::wrapper:
      return evaluate_all(node.children());
    case Construct::function:
      return closure(node);
    case Construct::inert:
      return {};
    default:
      return statement(node);
  }
}

Object Evaluator::lookup(Node name) {
  if (const Object* const variable = variables_.find(name.text())) {
    if (variable->closure != nullptr) variable->closure->is_used = true;
    heap_.budget().spend(variable->text.pattern.size());
    return *variable;
  }
  if (const Value text = name.value(); !text.is_known()) return Object::unknown(text.flow);
  // Every name is looked for in every opened module, so thousands of them are refused.
  constexpr std::size_t kSearchCost = 8192;
  heap_.budget().spend(opened_modules_.size() * kSearchCost);
  for (const Object& module : opened_modules_) {
    Object found = runtime_.member(module, name.value());
    if (runtime_.declares(found.name) || found.name != module.name + "." + std::string(name.text()))
      return found;
  }
  return runtime_.global(name.text());
}

Object Evaluator::string(Node node) {
  const std::string prefix = is_python_ ? lower(node.first_child().text()) : "";
  Object all = Object::of({});
  for (const Node part : node.children()) {
    const std::string_view type = part.type();
    if (type == "interpolation" || type == "template_substitution") {
      all = heap_.add(std::move(all), Object::of(heap_.value_of(evaluate(part.first_child()))));
    } else if (type != "string_start" && type != "string_end") {
      Value text = part.value();
      if (!contains(prefix, 'r')) text.pattern = unescape(text.pattern, is_python_);
      if (contains(prefix, 'f')) text.pattern = replace_all(replace_all(text.pattern, "{{", "{"), "}}", "}");
      all = heap_.add(std::move(all), Object::of(std::move(text)));
    }
  }
  return all;
}

Object Evaluator::list(Node node) {
  Object made = heap_.list({});
  for (const Node part : node.children()) {
    if (part.construct() == Construct::spread) {
      heap_.add_all(made, evaluate(part));
    } else {
      heap_.add_item(made, evaluate(part));
    }
  }
  return made;
}

Object Evaluator::map(Node node) {
  Object made = heap_.make(Shape::map);
  for (const Node part : node.children()) {
    if (part.construct() == Construct::spread) {
      heap_.add_all(made, evaluate(part));
    } else if (part.construct() == Construct::pair) {
      heap_.set_field(made, key(part.field("key")).text, evaluate(part.field("value")));
    } else {
      heap_.set_field(made, (part.field("name") ? part.field("name") : part).value(), evaluate(part));
    }
  }
  return made;
}

Object Evaluator::key(Node node) {
  return !is_python_ && node.type().ends_with("identifier") ? Object::of(node.value()) : evaluate(node);
}

Object Evaluator::member(const Object& object, const Value& name) {
  if (is_python_) return runtime_.member(object, name);
  if (object.is_environment()) return heap_.item(object, Object::of(name)).value_or(Object{});
  if (name.pattern == "length") return {};
  return name.pattern == "default" && !object.name.empty() ? object : runtime_.member(object, name);
}

Object Evaluator::subscript(Node node) {
  const Object object = evaluate(node.field("value object"));
  const Node index = node.field("subscript index");
  if (index.type() == "slice" && object.is(Shape::list)) {
    const Object start = evaluate_all(index.children());
    return heap_.tail(object, index.text().ends_with(':') ? start : Object{});
  }
  if (index.text() == "::-1" && object.is(Shape::text) && object.text.is_known())
    return Object::of(
        object.text.with(std::string(object.text.pattern.rbegin(), object.text.pattern.rend())));
  const Object key = evaluate(index);
  if (auto found = heap_.item(object, key)) return std::move(*found);
  const bool names_member =
      !key.is(Shape::number) && (!is_python_ || object.name == kGlobalObject ||
                                 runtime_.declares(object.name + "." + key.text.pattern));
  return names_member ? member(object, key.text) : Object::unknown(heap_.flow_of(object));
}

Arguments Evaluator::arguments(Node node) {
  Arguments all;
  // A generator or a template can stand in place of the brackets.
  for (const Node part : node.construct() == Construct::other ? node.children() : std::vector{node}) {
    if (part.construct() == Construct::keyword_argument) {
      all.named[std::string(part.field("name").text())] = evaluate(part.field("value"));
    } else if (part.type() == "dictionary_splat") {
      const Object more = evaluate(part);
      if (more.is(Shape::map)) all.named.insert(more.parts->fields.begin(), more.parts->fields.end());
    } else if (part.construct() == Construct::spread) {
      for (Object& each : heap_.elements(evaluate(part))) all.positional.push_back(std::move(each));
    } else {
      all.positional.push_back(evaluate(part));
    }
  }
  return all;
}

Object Evaluator::call(Node node) {
  const Node function = node.field("function constructor");
  std::optional<Object> self;
  if (function.construct() == Construct::member) self = evaluate(function.field("object"));
  const Node method = function.field("attribute property");
  if (self && method.text() == "filter") {
    if (auto some = filtered_variables(*self, node.field("arguments").first_child())) return std::move(*some);
  }
  const Object callee = self ? member(*self, method.value()) : evaluate(function);
  Arguments given = arguments(node.field("arguments"));
  given.self = std::move(self);
  given.method = method.text();
  return runtime_.call(callee, given);
}

Object Evaluator::binary(Node node) {
  // A long sum leans to the left, and is taken in turn so that its length is no nesting.
  std::vector<Node> chain;
  for (; node.construct() == Construct::binary; node = node.first_child()) chain.push_back(node);
  Object value = evaluate(node);
  for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
    const std::vector<Node> operands = link->children();
    for (std::size_t index = 1; index < operands.size(); ++index) {
      value = operate(std::move(value), link->field("operator operators").text(), operands[index]);
    }
  }
  return value;
}

Object Evaluator::operate(Object left, std::string_view operation, Node right_side) {
  const bool is_or = has_word("or || ??", operation);
  if (is_or || has_word("and &&", operation)) {
    const Truth settles = is_or ? holds(left) : negate(holds(left));
    if (settles == Truth::yes) return left;
    Object right;
    variables_.perhaps([&] { right = evaluate(right_side); });
    if (settles == Truth::no || left.is(Shape::nothing) || (!is_or && truth_of(right) == Truth::no))
      return right;
    return heap_.either(left, right);
  }
  const Object right = evaluate(right_side);
  if (operation == "+") return heap_.add(std::move(left), right);
  if (has_word("== === is", operation)) return boolean(are_equal(left, right));
  if (has_word("!= !==", operation)) return boolean(negate(are_equal(left, right)));
  if (operation == "in") return boolean(is_among(left, right));
  if (operation == "not in") return boolean(negate(is_among(left, right)));
  if (has_word("< > <= >= instanceof", operation) || operation == "is not") return {};
  if (is_python_ && operation == "%" && left.is(Shape::text)) {
    std::vector<Value> values = heap_.values_in(right);
    values.insert(values.begin(), left.text);
    return Object::of(format_printf(values, process_.machine.flows()));
  }
  // Libraries declare an operator as a member: `Path("a") / "b"` calls `pathlib.Path./`.
  for (const Object* const side : {&std::as_const(left), &right}) {
    const Object method = runtime_.member(*side, {std::string(operation)});
    if (runtime_.declares(method.name)) return runtime_.call(method, {.self = left, .positional = {right}});
  }
  return Object::unknown(process_.merge(heap_.flow_of(left), heap_.flow_of(right)));
}

Object Evaluator::negation(Node node) {
  const Object operand = evaluate(node.field("argument"));
  if (node.text().starts_with('-') && operand.is(Shape::number)) return {node.value(), Shape::number};
  const bool is_not = node.text().starts_with('!') || node.text().starts_with("not");
  return is_not ? boolean(negate(truth_of(operand))) : Object{};
}

Object Evaluator::conditional(Node node) {
  const std::vector<Node> parts = node.children();
  if (parts.size() != 3) return evaluate_all(parts);
  const Truth test = holds(evaluate(parts[is_python_ ? 1 : 0]));
  std::vector<Object> values;
  if (test != Truth::no) variables_.perhaps([&] { values.push_back(evaluate(parts[is_python_ ? 0 : 1])); });
  if (test != Truth::yes) variables_.perhaps([&] { values.push_back(evaluate(parts[2])); });
  return heap_.any_of(values);
}

Object Evaluator::comprehension(Node node) {
  const std::vector<Node> parts = node.children();
  Object results = heap_.list({});
  if (parts.empty()) return results;
  variables_.within(variables_.current(),
                    [&] { comprehend(std::span(parts).subspan(1), parts.front(), results); });
  return node.type() == "dictionary_comprehension" ? Object::unknown(results.parts->flow) : results;
}

void Evaluator::comprehend(std::span<const Node> clauses, Node body, const Object& results) {
  const Nesting nesting(depth_);
  if (clauses.empty()) return heap_.add_item(results, evaluate(body));
  const auto rest = [&] { comprehend(clauses.subspan(1), body, results); };
  const Node source = clauses.front().field("right");
  const Object value = evaluate(source ? source : clauses.front());
  if (!source || !value.is(Shape::list) || !value.parts->is_exact) results.parts->is_exact = false;
  if (!source) return assuming(clauses.front().first_child(), rest);
  for_each(clauses.front().field("left"), value, rest);
}

Truth Evaluator::holds(const Object& condition) const {
  return process_.scope.definite_only && open_loops_ == 0 ? truth_of(condition) : Truth::maybe;
}

}  // namespace seatbelt::languages
