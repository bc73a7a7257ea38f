#include "shell/run/commands.hpp"

#include <algorithm>

#include "machine/devices.hpp"
#include "shell/builtins/builtins.hpp"
#include "shell/run/functions.hpp"
#include "shell/run/statements.hpp"
#include "shell/run/variables.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

/// In some shells and modes, assignments before these builtins last.
constexpr std::string_view kKeepAssignments = ": . declare eval export readonly set shift trap unset";

/// Lets `eval` and `source` follow code here. It writes to the shell's descriptors as it goes.
class ThisShell : public CallingShell {
 public:
  ThisShell(Interpreter& shell, bool is_sourcing)
      : shell_(shell), before_(shell.state), is_sourcing_(is_sourcing) {}

  Outcome follow(const Script& script) override {
    shell_.state = before_;
    const Override command(shell_.scope.command, script.scope.command);
    const Override depth(shell_.scope.depth, std::max(script.scope.depth, shell_.scope.depth));
    const bool has_parameters = script.parameters.size() > 1;
    if (has_parameters) set_parameters(shell_, script);
    const auto run = [&] {
      return run_code(shell_, script.code,
                      {.definite_only = script.scope.definite_only, .script = script.scope.script});
    };
    Exits ended = is_sourcing_ ? until_return(shell_, run) : run();
    for (State* state : {&ended.success, &ended.failure}) {
      if (has_parameters) state->slots.set(kParameters, before_.slots.at(kParameters));
    }
    exits = exits ? shell_.joiner.join(*exits, ended) : std::move(ended);
    return {};
  }

  /// Nothing if no code was followed.
  std::optional<Exits> exits;

 private:
  Interpreter& shell_;
  State before_;
  bool is_sourcing_;
};

/// The variables that assignments before a command have changed for its duration.
class TemporaryVariables {
 public:
  /// Also exports them into the scope.
  TemporaryVariables(Interpreter& shell, std::span<const Assignment> assignments, Scope& scope) {
    for (const Assignment& assignment : assignments) {
      const SlotId slot = slot_of(shell, assignment.name);
      const SlotId outer = slot_of(shell, outer_name(assignment.name));
      old_.emplace_back(slot, shell.state.slots.at(slot));
      old_.emplace_back(outer, shell.state.slots.at(outer));
      shell.state.slots.set(outer, shell.state.at(slot));
      assign(shell, assignment);
      change_each(shell, slot, [](Binding& binding) { binding.attributes.exported = true; });
      const std::string name(assignment.name);
      scope.environment = shell.machine.analysis().bind(scope.environment, name, value_of(shell, {name}));
    }
  }

  /// A function that exports or unsets such a variable may reach the one outside, even through a local one.
  void blur_changed(Interpreter& shell, const State& entered, const Exits& left, Exits& restored) const {
    if (old_.empty()) return;
    const State end = shell.joiner.join(left);
    for (const auto& [slot, old] : old_) {
      if (end.at(slot) == entered.at(slot)) continue;
      for (State* state : {&restored.success, &restored.failure}) {
        auto possible = std::make_shared<Alternatives>(*state->at(slot));
        const auto inner = end.at(slot);
        for (const Binding& binding : *inner) add_alternative(*possible, binding, shell.flows);
        add_alternative(*possible, Binding::text(Value::unknown()), shell.flows);
        state->slots.set(slot, std::move(possible));
      }
    }
  }

  void restore(Exits& exits) const {
    std::for_each(old_.rbegin(), old_.rend(), [&](const auto& variable) {
      exits.success.slots.set(variable.first, variable.second);
      exits.failure.slots.set(variable.first, variable.second);
    });
  }

 private:
  std::vector<std::pair<SlotId, std::shared_ptr<const Alternatives>>> old_;
};

/// `gi${unset}t` is `git`, and `git $unset push` is `git push`. Paths are left to Value::may_vanish.
void try_without_unset(Interpreter& shell, Words& expanded) {
  std::vector<Argument>& words = expanded.arguments;
  if (shell.origin.definite_only) return;
  const std::string& name = words[0].value.pattern;
  const bool is_for_shell =
      expanded.open && (has_word("echo printf set", name) || find_slot(shell, name, SlotKind::function));
  const auto vanishes = [&](const Argument& word) {
    const std::string& text = word.value.pattern;
    if (!word.value.may_vanish || word.value.is_known() || contains(text, '/')) return false;
    if (text.size() > 1) return true;
    // For a program, a later word that is missing would make the operands after it change roles.
    return expanded.open && words.size() > 2 && (&word == &words[1] || is_for_shell);
  };
  if (std::none_of(words.begin(), words.end(), vanishes) || pick(shell, 2).value_or(0) == 0) return;
  std::vector<Argument> rest;
  for (const Argument& word : words) {
    Argument& kept = rest.emplace_back(word);
    if (!vanishes(word)) continue;
    std::erase(kept.value.pattern, kHole);
    if (kept.value.pattern.empty()) rest.pop_back();
  }
  words = std::move(rest);
}

/// Gives a program the contents of the descriptors that its arguments name.
std::optional<std::vector<Argument>> with_descriptors(Interpreter& shell, std::span<const Argument> words) {
  std::optional<std::vector<Argument>> replaced;
  for (std::size_t at = 1; at < words.size(); ++at) {
    const std::optional<int> number = descriptor_named(words[at].value.pattern);
    const auto is_input = [&](const Descriptor& open) {
      return open.number == number && shell.streams[open.stream].input;
    };
    if (!number || *number == 1 || *number == 2) continue;
    if (std::none_of(shell.descriptors.begin(), shell.descriptors.end(), is_input)) continue;
    if (!replaced) replaced.emplace(words.begin(), words.end());
    (*replaced)[at].value = shell.machine.offer(remaining_input(shell, *number).value_or(Value::unknown()));
  }
  return replaced;
}

Scope scope_of_last_start(const Launch& launch, std::size_t command) {
  Scope scope = launch.scope;
  scope.command = static_cast<CommandId>(command);
  launch.redirections.blame(scope.command);
  return scope;
}

/// `set -x` shows each command's words and assignments, wherever the command's own output goes.
void trace(Interpreter& shell, const Statement& statement, std::span<const Argument> words) {
  if (shell.origin.definite_only || !is_on(shell, kXTrace)) return;
  Flow data = Flow::none;
  for (const Argument& word : words) data = shell.flows.merge(data, word.value.flow);
  for (const Assignment& assignment : statement.assignments)
    data = shell.flows.merge(data, flow_of(look_up(shell, assignment.name), shell.flows));
  if (data != Flow::none) shell.machine.print(data, current_scope(shell, false));
}

Exits run_assignments(Interpreter& shell, const Statement& statement) {
  for (const Assignment& assignment : statement.assignments) assign(shell, assignment);
  trace(shell, statement, {});
  Redirections redirections(shell, statement.redirections);
  if (!statement.redirections.empty()) redirections.touch_files(current_scope(shell));
  // `$(<file)` is the file's text, and zsh prints it even outside a substitution.
  if (statement.assignments.empty() && statement.words.empty() && statement.redirections[0].descriptor == 0) {
    write_output(shell, 1, remaining_input(shell, 0).value_or(Value{}), current_scope(shell));
  }
  return redirections.close(finish_supposing(shell, shell.substitution_status.value_or(Truth::yes)));
}

Exits run_words(Interpreter& shell, const Statement& statement, Words& words) {
  try_without_unset(shell, words);
  if (words.arguments.empty()) return finish(shell);
  // To zsh, `=git` is the path of git.
  std::string& name = words.arguments[0].value.pattern;
  if (name.size() > 1 && name[0] == '=') name.erase(0, 1);
  if (shell.uses_last_argument)
    shell.state.set(slot_of(shell, "_"), Binding::text(words.arguments.back().value));
  const std::optional<Function> function = find_function(shell, name);
  Redirections redirections(shell, statement.redirections);
  Scope scope = current_scope(shell, !function);
  const TemporaryVariables temporary(shell, statement.assignments, scope);
  trace(shell, statement, words.arguments);
  scope.uncertain = is_uncertain(shell);
  const State entered = statement.assignments.empty() ? State{} : shell.state;
  Exits exits;
  if (function) {
    redirections.touch_files(scope);
    exits = call_function(shell, *function, words);
  } else if (shell.state.is_reached()) {
    exits = run_builtin_or_program(shell,
                                   {statement, redirections, words.arguments, words.open, std::move(scope)});
  }
  const Exits unrestored = exits;
  temporary.restore(exits);
  if (function) temporary.blur_changed(shell, entered, unrestored, exits);
  if (!statement.assignments.empty() && has_word(kKeepAssignments, name)) {
    exits = shell.joiner.join(exits, unrestored);
  }
  return redirections.close(std::move(exits));
}

}  // namespace

Exits run_program(Interpreter& shell, const Launch& launch) {
  const auto replaced = with_descriptors(shell, launch.words);
  Invocation invocation{replaced ? *replaced : launch.words, remaining_input(shell, 0), launch.scope};
  ThisShell caller(shell, launch.words[0].value.pattern != "eval");
  invocation.shell = &caller;
  const std::size_t command = shell.machine.analysis().commands.size();
  Outcome outcome = shell.programs.start(invocation);

  const Scope scope = scope_of_last_start(launch, command);
  if (!caller.exits) {
    write_output(shell, 1, shell.machine.carry(std::move(outcome.output), other_inputs(shell)), scope);
    write_errors(shell, scope);
  }
  launch.redirections.touch_files(scope);
  if (caller.exits) return std::move(*caller.exits);
  // However sure the program's outcome looks, it may not have started.
  Exits exits =
      finish(shell, outcome.succeeds == Truth::no && scope.definite_only ? Truth::no : Truth::maybe);
  exits.from_program = outcome.succeeds == Truth::maybe;
  return exits;
}

Exits run_builtin_or_program(Interpreter& shell, const Launch& launch) {
  const Builtin builtin = shell.lacks_builtins ? nullptr : find_builtin(launch.words[0].value.pattern);
  if (builtin == nullptr) return run_program(shell, launch);
  const std::size_t command = shell.machine.analysis().commands.size();
  const Outcome outcome = shell.programs.start({launch.words, std::nullopt, launch.scope});
  BuiltinCall call{launch, outcome.output.flow};
  call.scope = scope_of_last_start(launch, command);
  Exits exits = builtin(shell, call);
  launch.redirections.touch_files(call.scope);
  return exits;
}

Exits run_simple_command(Interpreter& shell, const Statement& statement) {
  // Whether aliases are expanded depends on the shell and its options, so both readings are followed.
  const Exits aliased = run_aliases(shell, statement);
  const Exits plain = for_each_combination(shell, [&] {
    const std::size_t consumers = shell.consumers.size();
    const std::size_t kept_streams = shell.kept_streams;
    const Override status(shell.substitution_status, std::nullopt);
    Words words = expand_command(shell, statement.words);
    if (!shell.state.is_reached()) return Exits{};
    Exits exits =
        words.arguments.empty() ? run_assignments(shell, statement) : run_words(shell, statement, words);
    return shell.kept_streams == kept_streams ? run_consumers_after(shell, consumers, std::move(exits))
                                              : exits;
  });
  return aliased.success.is_reached() || aliased.failure.is_reached() ? shell.joiner.join(aliased, plain)
                                                                      : plain;
}

}  // namespace seatbelt::bash
