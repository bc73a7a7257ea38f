#include "commands/launch.hpp"

#include "commands/code.hpp"
#include "commands/git.hpp"
#include "commands/items.hpp"
#include "commands/tasks.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

bool is_assignment(const Value& word) {
  const auto equals = word.pattern.find('=');
  return equals != word.pattern.npos && is_identifier(std::string_view(word.pattern).substr(0, equals));
}

/// `@scope/tool@1.2` is `tool`; a path stays as it is.
std::string program_of_package(std::string_view package) {
  if (package.starts_with('@')) package.remove_prefix(package.find('/') + 1);
  return std::string(contains(package, '/') ? package : package.substr(0, package.find_first_of("@=[")));
}

class Launch {
 public:
  explicit Launch(Step& step) : step_(step), machine_(step.machine), items_(step) {
    if (!step.input_is(Role::item)) input_ = step.invocation.input;
    // What a host says goes to the program that is put on the connection, as with `nc -e`.
    if (step.is(Trait::relays) && step.received != Flow::none && !input_ && starts_locally()) {
      input_ = Value::unknown(step.received);
    }
  }

  void all() {
    bool has_work = false;
    for (const Binding& binding : step_.bindings) {
      if (binding.role == Role::run) run(binding);
      if (binding.role == Role::git_alias) alias(binding);
      if (is_code(binding.role)) code(binding);
      if (is_task(binding.role)) task(binding);
      has_work = has_work || (!binding.implied && (binding.role == Role::run || is_code(binding.role)));
    }
    if (!has_work && !step_.is(Trait::help)) code_from_input();
  }

 private:
  bool starts_locally() const {
    return std::any_of(step_.bindings.begin(), step_.bindings.end(), [&](const Binding& binding) {
      return (binding.role == Role::run || is_code(binding.role)) && !step_.scope_of(binding).remote;
    });
  }

  void add(const Outcome& outcome) {
    if (!step_.started) {
      step_.started = outcome;
      return;
    }
    machine_.flows().append(step_.started->output, outcome.output);
    step_.started->succeeds = Truth::maybe;
  }

  void assign(Scope& scope, const Value& word) {
    const auto equals = word.pattern.find('=');
    if (equals == word.pattern.npos || equals == 0) return;
    scope.environment = machine_.analysis().bind(scope.environment, word.pattern.substr(0, equals),
                                                 word.with(word.pattern.substr(equals + 1)));
  }

  Scope scope_for(const Binding& started) {
    Scope scope = nested(step_.scope_of(started));
    if (step_.is(Trait::clears_environment))
      scope.environment = machine_.analysis().bind(scope.environment, "", {});
    for (const Binding& binding : step_.bindings) {
      if (binding.role == Role::assign) assign(scope, binding.value());
      if (binding.role == Role::unset && !binding.value().pattern.empty()) {
        scope.environment = machine_.analysis().bind(scope.environment, binding.value().pattern, {});
      }
    }
    return scope;
  }

  void run(const Binding& binding) {
    Scope scope = scope_for(binding);
    auto first = binding.words.begin();
    for (; first != binding.words.end() && (is_assignment(first->value) || first->value.pattern == "--");
         ++first) {
      assign(scope, first->value);
    }
    if (first == binding.words.end()) return;
    std::vector<Argument> words(first, binding.words.end());
    if (binding.is(Refinement::package)) words[0].value.pattern = program_of_package(words[0].value.pattern);
    for (const std::vector<Argument>& command : items_.commands(std::move(words))) {
      add(step_.session.start({command, input_, scope}));
    }
  }

  void task(const Binding& binding) {
    if (const auto outcome = follow_tasks(step_, binding, scope_for(binding))) return add(*outcome);
    if (binding.is(Refinement::package)) run(binding);
  }

  void alias(const Binding& binding) {
    const auto text = alias_code(step_, binding);
    if (text)
      add(follow_code(step_.session,
                      {Role::shell, *text, values_of(binding.words), input_, scope_for(binding)}));
  }

  std::vector<Argument> arguments() const {
    std::vector<Argument> words;
    for (const Binding& binding : step_.bindings) {
      if (binding.role == Role::argument)
        words.insert(words.end(), binding.words.begin(), binding.words.end());
    }
    return words;
  }

  /// `name` is `$0`; without one, the first argument is, as with `sh -c`.
  GivenCode given(const Binding& binding, Value text, const Value* name) {
    GivenCode code{binding.role, std::move(text), values_of(arguments()), input_, scope_for(binding)};
    for (const Binding& option : step_.bindings) {
      if (option.role != Role::shell_option) continue;
      for (const auto name : split_words(option.value().pattern, ":")) code.shell_options.emplace_back(name);
    }
    if (binding.is(Refinement::same)) code.shell = step_.invocation.shell;
    if (name != nullptr && (code.shell == nullptr || !code.parameters.empty()))
      code.parameters.insert(code.parameters.begin(), *name);
    return code;
  }

  void code(const Binding& binding) {
    const Value& program = step_.invocation.words[0].value;
    if (binding.is(Refinement::script)) return script(binding);
    Value text;
    for (const Argument& word : binding.words) {
      if (&word != &binding.words.front()) text.pattern += ' ';
      machine_.flows().append(text, word.value);
    }
    for (Value& piece : items_.code(std::move(text), binding.role == Role::shell)) {
      add(follow_code(step_.session,
                      given(binding, std::move(piece), binding.role == Role::shell ? nullptr : &program)));
    }
  }

  void script(const Binding& binding) {
    if (is_standard_stream(binding.value())) return read_input_as(binding);
    add(follow_script(step_.session, given(binding, binding.value(), &binding.value())));
    // `python manage.py flush` is `./manage.py flush`, unless that is how it was started.
    const std::string name(base_name(binding.value().pattern));
    const auto& commands = machine_.analysis().commands;
    CommandId outer = step_.invocation.scope.command;
    for (; outer != kNoCommand && commands[outer].foreign_path != binding.value().pattern;)
      outer = commands[outer].parent;
    if (outer != kNoCommand || binding.is(Refinement::same) || binding.implied) return;
    std::vector<Argument> words = arguments();
    words.insert(words.begin(), binding.words[0]);
    if (const auto outcome =
            step_.session.start_declared(name, {words, input_, scope_for(binding)}, binding.value().pattern))
      add(*outcome);
  }

  void code_from_input() {
    const auto slot = step_.arguments.latest(&Behaviour::input);
    if (!slot.empty() && is_code(slot[0].role)) return read_input_as({slot[0].role, slot[0].refinements});
    if (!step_.invocation.input) open_terminal();
  }

  void read_input_as(const Binding& binding) {
    if (!step_.invocation.input) return open_terminal();
    input_.reset();
    add(follow_code(step_.session,
                    given(binding, *step_.invocation.input, &step_.invocation.words[0].value)));
  }

  void open_terminal() {
    if (step_.is(Trait::interactive) && step_.session.call.unchecked_input) {
      machine_.unseen_code("what the agent types into it later reaches no hook", step_.scope);
    }
  }

  Step& step_;
  Machine& machine_;
  Items items_;
  /// Standard input of what is started.
  std::optional<Value> input_;
};

}  // namespace

void launch(Step& step) { Launch(step).all(); }

}  // namespace seatbelt
