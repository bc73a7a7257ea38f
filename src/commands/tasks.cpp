#include "commands/tasks.hpp"

#include "commands/code.hpp"
#include "languages/tasks.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

struct TaskFile {
  TaskFormat format;
  std::string_view names;
  /// It may lie in a folder above, where its tasks then run.
  bool searches_upward;
};

TaskFile task_file_for(Role role) {
  if (role == Role::package_task) return {TaskFormat::package, "package.json", true};
  if (role == Role::make_task) return {TaskFormat::make, "GNUmakefile makefile Makefile", false};
  return {TaskFormat::just, "justfile Justfile .justfile", true};
}

std::optional<Value> find_task_file(const Step& step, const TaskFile& file, const Scope& scope) {
  for (const Binding& binding : step.bindings) {
    if (binding.role == Role::task_file) return binding.value();
  }
  if (scope.remote || !scope.folder.is_known()) return std::nullopt;
  for (std::string_view folder = scope.folder.pattern;; folder = parent_path(folder)) {
    for (const std::string_view name : split_words(file.names)) {
      Value path{join_path(folder, name)};
      if (step.machine.kind(path, scope) == FileKind::file) return path;
    }
    if (!file.searches_upward || folder.size() <= 1) return std::nullopt;
  }
}

}  // namespace

std::optional<Outcome> follow_tasks(Step& step, const Binding& binding, Scope scope) {
  Machine& machine = step.machine;
  Outcome outcome{Value::unknown()};
  const TaskFile format = task_file_for(binding.role);
  const auto path = find_task_file(step, format, scope);
  if (!path) return std::nullopt;

  const bool is_piped = is_standard_stream(*path);
  Value definition = is_piped ? step.invocation.input.value_or(Value{}) : machine.peek(*path, scope);
  if (auto file = machine.look_behind(definition)) {
    scope.definite_only = true;
    scope.script = file->path;
    definition = {std::move(file->contents.text)};
  } else if (definition.is_hole()) {
    machine.unseen_code("the file that defines the task is known only at run time", scope, definition.flow);
    return outcome;
  }
  if (format.searches_upward && !is_piped)
    scope.folder = {std::string(parent_path(machine.locate(*path, scope).pattern))};

  std::vector<Value> words;
  std::string identity = machine.locate(*path, scope).pattern;
  for (const Argument& word : binding.words) {
    words.push_back(word.value);
    identity.append(" ").append(word.value.pattern);
  }
  // A task that starts itself again adds nothing new.
  auto& open = step.session.open_scripts;
  if (std::find(open.begin(), open.end(), identity) != open.end()) return outcome;
  std::vector<Value> pieces = task_code(format.format, definition.pattern, words);
  if (pieces.empty()) return std::nullopt;
  open.emplace_back(identity);
  for (Value& text : pieces) {
    const Outcome one =
        follow_code(step.session, {.text = std::move(text), .input = step.invocation.input, .scope = scope});
    outcome.output.flow = machine.flows().merge(outcome.output.flow, one.output.flow);
  }
  open.pop_back();
  return outcome;
}

}  // namespace seatbelt
