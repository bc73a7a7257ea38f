// Follows Python or JavaScript without running it. statements.cpp has control flow and definitions,
// bindings.cpp assignments, imports.cpp modules, narrowing.cpp what conditions imply, and expressions.cpp the
// rest.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "languages/runtime.hpp"
#include "languages/syntax_tree.hpp"
#include "languages/variables.hpp"
#include "text/truth.hpp"

namespace seatbelt::languages {

struct Closure {
  Node definition;
  Frame* frame = nullptr;
  /// For a method or a class: the one map that stands for the class and all its instances.
  std::optional<Object> self;
  /// It comes from a file, where only definite findings count.
  bool is_on_disk = false;
  /// Something may call it, even if no call can be followed.
  bool is_used = true;
  bool is_running = false;
  unsigned calls = 0;
};

struct NameTest;

class Evaluator final : public Interpreter {
 public:
  explicit Evaluator(Process& process) : process_(process), runtime_(process, *this) {}

  /// Follows the process's whole snippet.
  void run();
  Object follow(const Value& code) override;
  Object invoke(Closure& closure, const Arguments& arguments) override;
  std::optional<Object> local_module(std::string_view name) override;

 private:
  /// A missing node is unknown.
  Object evaluate(Node node);
  /// Returns the value of the last.
  Object evaluate_all(const std::vector<Node>& nodes);

  Object lookup(Node name);
  Object string(Node node);
  Object list(Node node);
  Object map(Node node);
  Object key(Node node);
  Object member(const Object& object, const Value& name);
  Object subscript(Node node);
  Object call(Node node);
  Arguments arguments(Node node);
  Object binary(Node node);
  Object operate(Object left, std::string_view operation, Node right);
  Object negation(Node node);
  Object conditional(Node node);
  Object comprehension(Node node);
  void comprehend(std::span<const Node> clauses, Node body, const Object& results);
  /// Conditions decide only in a script on disk, where its arguments choose what it does.
  Truth holds(const Object& condition) const;

  /// Follows code that runs only if the condition holds.
  void assuming(Node condition, const std::function<void()>& body);
  void assuming_equal(Node condition, const std::function<void()>& body);
  /// The data of the variables whose names pass the test, which is judged as `env | grep` is.
  std::optional<Flow> picked_variables(const NameTest& test);
  /// All output is one effect, in which a harmless filter must not vouch for other variables.
  void print_listings_apart();
  /// `Object.entries(process.env).filter(function)`, if the function tests the name.
  std::optional<Object> filtered_variables(const Object& entries, Node function);

  /// Binds the names in a pattern: in the current frame if it `declares`.
  void bind(Node pattern, const Object& value, bool declares);
  void bind_items(Node pattern, const Object& value, bool declares);
  void bind_fields(Node pattern, const Object& value, bool declares);
  void store(const Object& object, const Value& key, const Object& value);
  void bind_parameters(const Closure& closure, const Arguments& arguments);
  Object assignment(Node node);
  Object update(Node node);
  void import_python(Node node);
  void import_javascript(Node clause, const Object& module);

  /// The file that an import in inline code names; imports in a file on disk are not followed.
  std::optional<Value> module_file(std::string_view name) const;
  bool imports_local_module(std::string_view code) const;

  Object statement(Node node);
  /// What an error or a failed assertion carries reaches the output.
  void print_operands(Node node);
  void branch(Node node);
  void loop(Node node);
  void for_each(Node pattern, const Object& source, const std::function<void()>& body);
  void repeat(const std::function<void()>& body);
  Object closure(Node node);
  void define(Node node, bool is_used);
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
  /// The filtered data, by the read of the environment that it was picked from.
  std::map<EffectId, Flow> picks_;
  /// What the function at hand returns.
  std::vector<Object> returned_;
  /// Loops whose later rounds are not followed, so that no condition in them is certain.
  unsigned open_loops_ = 0;
  unsigned depth_ = 0;
};

}  // namespace seatbelt::languages
