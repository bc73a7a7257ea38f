// The roles by which a library function starts a program or a shell.
#include <algorithm>
#include <span>
#include <vector>

#include "languages/bound_call.hpp"
#include "text/strings.hpp"

namespace seatbelt::languages {
namespace {

using library::Role;
using Shape = Object::Shape;

std::vector<Value> words_of(const BoundCall& call) {
  std::vector<Value> words;
  for (const auto& [parameter, object] : call.arguments()) {
    if ((parameter->role != Role::run && parameter->role != Role::shell) || object.is(Shape::map)) continue;
    for (const Value& word : call.runtime.heap().values_in(object)) words.push_back(word);
  }
  if (call.has(Role::program)) {
    words.resize(std::max<std::size_t>(words.size(), 1));
    words.front() = call.value(Role::program);
  }
  return words;
}

Scope scope_of_child(const BoundCall& call) {
  Machine& machine = call.runtime.process().machine;
  Scope scope = call.runtime.process().scope;
  if (call.has(Role::folder)) scope.folder = machine.locate(call.value(Role::folder), scope);
  const Object* const variables = call.first(Role::environment);
  if (variables == nullptr || !variables->is(Shape::map)) return scope;
  for (const auto& [name, object] : variables->parts->fields) {
    scope.environment =
        machine.analysis().bind(scope.environment, name, call.runtime.heap().value_of(object));
  }
  return scope;
}

Value run(const std::vector<Value>& words, const BoundCall& call) {
  Process& process = call.runtime.process();
  const auto input = call.has(Role::input) ? std::optional(call.value(Role::input)) : process.input;
  const bool is_joined = call.has(Role::shell) || call.has(Role::through_shell);
  // One string is a command line in most of these functions, and fails to start in the others.
  const bool is_line = words.size() == 1 || contains(words.front().pattern, ' ');
  if (!is_joined && !is_line) return process.launcher.run_program(words, input, scope_of_child(call));
  Value code = words.front();
  for (const Value& word : std::span(words).subspan(1)) {
    process.machine.flows().append(code,
                                   word.with(" " + (is_joined ? word.pattern : shell_quote(word.pattern))));
  }
  return process.launcher.run_shell(code, input, scope_of_child(call));
}

}  // namespace

std::optional<Value> start_program(const BoundCall& call) {
  const std::vector<Value> words = words_of(call);
  if (words.empty()) return std::nullopt;
  Value output = run(words, call);
  const Object* const inherit = call.first(Role::inherit);
  const Object* const capture = call.first(Role::capture);
  if (capture != nullptr) call.runtime.write(*capture, output);
  const bool inherits = inherit != nullptr && !has_word("pipe ignore", inherit->text.pattern);
  if (!inherits && (!call.function.shows || capture != nullptr)) return output;
  call.runtime.process().print(output.flow);
  return std::nullopt;
}

}  // namespace seatbelt::languages
