// Follows Python or JavaScript without running it.
#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/code/narrowing.hpp"
#include "analysis/code/object.hpp"
#include "analysis/code/runtime.hpp"
#include "analysis/code/syntax_tree.hpp"
#include "analysis/state/lines.hpp"
#include "base/cursor.hpp"
#include "base/enums.hpp"
#include "base/override.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"

namespace seatbelt::code {

/// The variables of Python and JavaScript code, and what they hold after code that may not have run.
struct Frame {
  Frame* outer = nullptr;
  std::map<std::string, Object, std::less<>> variables;
  std::set<std::string, std::less<>> shared;
};

class Variables {
 public:
  explicit Variables(Heap& heap) : heap_(heap) {}

  Frame* current() const { return current_; }
  /// Null if no visible frame has it.
  Object* find(std::string_view name) const;
  /// Python's `global` and `nonlocal`.
  void share(std::string_view name) { current_->shared.emplace(name); }
  /// In the current frame, unless that shares the name with an outer one.
  void declare(std::string_view name, Object value);
  /// In the frame that has it, or else the outermost.
  void assign(std::string_view name, Object value);

  /// Runs `code` in a new frame inside `outer`.
  template <class Code>
  void within(Frame* outer, Code code) {
    Frame* const before = std::exchange(current_, &frames_.emplace_back(Frame{outer}));
    code();
    current_ = before;
  }

  /// Runs `code`, after which each variable that it changed holds its old value or its new one.
  template <class Code>
  void perhaps(Code code) {
    auto outer = std::exchange(changes_, {});
    code();
    for (auto& [variable, old] : std::exchange(changes_, std::move(outer)))
      *variable = heap_.either(old, *variable);
  }

 private:
  void store(Frame& frame, std::string_view name, Object value);

  Heap& heap_;
  /// Closures keep a frame in use after its code has ended.
  std::deque<Frame> frames_{1};
  Frame* current_ = &frames_.front();
  /// The values before the innermost `perhaps`.
  std::map<Object*, Object> changes_;
};

Object* Variables::find(std::string_view name) const {
  for (Frame* frame = current_; frame != nullptr; frame = frame->outer) {
    if (const auto found = frame->variables.find(name); found != frame->variables.end())
      return &found->second;
  }
  return nullptr;
}

void Variables::declare(std::string_view name, Object value) {
  if (current_->shared.contains(name)) return assign(name, std::move(value));
  store(*current_, name, std::move(value));
}

void Variables::assign(std::string_view name, Object value) {
  Frame* frame = current_;
  while (frame->outer != nullptr && !frame->variables.contains(name)) frame = frame->outer;
  store(*frame, name, std::move(value));
}

void Variables::store(Frame& frame, std::string_view name, Object value) {
  Object& variable = frame.variables.try_emplace(std::string(name), Object::nothing()).first->second;
  changes_.try_emplace(&variable, variable);
  variable = std::move(value);
}

struct Closure {
  Node definition;
  Frame* frame = nullptr;
  /// For a method or a class: the one map that stands for the class and all its instances.
  std::optional<Object> self;
  /// It comes from a file, where only definite findings count.
  bool is_on_disk = false;
  std::string_view script;
  /// Python's definition with its decorators, if it has any.
  Node decorated;
  /// Something may call it, even if no call can be followed.
  bool is_used = true;
  bool is_running = false;
  unsigned calls = 0;
  /// The arguments of its calls since the budget ran low.
  std::set<std::string> late_calls;
};

class Evaluator final : public Reader {
 public:
  explicit Evaluator(Process& process) : process_(process), runtime_(process, *this) {}

  /// Follows the process's whole snippet.
  void run();
  Object follow(const Value& code) override;
  Object invoke(Closure& closure, const CallArguments& arguments) override;
  std::optional<Object> local_module(std::string_view name) override;

 private:
  void run_tests();
  /// Offers GivenCode::try_function the functions that the module exports, and their methods.
  void try_functions(const std::optional<Object>& module);
  /// Calls a test or a fixture as its runner would.
  Object start(Closure& closure);
  Object fixture(std::string_view name);
  void apply_decorators(Node decorated);
  Object follow_file(const Value& code);
  /// Follows the calls and imports that were nested too deep where they stood.
  void finish_calls();

  /// A missing node is unknown.
  Object evaluate(Node node);
  Object expression(Node node);
  /// Returns the value of the last.
  Object evaluate_all(const std::vector<Node>& nodes);

  Object lookup(Node name);
  Object string(Node node);
  Object list(Node node);
  Object map(Node node);
  Object key(Node node);
  Object member(const Object& object, const Value& name);
  Object subscript(Node node);
  Object slice(const Object& object, Node node);
  Object call(Node node, bool is_discarded = false);
  CallArguments arguments(Node node);
  Object binary(Node node);
  Object operate(Object left, std::string_view operation, Node right);
  Object negation(Node node);
  Object conditional(Node node);
  Object comprehension(Node node);
  void comprehend(std::span<const Node> clauses, Node body, const Object& results);
  /// Conditions decide only in a file, where its arguments choose what it does.
  Truth holds(const Object& condition) const;

  std::shared_ptr<const Guard> evaluate_guard(Node condition);
  /// Follows code that runs only if the guard has that outcome.
  void assuming(const std::shared_ptr<const Guard>& guard, bool outcome, const std::function<void()>& body);
  void assuming_name(Node condition, const std::function<void()>& body);
  /// The object, as far as the guards around the code at hand let it through.
  Object as_assumed(Object object);
  void assuming_equal(Node condition, const std::function<void()>& body);
  /// The data of the variables whose names pass the test.
  std::optional<Flow> picked_variables(const TextTest& test);

  /// JavaScript's `list.filter(function)`, if the function returns one expression.
  std::optional<Object> filtered(const Object& list, const Object& function);

  /// Binds the names in a pattern: in the current frame if it `declares`.
  void bind(Node pattern, const Object& value, bool declares);
  void bind_items(Node pattern, const Object& value, bool declares);
  void bind_fields(Node pattern, const Object& value, bool declares);
  void store(const Object& object, const Value& key, const Object& value);
  void bind_parameters(const Closure& closure, const CallArguments& arguments);
  Object assignment(Node node);
  Object update(Node node);
  void import_python(Node node);
  void import_javascript(Node clause, const Object& module);

  void export_javascript(Node node);
  /// The file that an import names. From the project's own code, only one that leads to the conversation's.
  std::optional<std::string> followed_module(std::string_view name);
  bool is_worth_parsing(std::string_view code);
  std::optional<Object> load(const std::string& path, std::string_view name);

  Object statement(Node node);
  /// What an error or a failed assertion carries reaches the output.
  void print_operands(Node node);
  /// Says whether it is sure to leave its block.
  bool branch(Node node);
  void loop(Node node);
  void for_each(Node pattern, const Object& source, const std::function<void()>& body);
  void repeat(const std::function<void()>& body);
  Object closure(Node node);
  void define(Node node, Node decorated = {});
  void hoist(const std::vector<Node>& statements);
  Object define_class(Node node);

  Process& process_;
  Runtime runtime_;
  Heap& heap_ = runtime_.heap();
  Variables variables_{heap_};
  const bool is_python_ = process_.snippet.language == Language::python;
  std::deque<SyntaxTree> trees_;
  std::deque<Closure> closures_;
  /// By path.
  std::map<std::string, Object> local_modules_;
  /// The modules after `from ... import *`.
  std::vector<Object> opened_modules_;
  struct Assumption {
    std::shared_ptr<const Guard> guard;
    bool outcome = true;
  };
  std::vector<Assumption> assumptions_;
  /// That of the condition at hand, if its values are wanted.
  Guard* recording_ = nullptr;
  /// What the function at hand returns.
  std::vector<Object> returned_;
  /// Loops whose later rounds are not followed, so that no condition in them is certain.
  unsigned open_loops_ = 0;
  unsigned depth_ = 0;
  std::optional<bool> has_authored_module_;
  std::vector<std::pair<Closure*, CallArguments>> postponed_;
  std::vector<std::string> postponed_modules_;
  /// The decorated functions by name, and what those that the test at hand asked for gave it.
  std::map<std::string_view, Closure*> fixtures_;
  std::map<std::string_view, Object> given_;
  /// As the fixture at hand leaves it for the test, before it tidies up.
  std::optional<Scope> at_yield_;
};

using Shape = Object::Shape;

namespace {

bool leaves_block(Node body) {
  const std::vector<Node> statements = body.type().ends_with("block") ? body.children() : std::vector{body};
  return !statements.empty() &&
         has_word("continue_statement break_statement return_statement raise_statement throw_statement",
                  statements.back().type());
}

/// What tells one call's arguments from another's.
std::string text_of(const CallArguments& arguments) {
  std::string text;
  const auto add = [&](const Object& argument) {
    if (!argument.is(Shape::number)) text.append(argument.value.text) += '\n';
    if (!argument.is(Shape::list) && !argument.is(Shape::choice)) return;
    for (const Object& item : argument.parts->items) text.append(item.value.text) += '\n';
  };
  std::ranges::for_each(arguments.positional, add);
  for (const auto& named : arguments.named) add(named.second);
  return std::to_string(std::hash<std::string>()(text));
}

}  // namespace

void follow_tree(Process& process) { Evaluator(process).run(); }

void Evaluator::run() {
  const GivenCode& snippet = process_.snippet;
  if (snippet.is_test) return run_tests();
  if (!is_worth_parsing(snippet.source.text)) {
    process_.print(snippet.source.flow);
    for (const Value& parameter : snippet.parameters) process_.print(parameter.flow);
    return;
  }
  const Object last = follow_file(snippet.source);
  finish_calls();
  if (process_.scope.in_disk_script) return;
  // `node -p` prints it.
  if (!is_python_ && process_.scope.script.empty()) process_.print(heap_.flow_of(last));
  // Handlers, tests and methods are called by code that is not followed. The list grows meanwhile.
  for (std::size_t index = 0; index < closures_.size(); ++index) {  // NOLINT(modernize-loop-convert)
    Closure& closure = closures_[index];
    if (closure.is_used && closure.calls == 0 && closure.script == snippet.scope.script) invoke(closure, {});
  }
}

void Evaluator::finish_calls() {
  while (!postponed_.empty() || !postponed_modules_.empty()) {
    for (const std::string& path : std::exchange(postponed_modules_, {})) load(path, "module");
    for (const auto& [closure, arguments] : std::exchange(postponed_, {})) invoke(*closure, arguments);
  }
}

void Evaluator::run_tests() {
  const GivenCode& snippet = process_.snippet;
  process_.is_muted = true;
  for (const std::string& prelude : snippet.preludes) try_functions(load(prelude, "prelude"));
  if (snippet.source.text.empty()) return;
  process_.is_muted = snippet.scope.in_disk_script;
  variables_.declare("__name__", Object::of({"test"}));
  follow_file(snippet.source);
  finish_calls();
  enum class Stage : std::uint8_t { set_up, test, rest, never };
  const auto stage_of = [&](const Closure& closure) {
    const std::string name = lower(closure.definition.field("name").text());
    const bool is_here = closure.script == snippet.scope.script;
    if (!is_here && std::ranges::count(snippet.preludes, closure.script) == 0) return Stage::never;
    const auto is_automatic = [](Node part) {
      return part.type() == "decorator" && contains(part.text(), "autouse");
    };
    if (name.starts_with("setup") || name == "asyncsetup" || name.starts_with("pytest_") ||
        std::ranges::any_of(closure.decorated.children(), is_automatic))
      return Stage::set_up;
    if (!is_here || closure.is_on_disk > name.starts_with("test")) return Stage::never;
    if (name.starts_with("test")) return Stage::test;
    return closure.is_used || name.starts_with("teardown") ? Stage::rest : Stage::never;
  };
  for (const Stage stage : {Stage::set_up, Stage::test, Stage::rest}) {
    for (std::size_t index = 0; index < closures_.size(); ++index) {  // NOLINT(modernize-loop-convert)
      Closure& closure = closures_[index];
      if (closure.calls > 0 || closure.definition.construct() == Construct::class_definition ||
          stage_of(closure) != stage)
        continue;
      if (stage == Stage::set_up) {
        start(closure);
        continue;
      }
      const Override scope(process_.scope, Scope(process_.scope));
      const Override mocks(runtime_.mocks(), Names(runtime_.mocks()));
      const Override given(given_, std::map(given_));
      start(closure);
      finish_calls();
    }
  }
}

void Evaluator::try_functions(const std::optional<Object>& module) {
  const GivenCode& snippet = process_.snippet;
  if (!module || !snippet.try_function) return;
  const auto try_one = [&](std::string_view name, const Object& function) {
    // A class has no script.
    const Closure* const own = function.closure;
    if (own == nullptr || (!own->script.empty() && own->script != snippet.preludes.front())) return;
    snippet.try_function(name, [&] {
      invoke(*function.closure, {});
      finish_calls();
    });
  };
  const auto fields_of = [](const Object& one) {
    return one.parts != nullptr ? one.parts->fields : decltype(Parts::fields)();
  };
  try_one("default", *module);
  for (const auto& [name, value] : fields_of(*module)) {
    try_one(name, value);
    for (const auto& [method_name, method] : fields_of(value)) try_one(method_name, method);
  }
}

Object Evaluator::start(Closure& closure) {
  const Nesting nesting(depth_);
  const Override muted(process_.is_muted, closure.is_on_disk);
  variables_.within(closure.frame, [&] { apply_decorators(closure.decorated); });
  CallArguments arguments;
  for (const Node parameter : closure.definition.field("parameters").children()) {
    const std::string_view name =
        (parameter.construct() == Construct::name ? parameter : parameter.first_child()).text();
    if (is_python_ && !has_word("self cls", name) && !parameter.field("value"))
      arguments.named[std::string(name)] = fixture(name);
  }
  const Override yielded(at_yield_, std::nullopt);
  Object result = invoke(closure, arguments);
  if (at_yield_)
    std::tie(process_.scope.folder, process_.scope.environment) =
        std::tie(at_yield_->folder, at_yield_->environment);
  return result;
}

Object Evaluator::fixture(std::string_view name) {
  if (const auto [known, is_new] = given_.try_emplace(name); !is_new) return known->second;
  const auto own = fixtures_.find(name);
  Object value =
      own != fixtures_.end() ? start(*own->second) : runtime_.global("pytest.given." + std::string(name));
  return given_[name] = std::move(value);
}

void Evaluator::apply_decorators(Node decorated) {
  for (const Node part : process_.snippet.is_test ? decorated.children() : std::vector<Node>()) {
    if (part.type() == "decorator") evaluate(part.first_child());
  }
}

Object Evaluator::follow_file(const Value& code) {
  process_.state.bytes_parsed += code.text.size();
  return evaluate(trees_.emplace_back(code, process_.snippet.language).root());
}

Object Evaluator::follow(const Value& code) {
  constexpr std::size_t kParsingCost = 32;
  heap_.budget().spend(code.text.size() * kParsingCost);
  return evaluate(trees_.emplace_back(code, process_.snippet.language).root());
}

Object Evaluator::evaluate_all(const std::vector<Node>& nodes) {
  if (!is_python_) hoist(nodes);
  // A branch that leaves the block adds an assumption for the rest of it.
  const std::size_t assumed = assumptions_.size();
  Object last;
  for (const Node node : nodes) {
    // A test may hand its subject a path to see it refused.
    if (process_.snippet.is_test && node.construct() == Construct::branch) {
      const Nesting nesting(depth_);
      if (branch(node)) break;
    } else {
      last = evaluate(node);
    }
  }
  assumptions_.resize(assumed);
  return last;
}

Object Evaluator::statement(Node node) {
  switch (node.construct()) {
    case Construct::statement: {
      const Node only = node.first_child();
      if (only.construct() == Construct::name && !only.value().is_known())
        process_.unseen_code(only.value().flow);
      // The last statement of code that is evaluated gives its value.
      if (only.construct() == Construct::call && trees_.size() == 1 && node.children().size() == 1)
        return call(only, true);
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
      if (is_python_) define(node);
      break;
    case Construct::decorated:
      if (const Node inner = node.field("definition"); inner.construct() == Construct::definition) {
        define(inner, node);
      } else {
        apply_decorators(node);
        define_class(inner);
      }
      break;
    case Construct::class_definition:
      return define_class(node);
    case Construct::result:
      returned_.push_back(evaluate_all(node.children()));
      if (node.type() == "yield" && !at_yield_) at_yield_ = process_.scope;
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
        // TypeScript's `import a = require("b")` has its source in the clause.
        const Node source = (node.field("source") ? node : node.first_child()).field("source");
        import_javascript(node.first_child(), runtime_.module(evaluate(source).value));
      }
      break;
    case Construct::exported:
      export_javascript(node);
      break;
    case Construct::context: {
      Names mocks = runtime_.mocks();
      evaluate_all(node.children());
      if (!at_yield_) runtime_.mocks() = std::move(mocks);
      break;
    }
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

bool Evaluator::branch(Node node) {
  // The clauses of a long chain are taken in turn, not nested.
  std::vector<Node> clauses{node};
  const std::size_t assumed = assumptions_.size();
  Truth is_open = Truth::yes;
  bool all_leave = true, leaves = false;
  for (std::size_t index = 0; index < clauses.size() && is_open != Truth::no; ++index) {
    Node clause = clauses[index];
    if (!is_python_ && clause.first_child().construct() == Construct::branch && index > 0)
      clause = clause.first_child();
    const Node condition = clause.field("condition");
    const auto guard = evaluate_guard(condition);
    const Truth test = condition ? holds(guard->result) : Truth::yes;
    const Node body = condition ? clause.field("consequence") : clause.first_child();
    const Truth runs = both(is_open, test);
    if (runs == Truth::yes) evaluate(body);
    leaves = runs == Truth::yes && leaves_block(body);
    if (runs == Truth::maybe) variables_.perhaps([&] { assuming(guard, true, [&] { evaluate(body); }); });
    if (!guard->values.empty()) assumptions_.push_back({guard, false});
    all_leave = all_leave && !guard->values.empty() && leaves_block(body);
    is_open = both(is_open, negate(test));
    for (const Node child : clause.children()) {
      if (child.construct() == Construct::alternative) clauses.push_back(child);
    }
  }
  if (!all_leave) assumptions_.resize(assumed);
  return leaves;
}

void Evaluator::loop(Node node) {
  if (const Node source = node.field("right")) {
    for_each(node.field("left"), evaluate(source), [&] { evaluate(node.field("body")); });
    evaluate(node.field("alternative"));
  } else {
    const Runtime::Tally before = runtime_.tally();
    repeat([&] { evaluate_all(node.children()); });
    runtime_.judge_loop(before, runtime_.tally());
  }
}

void Evaluator::for_each(Node pattern, const Object& source, const std::function<void()>& body) {
  const std::vector<Object> elements = heap_.elements(source);
  // What is known of one loop's path says nothing about another's from the same listing.
  std::vector<Assumption> others = assumptions_;
  std::erase_if(others, [&](const Assumption& one) {
    return std::ranges::any_of(elements, [&](const Object& each) { return one.guard->mentions(each.value); });
  });
  const Override assumed(assumptions_, std::move(others));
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
  if (elements.empty() && !process_.scope.in_disk_script) {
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
  return {.closure = &closures_.emplace_back(
              Closure{node, variables_.current(), {}, process_.scope.in_disk_script, process_.scope.script})};
}

void Evaluator::define(Node node, Node decorated) {
  const Object function = closure(node);
  const std::string_view name = node.field("name").text();
  function.closure->is_used = static_cast<bool>(decorated);
  function.closure->decorated = decorated;
  if (decorated) fixtures_[name] = function.closure;
  variables_.declare(name, function);
}

void Evaluator::hoist(const std::vector<Node>& statements) {
  for (const Node node : statements) {
    if (node.construct() == Construct::definition) define(node);
  }
}

Object Evaluator::define_class(Node node) {
  const Object self = heap_.make(Shape::map);
  for (Node part : node.field("body").children()) {
    const Node decorated =
        part.construct() == Construct::decorated ? std::exchange(part, part.field("definition")) : Node();
    if (part.construct() != Construct::definition && part.construct() != Construct::function) {
      evaluate(part);
      continue;
    }
    const Object method = closure(part);
    method.closure->self = self;
    method.closure->decorated = decorated;
    if (decorated) fixtures_[part.field("name").text()] = method.closure;
    heap_.set_field(self, part.field("name").value(), method);
  }
  Object type = self;
  type.closure = closure(node).closure;
  *type.closure = {.definition = node, .self = self, .is_used = false};
  variables_.declare(node.field("name").text(), type);
  return type;
}

Object Evaluator::invoke(Closure& closure, const CallArguments& arguments) {
  if (closure.definition.construct() == Construct::class_definition) {
    const auto constructor = heap_.item(*closure.self, Object::of({is_python_ ? "__init__" : "constructor"}));
    if (constructor && constructor->closure != nullptr && constructor->closure != &closure)
      runtime_.call(*constructor, arguments);
    return *closure.self;
  }
  const std::string_view file = base_name(closure.script);
  const bool is_mocked = closure.script != process_.snippet.scope.script &&
                         runtime_.mocks().contains(file.substr(0, file.find('.')));
  if (closure.is_running || is_mocked) return {};
  const bool is_too_deep = !process_.scope.script.empty() && depth_ > kMaxNesting / 2;
  // Once the budget is low, a call is followed only if it brings new text.
  if ((is_too_deep || heap_.budget().is_low()) &&
      !closure.late_calls.insert((is_too_deep ? "deep" : "") + text_of(arguments)).second)
    return {};
  if (is_too_deep) {
    postponed_.emplace_back(&closure, arguments);
    return {};
  }
  const Override running(closure.is_running, true);
  ++closure.calls;
  const Override on_disk(process_.scope.in_disk_script, closure.is_on_disk);
  const Override script(process_.scope.script, closure.script);
  const Override muted(process_.is_muted, process_.is_muted && closure.is_on_disk);
  std::vector<Object> outer = std::exchange(returned_, {});
  variables_.within(closure.frame, [&] {
    bind_parameters(closure, arguments);
    const Node body = closure.definition.field("body");
    const Object value = evaluate(body);
    if (!body.type().ends_with("block")) returned_.push_back(value);
  });
  return heap_.any_of(std::exchange(returned_, std::move(outer)));
}

namespace {

Object boolean(Truth holds) {
  if (holds == Truth::maybe) return {};
  return holds == Truth::yes ? Object{{"1"}, Shape::number} : Object::nothing();
}

Truth truth_of(const Object& object) {
  if (object.is(Shape::nothing)) return Truth::no;
  const bool is_constant = (object.is(Shape::text) || object.is(Shape::number)) && object.value.is_known();
  return is_constant
             ? truth(!object.value.text.empty() && (object.is(Shape::text) || object.value.text != "0"))
             : Truth::maybe;
}

Truth are_equal(const Object& a, const Object& b) {
  const auto is_constant = [](const Object& each) {
    return each.is(Shape::nothing) || (each.is(Shape::text) && each.value.is_known());
  };
  if (is_constant(a) && b.is(Shape::map)) return Truth::no;
  return is_constant(a) && is_constant(b) ? truth(a.value.text == b.value.text) : Truth::maybe;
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
  if (recording_ == nullptr || !recording_->condition.holds(node)) return expression(node);
  Object value = expression(node);
  return recording_->values[node] = std::move(value);
}

Object Evaluator::expression(Node node) {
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
    case Construct::cast:
      return evaluate(node.first_child());
    case Construct::function:
      return closure(node);
    case Construct::inert:
      return {};
    default:
      return statement(node);
  }
}

Object Evaluator::lookup(Node name) {
  if (runtime_.mocks().contains(name.text()) && process_.scope.script != process_.snippet.scope.script)
    return {};
  if (const Object* const variable = variables_.find(name.text())) {
    if (variable->closure != nullptr) variable->closure->is_used = true;
    heap_.budget().spend(variable->value.text.size());
    return as_assumed(*variable);
  }
  if (const Value text = name.value(); !text.is_known()) return Object::unknown(text.flow);
  // Every name is looked for in every opened module, so thousands of them are refused.
  constexpr std::size_t kSearchCost = 8192;
  heap_.budget().spend(opened_modules_.size() * kSearchCost);
  for (const Object& module : opened_modules_) {
    if (module.is(Shape::map) && !module.parts->fields.contains(name.text())) continue;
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
      if (!contains(prefix, 'r')) text.text = unescape(text.text, is_python_);
      if (contains(prefix, 'f')) text.text = replace_all(replace_all(text.text, "{{", "{"), "}}", "}");
      all = heap_.add(std::move(all), Object::of(std::move(text)));
    }
  }
  return all;
}

Object Evaluator::list(Node node) {
  Object made = heap_.list({});
  for (const Node part : node.children()) {
    if (part.construct() == Construct::spread) {
      const Object more = evaluate(part);
      heap_.add_all(made, more.is(Shape::text) ? heap_.characters(more.value) : more);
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
      heap_.set_field(made, key(part.field("key")).value, evaluate(part.field("value")));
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
  if (name.text == "length") return {};
  return name.text == "default" && !object.name.empty() ? object : runtime_.member(object, name);
}

/// Python's `object[start:stop:step]`.
Object Evaluator::slice(const Object& object, Node node) {
  std::array<std::optional<long long>, 3> bounds;
  bool are_known = true;
  std::size_t place = 0;
  const char* end = node.text().data();
  for (const Node part : node.children()) {
    place +=
        static_cast<std::size_t>(std::count(std::exchange(end, part.text().end()), part.text().data(), ':'));
    const Object bound = evaluate(part);
    const auto number = bound.is(Shape::number) ? parse_integer(bound.value.text) : std::nullopt;
    are_known = are_known && place < bounds.size() &&
                (bound.is(Shape::nothing) || (number && std::in_range<int>(*number)));
    if (are_known) bounds[place] = number;
  }
  const bool is_list = object.is(Shape::list);
  const bool is_text = object.is(Shape::text) && object.value.is_known() && is_ascii(object.value.text);
  if (!are_known || bounds[2] == 0 || (is_list ? !object.parts->is_exact : !is_text))
    return is_list ? heap_.list(heap_.elements(object), false) : Object::unknown(heap_.flow_of(object));

  const long long size = is_list ? std::ssize(object.parts->items) : std::ssize(object.value.text);
  const long long step = bounds[2].value_or(1), least = step > 0 ? 0 : -1;
  const auto index = [&](std::optional<long long> bound, bool is_high) {
    if (!bound) return is_high ? least + size : least;
    return std::clamp(*bound < 0 ? *bound + size : *bound, least, least + size);
  };
  Object part = is_list ? heap_.list({}) : Object::of(object.value.with(""));
  for (long long at = index(bounds[0], step < 0); (index(bounds[1], step > 0) - at) * step > 0; at += step) {
    if (is_list) heap_.add_item(part, object.parts->items[static_cast<std::size_t>(at)]);
    if (!is_list) part.value.text += object.value.text[static_cast<std::size_t>(at)];
  }
  return part;
}

Object Evaluator::subscript(Node node) {
  const Object object = evaluate(node.field("value object"));
  const Node index = node.field("subscript index");
  if (index.type() == "slice") return slice(object, index);
  const Object key = evaluate(index);
  if (auto found = heap_.item(object, key)) return std::move(*found);
  const bool names_member = !key.is(Shape::number) && (!is_python_ || object.name == kGlobalObject ||
                                                       runtime_.declares(object.name + "." + key.value.text));
  return names_member ? member(object, key.value) : Object::unknown(heap_.flow_of(object));
}

CallArguments Evaluator::arguments(Node node) {
  CallArguments all;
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

Object Evaluator::call(Node node, bool is_discarded) {
  const Node function = node.field("function constructor");
  std::optional<Object> self;
  if (function.construct() == Construct::member) self = evaluate(function.field("object"));
  const Node method = function.field("attribute property");
  const Object callee = self ? member(*self, method.value()) : evaluate(function);
  CallArguments given = arguments(node.field("arguments"));
  if (self && method.text() == "filter" && given.positional.size() == 1) {
    if (auto some = filtered(*self, given.positional[0])) return std::move(*some);
  }
  given.self = std::move(self);
  given.method = method.text();
  given.is_discarded = is_discarded;
  return runtime_.call(callee, given);
}

Object Evaluator::binary(Node node) {
  if (const auto operation = node.field("operator").text();
      process_.state.has_listed() && has_word("and && or ||", operation)) {
    const auto left = evaluate_guard(node.field("left"));
    const Override assumed(assumptions_, std::vector(assumptions_));
    assumptions_.push_back({left, has_word("and &&", operation)});
    return operate(left->result, operation, node.field("right"));
  }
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
    values.insert(values.begin(), left.value);
    return Object::of(format_printf(values, process_.state.flows()));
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
  const auto guard = evaluate_guard(parts[is_python_ ? 1 : 0]);
  std::vector<Object> values;
  const auto take = [&](bool outcome, Node part) {
    if (holds(guard->result) == truth(!outcome)) return;
    variables_.perhaps([&] { assuming(guard, outcome, [&] { values.push_back(evaluate(part)); }); });
  };
  take(true, parts[is_python_ ? 0 : 1]);
  take(false, parts[2]);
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
  const Object value = evaluate(source);
  if (!source || !value.is(Shape::list) || !value.parts->is_exact) results.parts->is_exact = false;
  if (!source) return assuming(evaluate_guard(clauses.front().first_child()), true, rest);
  for_each(clauses.front().field("left"), value, rest);
}

Truth Evaluator::holds(const Object& condition) const {
  return (process_.scope.in_disk_script || !process_.scope.script.empty()) && open_loops_ == 0
             ? truth_of(condition)
             : Truth::maybe;
}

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
      return store(evaluate(pattern.field("value object")), evaluate(pattern.field("subscript index")).value,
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
      bind(part.field("value"), member(value, key(part.field("key")).value), declares);
    } else if (part.construct() == Construct::spread) {
      bind(part, value, declares);
    } else {
      bind(part, member(value, (part.field("left") ? part.field("left") : part).value()), declares);
    }
  }
}

void Evaluator::store(const Object& object, const Value& key, const Object& value) {
  if (object.is_environment()) process_.set_variable(key, heap_.value_of(value));
  if (object.parts == nullptr && !object.name.empty() && !object.name.starts_with('*'))
    runtime_.mock(key.text);
  if (object.is(Shape::map)) {
    heap_.set_field(object, key, value);
  } else if (object.is(Shape::list)) {
    const auto index = static_cast<std::size_t>(parse_integer(key.text).value_or(-1));
    heap_.add_item(object, value);
    auto& items = object.parts->items;
    if (index < items.size() - 1) {
      items[index] = value;
      items.pop_back();
    }
  }
}

void Evaluator::bind_parameters(const Closure& closure, const CallArguments& arguments) {
  const Node single = closure.definition.field("parameter");
  std::vector<Object> given = arguments.positional;
  const std::vector<Node> parameters =
      single ? std::vector{single} : closure.definition.field("parameters").children();
  if (closure.self && !is_python_) variables_.declare("this", *closure.self);
  if (closure.self && !parameters.empty() && has_word("self cls", parameters.front().text()))
    given.insert(given.begin(), *closure.self);
  auto next = given.begin();
  for (const Node parameter : parameters) {
    // TypeScript wraps each in a node that has room for a type.
    const Node pattern = parameter.field("pattern") ? parameter.field("pattern") : parameter;
    const Node name = pattern.construct() == Construct::name ? pattern : pattern.first_child();
    if (pattern.construct() == Construct::spread) {
      bind(pattern, heap_.list({std::exchange(next, given.end()), given.end()}), true);
    } else if (const auto named = arguments.named.find(name.text()); named != arguments.named.end()) {
      bind(pattern, named->second, true);
    } else if (name && next != given.end()) {
      bind(pattern, *next++, true);
    } else {
      bind(pattern, evaluate(parameter.field("value right")), true);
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

void Evaluator::import_python(Node node) {
  const Node source = node.field("module_name");
  const Object module = source ? runtime_.module(source.value()) : Object{};
  for (const Node part : node.children()) {
    if (part == source) continue;
    if (part.type() == "wildcard_import") {
      opened_modules_.push_back(module);
      continue;
    }
    const Node alias = part.field("alias");
    // `import os.path` binds `os`.
    const Value name = (alias ? part.field("name") : part.first_child()).value();
    Object imported = source ? runtime_.member(module, name) : runtime_.module(name);
    if (source && (!module.is(Shape::map) || !module.parts->fields.contains(name.text)) &&
        !runtime_.declares(imported.name)) {
      const std::string package = source.value().text;
      imported = local_module(package + (package.ends_with('.') ? "" : ".") + name.text).value_or(imported);
    }
    // `import app.store` makes `store` a member of `app`.
    const std::vector<Node> steps = source || alias ? std::vector<Node>() : part.children();
    if (const auto inner = steps.size() > 1 ? local_module(part.text()) : std::nullopt) {
      const Object* const known = variables_.find(name.text);
      if (!imported.is(Shape::map))
        imported = known != nullptr && known->is(Shape::map) ? *known : heap_.make(Shape::map);
      Object holder = imported;
      for (const Node step : std::span(steps).subspan(1)) {
        Object& next = holder.parts->fields[std::string(step.text())];
        if (!next.is(Shape::map)) next = step == steps.back() ? *inner : heap_.make(Shape::map);
        holder = next;
      }
    }
    variables_.declare(alias ? alias.text() : name.text, imported);
  }
}

void Evaluator::import_javascript(Node clause, const Object& module) {
  const Nesting nesting(depth_);
  for (const Node part : clause.children()) {
    if (part.construct() == Construct::name) {
      const bool has_default = clause.type() == "import_clause" && module.is(Shape::map) &&
                               module.parts->fields.contains("default");
      variables_.declare(part.text(), has_default ? module.parts->fields.at("default") : module);
    } else if (const Node name = part.field("name")) {
      variables_.declare(part.field("alias name").text(), member(module, key(name).value));
    } else {
      import_javascript(part, module);
    }
  }
}

void Evaluator::export_javascript(Node node) {
  const Node declaration = node.field("declaration");
  if (const Node source = node.field("source")) {
    const Object module = runtime_.module(evaluate(source).value);
    if (node.first_child() != source) return import_javascript(node, module);
    if (module.is(Shape::map)) variables_.current()->variables.merge(std::map(module.parts->fields));
    return;
  }
  const Object value = evaluate_all(node.children());
  if (!node.text().starts_with("export default")) return;
  const Object* const named = variables_.find(declaration.field("name").text());
  variables_.declare("default", declaration && named != nullptr ? *named : value);
}

std::optional<std::string> Evaluator::followed_module(std::string_view name) {
  const Language language = process_.snippet.language;
  const bool is_project = process_.scope.in_disk_script;
  if (is_project && !has_authored_module_)
    has_authored_module_ = has_authored_module(language, process_.state);
  if (is_project && has_authored_module_ == false) return std::nullopt;
  // A test may have left its folder.
  Scope scope = process_.scope;
  if (!scope.script.empty()) scope.folder = process_.snippet.scope.folder;
  auto file = module_file(name, language, scope, process_.state);
  return file && is_project && !imports_to_authored(*file, language, scope, process_.state) ? std::nullopt
                                                                                            : file;
}

bool Evaluator::is_worth_parsing(std::string_view code) {
  return runtime_.may_have_effects(code) ||
         std::ranges::any_of(imported_names(code, process_.snippet.language),
                             [&](const std::string& name) { return followed_module(name).has_value(); });
}

std::optional<Object> Evaluator::local_module(std::string_view name) {
  if (!is_python_ && !process_.scope.in_disk_script && name.ends_with(".json")) {
    const std::string_view script = process_.scope.script;
    return Object::unknown(
        process_.state.read({join_path(script.empty() ? "." : parent_path(script), name)}, process_.scope)
            .flow);
  }
  const auto path = followed_module(name);
  return path ? load(*path, name) : std::nullopt;
}

std::optional<Object> Evaluator::load(const std::string& path, std::string_view name) {
  if (const auto known = local_modules_.find(path); known != local_modules_.end()) return known->second;
  if (depth_ > kMaxNesting / 2) {
    postponed_modules_.push_back(path);
    return std::nullopt;
  }
  const Value contents = process_.state.peek({path}, process_.scope);
  const auto file = look_behind_code(contents, process_.snippet.language, process_.state);
  const Value code = file ? Value{file->contents.text} : contents;
  const Override on_disk(process_.scope.in_disk_script, file && !process_.state.is_authored(path));
  const Override script(process_.scope.script, process_.state.keep_path(path));
  const Override muted(process_.is_muted, process_.is_muted && process_.scope.in_disk_script);
  if (!process_.snippet.is_test && !is_worth_parsing(code.text)) return std::nullopt;

  const Object names = local_modules_[path] = heap_.make(Object::Shape::map);
  const Object module = heap_.make(Object::Shape::map);
  heap_.set_field(module, {"exports"}, names);
  variables_.within(nullptr, [&] {
    variables_.declare("__name__", Object::of({std::string(name)}));
    variables_.declare("module", module);
    variables_.declare("exports", names);
    follow_file(code);
    // Set directly, since the data of one name says nothing about another's.
    names.parts->fields.merge(std::map(variables_.current()->variables));
  });
  return local_modules_[path] = module.parts->fields.at("exports");
}

// What a condition tells about the variables in the code that it guards.

std::shared_ptr<const Guard> Evaluator::evaluate_guard(Node condition) {
  const auto guard = std::make_shared<Guard>(Guard{condition});
  Guard* const outer = recording_;
  {
    const Override recording(recording_, condition && process_.state.has_listed() ? guard.get() : nullptr);
    guard->result = evaluate(condition);
  }
  heap_.budget().spend(guard->values.size() * sizeof(Object));
  if (outer != nullptr) outer->values.insert(guard->values.begin(), guard->values.end());
  const auto is_listed = [](const auto& part) { return part.second.value.has_listings(); };
  if (std::ranges::none_of(guard->values, is_listed)) guard->values.clear();
  return guard;
}

void Evaluator::assuming(const std::shared_ptr<const Guard>& guard, bool outcome,
                         const std::function<void()>& body) {
  const std::size_t assumed = assumptions_.size();
  if (!guard->values.empty()) assumptions_.push_back({guard, outcome});
  outcome ? assuming_name(without_brackets(guard->condition), body) : body();
  assumptions_.resize(assumed);
}

Object Evaluator::as_assumed(Object object) {
  for (auto one = assumptions_.begin(); one != assumptions_.end() && object.value.has_listings(); ++one) {
    const std::size_t parts = one->guard->values.size();
    heap_.budget().spend(parts * parts * object.value.referent->listings.size());
    object.value = narrowed(object.value, *one->guard, one->outcome);
  }
  return object;
}

void Evaluator::assuming_name(Node condition, const std::function<void()>& body) {
  const auto test = text_test(condition);
  const bool picks = test && test->kind != TextTest::Kind::equals &&
                     condition.field("operators").text() != "not in" &&
                     test->subject.construct() == Construct::name;
  const Object* const key = picks ? variables_.find(test->subject.text()) : nullptr;
  if (key == nullptr || key->variable_value() == nullptr) return assuming_equal(condition, body);
  Parts& value = *key->variable_value()->parts;
  const auto picked = picked_variables(*test);
  if (!picked) return body();
  Parts any = std::exchange(value, {.flow = *picked});
  body();
  value = std::move(any);
}

void Evaluator::assuming_equal(Node condition, const std::function<void()>& body) {
  const std::vector<Node> sides = condition.children();
  const bool compares = sides.size() == 2 && sides[0].construct() == Construct::name &&
                        sides[1].construct() == Construct::string &&
                        has_word("== ===", condition.field("operator operators").text());
  const Object* const variable = compares ? variables_.find(sides[0].text()) : nullptr;
  if (variable == nullptr || variable->value.is_known() || process_.scope.in_disk_script) return body();
  const Object before = *variable;
  const Object constant = evaluate(sides[1]);
  if (!constant.value.is_known()) return body();
  variables_.assign(sides[0].text(), constant);
  body();
  if (variable->value == constant.value) variables_.assign(sides[0].text(), before);
}

std::optional<Flow> Evaluator::picked_variables(const TextTest& test) {
  using enum TextTest::Kind;
  const Object texts = evaluate(test.text);
  if (texts.is(Object::Shape::list) && !texts.parts->is_exact) return std::nullopt;
  if (process_.scope.in_disk_script) return std::nullopt;
  Selection names{.ignores_case = test.ignores_case};
  for (const Value& part : heap_.values_in(texts)) {
    if (!std::ranges::all_of(part.text, is_identifier_char)) return std::nullopt;
    constexpr std::size_t kFilterCost = 256U << 10U;
    heap_.budget().spend(kFilterCost);
    names.lines.push_back((test.kind == starts ? "^" : "^[^=]*") + part.text +
                          (test.kind == ends ? "=" : ""));
  }
  const Flow all = process_.state.record(EffectKind::getenv, {"*"}, process_.scope);
  return through_filters(all, {{.search = std::move(names)}}, process_.scope, process_.state);
}

std::optional<Object> Evaluator::filtered(const Object& list, const Object& function) {
  if (!list.is(Shape::list) || function.closure == nullptr) return std::nullopt;
  Node test = function.closure->definition.field("body");
  if (test.construct() == Construct::block) {
    const std::vector<Node> statements = test.children();
    if (statements.size() != 1 || statements[0].construct() != Construct::result) return std::nullopt;
    test = statements[0].first_child();
  }
  const Object kept = heap_.list({}, false);
  for (const Object& each : heap_.elements(list)) {
    variables_.within(function.closure->frame, [&] {
      bind_parameters(*function.closure, {.positional = {each}});
      assuming(evaluate_guard(test), true,
               [&] { heap_.add_item(kept, heap_.as_it_stands(as_assumed(each))); });
    });
  }
  ++function.closure->calls;
  return kept;
}

}  // namespace seatbelt::code
