#include <utility>

#include "effect/limits.hpp"
#include "languages/evaluator.hpp"
#include "text/strings.hpp"

namespace seatbelt::languages {

using Shape = Object::Shape;

void follow_tree(Process& process) { Evaluator(process).run(); }

void Evaluator::run() {
  const Snippet& snippet = process_.snippet;
  if (!runtime_.may_have_effects(snippet.code.pattern) && !imports_local_module(snippet.code.pattern)) {
    process_.print(snippet.code.flow);
    for (const Value& parameter : snippet.parameters) process_.print(parameter.flow);
    return;
  }
  const Object last = follow(snippet.code);
  if (process_.scope.definite_only) return;
  // `node -p` prints it.
  if (!is_python_ && process_.scope.script.empty()) process_.print(heap_.flow_of(last));
  // Handlers, tests and methods are called by code that is not followed. The list grows meanwhile.
  for (std::size_t index = 0; index < closures_.size(); ++index) {  // NOLINT(modernize-loop-convert)
    Closure& closure = closures_[index];
    if (closure.is_used && closure.calls == 0 && !closure.is_on_disk) invoke(closure, {});
  }
  print_listings_apart();
}

Object Evaluator::follow(const Value& code) {
  constexpr std::size_t kParsingCost = 32;
  heap_.budget().spend(code.pattern.size() * kParsingCost);
  return evaluate(trees_.emplace_back(code, process_.snippet.language).root());
}

Object Evaluator::evaluate_all(const std::vector<Node>& nodes) {
  if (!is_python_) hoist(nodes);
  Object last;
  for (const Node node : nodes) last = evaluate(node);
  return last;
}

Object Evaluator::statement(Node node) {
  switch (node.construct()) {
    case Construct::statement: {
      const Node only = node.first_child();
      if (only.construct() == Construct::name && !only.value().is_known())
        process_.unseen_code(only.value().flow);
      return evaluate_all(node.children());
    }
    case Construct::block:
      variables_.within(variables_.current(), [&] { evaluate_all(node.children()); });
      break;
    case Construct::assignment:
      return assignment(node);
    case Construct::update:
      return update(node);
    case Construct::declarator:
      bind(node.field("name"), node.field("value") ? evaluate(node.field("value")) : Object::nothing(), true);
      break;
    case Construct::alias:
      bind(node.field("alias"), evaluate(node.first_child()), true);
      break;
    case Construct::branch:
      branch(node);
      break;
    case Construct::loop:
    case Construct::repetition:
      loop(node);
      break;
    case Construct::uncertain:
      variables_.perhaps([&] { evaluate_all(node.children()); });
      break;
    case Construct::definition:
      if (is_python_) define(node, false);
      break;
    case Construct::decorated:
      if (const Node inner = node.field("definition"); inner.construct() == Construct::definition) {
        define(inner, true);
      } else {
        define_class(inner);
      }
      break;
    case Construct::class_definition:
      return define_class(node);
    case Construct::result:
      returned_.push_back(evaluate_all(node.children()));
      break;
    case Construct::failure:
    case Construct::assertion:
      print_operands(node);
      break;
    case Construct::outer_names:
      for (const Node name : node.children()) variables_.share(name.text());
      break;
    case Construct::import:
      if (is_python_) {
        import_python(node);
      } else {
        import_javascript(node.first_child(), runtime_.module(evaluate(node.field("source")).text));
      }
      break;
    default:
      evaluate_all(node.children());
  }
  return {};
}

void Evaluator::print_operands(Node node) {
  bool is_condition = node.construct() == Construct::assertion;
  for (const Node child : node.children()) {
    const Object operand = evaluate(child);
    if (!std::exchange(is_condition, false)) process_.print(heap_.flow_of(operand));
  }
}

void Evaluator::branch(Node node) {
  // The clauses of a long chain are taken in turn, not nested.
  std::vector<Node> clauses{node};
  Truth is_open = Truth::yes;
  for (std::size_t index = 0; index < clauses.size() && is_open != Truth::no; ++index) {
    Node clause = clauses[index];
    if (!is_python_ && clause.first_child().construct() == Construct::branch && index > 0)
      clause = clause.first_child();
    const Node condition = clause.field("condition");
    const Truth test = condition ? holds(evaluate(condition)) : Truth::yes;
    const Node body = condition ? clause.field("consequence") : clause.first_child();
    const Truth runs = both(is_open, test);
    if (runs == Truth::yes) evaluate(body);
    if (runs == Truth::maybe) variables_.perhaps([&] { assuming(condition, [&] { evaluate(body); }); });
    is_open = both(is_open, negate(test));
    for (const Node child : clause.children()) {
      if (child.construct() == Construct::alternative) clauses.push_back(child);
    }
  }
}

void Evaluator::loop(Node node) {
  if (const Node source = node.field("right")) {
    for_each(node.field("left"), evaluate(source), [&] { evaluate(node.field("body")); });
    evaluate(node.field("alternative"));
  } else {
    runtime_.watch_loop([&] { repeat([&] { evaluate_all(node.children()); }); });
  }
}

void Evaluator::for_each(Node pattern, const Object& source, const std::function<void()>& body) {
  const std::vector<Object> elements = heap_.elements(source);
  const bool is_exact = source.is(Shape::list) && source.parts->is_exact;
  for (auto element = elements.begin(); element != elements.end(); ++element) {
    const bool is_last_round = heap_.budget().is_low();
    bind(pattern, is_last_round ? heap_.any_of({element, elements.end()}) : *element, true);
    if (is_exact && !is_last_round) {
      body();
    } else {
      repeat(body);
    }
    if (is_last_round) return;
  }
  // A list that looks empty may have been filled by code that is not followed.
  if (elements.empty() && !process_.scope.definite_only) {
    bind(pattern, {}, true);
    repeat(body);
  }
}

void Evaluator::repeat(const std::function<void()>& body) {
  ++open_loops_;
  variables_.perhaps(body);
  --open_loops_;
}

Object Evaluator::closure(Node node) {
  heap_.budget().spend(sizeof(Closure));
  return {.closure =
              &closures_.emplace_back(Closure{node, variables_.current(), {}, process_.scope.definite_only})};
}

void Evaluator::define(Node node, bool is_used) {
  const Object function = closure(node);
  const std::string_view name = node.field("name").text();
  function.closure->is_used = is_used || name.starts_with("test");
  variables_.declare(name, function);
}

void Evaluator::hoist(const std::vector<Node>& statements) {
  for (const Node node : statements) {
    if (node.construct() == Construct::definition) define(node, false);
  }
}

Object Evaluator::define_class(Node node) {
  const Object self = heap_.make(Shape::map);
  for (Node part : node.field("body").children()) {
    if (part.construct() == Construct::decorated) part = part.field("definition");
    if (part.construct() != Construct::definition && part.construct() != Construct::function) {
      evaluate(part);
      continue;
    }
    const Object method = closure(part);
    method.closure->self = self;
    heap_.set_field(self, part.field("name").value(), method);
  }
  Object type = self;
  type.closure = closure(node).closure;
  *type.closure = {.definition = node, .self = self, .is_used = false};
  variables_.declare(node.field("name").text(), type);
  return type;
}

Object Evaluator::invoke(Closure& closure, const Arguments& arguments) {
  if (closure.definition.construct() == Construct::class_definition) {
    const auto constructor = heap_.item(*closure.self, Object::of({is_python_ ? "__init__" : "constructor"}));
    if (constructor && constructor->closure != nullptr && constructor->closure != &closure)
      runtime_.call(*constructor, arguments);
    return *closure.self;
  }
  // Once the budget is low, a last call with unknown arguments stands for all the later ones.
  const bool is_last_call = closure.calls > 0 && heap_.budget().is_low();
  const bool is_too_deep = process_.scope.definite_only && depth_ > kMaxNesting / 2;
  if (closure.is_running || is_too_deep) return {};
  closure.is_running = true;
  ++closure.calls;
  const bool was_definite = std::exchange(process_.scope.definite_only, closure.is_on_disk);
  std::vector<Object> outer = std::exchange(returned_, {});
  variables_.within(closure.frame, [&] {
    bind_parameters(closure, is_last_call ? Arguments{} : arguments);
    const Node body = closure.definition.field("body");
    const Object value = evaluate(body);
    if (!body.type().ends_with("block")) returned_.push_back(value);
  });
  process_.scope.definite_only = was_definite;
  closure.is_running = is_last_call;
  return heap_.any_of(std::exchange(returned_, std::move(outer)));
}

}  // namespace seatbelt::languages
