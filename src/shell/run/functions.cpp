#include "shell/run/functions.hpp"

#include <algorithm>

#include "shell/run/statements.hpp"
#include "shell/run/streams.hpp"
#include "shell/run/variables.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

using Kind = Binding::Kind;

/// How often a function may be inside itself.
constexpr std::ptrdiff_t kDeepestRecursion = 5;

Binding function_binding(Interpreter& shell, const Statement& body) {
  const auto [known, is_new] = shell.function_numbers.try_emplace(&body, shell.functions.size() + 1);
  if (is_new) shell.functions.push_back({&body, shell.origin});
  Binding binding = Binding::text({"() " + std::string(body.source)});
  binding.number = known->second;
  return binding;
}

std::optional<Function> inherited_function(Interpreter& shell, std::string_view name) {
  if (shell.scope.environment == Environment::inherited) return std::nullopt;
  const auto* source = shell.machine.analysis().variable(shell.scope.environment, exported_name(name));
  if (source == nullptr || !*source) return std::nullopt;
  const Value text = **source;
  const List& code = parse_code(shell, "f" + text.pattern);
  const Override origin(shell.origin, Origin{.flow = text.flow, .definite_only = shell.scope.definite_only});
  const Binding binding = function_binding(shell, code[0]);
  shell.state.set(slot_of(shell, name, SlotKind::function), binding);
  return shell.functions[binding.number - 1];
}

/// Whether a long script makes a call that has been followed often enough.
bool is_repeated(Interpreter& shell, const Words& words) {
  constexpr unsigned kMostRepeats = 3;
  if (!is_skimming(shell)) return false;
  std::string call;
  for (const Argument& word : words.arguments) call.append(word.value.pattern).append(" ");
  return ++shell.skimmed_calls[call] > kMostRepeats;
}

void restore_locals(Interpreter& shell, State& state) {
  if (!state.is_reached()) return;
  for (const auto& [slot, hidden] : shell.frames.back().hidden) {
    auto restored = std::make_shared<Alternatives>();
    const auto current = state.at(slot);
    for (const Binding& binding : *current) {
      const bool is_local = binding.attributes.frame == shell.frames.size();
      for (const Binding& outer : is_local ? std::span(hidden) : std::span(&binding, 1)) {
        add_alternative(*restored, outer, shell.flows);
      }
    }
    state.slots.set(slot, std::move(restored));
  }
}

/// The alias's text, followed by those of further words for as long as each ends in a blank.
Value alias_text(Interpreter& shell, Value text, std::span<const Word>& rest) {
  for (; text.pattern.ends_with(' ') && !rest.empty(); rest = rest.subspan(1)) {
    const auto slot = find_slot(shell, rest[0].bare(), SlotKind::alias);
    if (!slot || shell.state.at(*slot)->back().kind != Kind::text) break;
    shell.flows.append(text, shell.state.at(*slot)->back().value);
  }
  return text;
}

Exits run_alias(Interpreter& shell, const Statement& statement, const Value& alias) {
  std::span<const Word> rest = std::span(statement.words).subspan(1);
  const Value text = alias_text(shell, alias, rest);
  // The added word shows where the command's other words go.
  parse_code(shell, text.pattern + " w");
  List& code = shell.trees.front().statements;
  if (code.empty()) return finish(shell);
  Statement& last = code.back();
  if (last.kind == Statement::Kind::simple && !last.words.empty()) {
    last.words.pop_back();
    last.words.insert(last.words.end(), rest.begin(), rest.end());
  } else if (rest.empty()) {
    return run_own_code(shell, text);
  }
  last.redirections.insert(last.redirections.end(), statement.redirections.begin(),
                           statement.redirections.end());
  code[0].assignments.insert(code[0].assignments.begin(), statement.assignments.begin(),
                             statement.assignments.end());
  const Override depth(shell.scope.depth, shell.scope.deeper());
  const Override spans(shell.origin.is_call_text, false);
  const Override flow(shell.origin.flow, shell.flows.merge(shell.origin.flow, text.flow));
  return run_list(shell, code);
}

}  // namespace

Exits define_function(Interpreter& shell, const Statement& statement) {
  const SlotId slot = slot_of(shell, statement.defines, SlotKind::function);
  Binding binding = function_binding(shell, statement);
  binding.attributes = shell.state.at(slot)->back().attributes;
  binding.attributes.exported = binding.attributes.exported || is_surely_on(shell, kAllExport);
  const Function function = shell.functions[binding.number - 1];
  if (!binding.attributes.read_only) shell.state.set(slot, std::move(binding));
  // The shell calls this one by itself, for any command that it cannot find.
  if (statement.defines.starts_with("command_not_found_handle")) {
    const Words words{{{Value::unknown()}, {Value::unknown()}}, true};
    shell.state =
        shell.joiner.join(in_subshell(shell, [&] { return call_function(shell, function, words); }));
  }
  return finish(shell);
}

std::optional<Function> find_function(Interpreter& shell, std::string_view name) {
  const auto slot = find_slot(shell, name, SlotKind::function);
  const Binding binding = slot ? choose(shell, *slot) : Binding{};
  if (binding.kind == Kind::inherited) return inherited_function(shell, name);
  if (binding.kind == Kind::unset) return std::nullopt;
  if (binding.number != 0) return shell.functions[binding.number - 1];
  shell.machine.unseen_code("a function has too many possible definitions", current_scope(shell));
  return std::nullopt;
}

Exits call_function(Interpreter& shell, const Function& function, const Words& words) {
  const auto is_same = [&](const Frame& frame) { return frame.body == function.body; };
  const auto recursion = std::count_if(shell.frames.begin(), shell.frames.end(), is_same);
  const auto deepest = is_hurried(shell) ? 1 : kDeepestRecursion;
  if (recursion == deepest) {
    const Frame& first = *std::find_if(shell.frames.begin(), shell.frames.end(), is_same);
    // A function that walks a tree also forks, but with other arguments and only under a condition.
    const bool is_unconditional = shell.state.doubts == first.doubts && shell.chained == first.chained;
    if (shell.forks > first.forks && (words.arguments.size() == 1 || is_unconditional)) {
      shell.machine.record(EffectKind::eval, {"fork-bomb"}, current_scope(shell));
      return finish(shell, Truth::maybe);
    }
  }
  // One last call with unknown words stands for all the deeper ones.
  const bool stands_for_rest =
      recursion == deepest + 1 && words.arguments.size() > 1 && !shell.origin.definite_only;
  if ((recursion > deepest && !stands_for_rest) || is_repeated(shell, words)) {
    write_output(shell, 1, Value::unknown(), current_scope(shell));
    return finish(shell, Truth::maybe);
  }

  const Override distrust(shell.distrusts_tests, shell.distrusts_tests || recursion == deepest);
  const Override origin(shell.origin, function.origin);
  const Override loops(shell.process->loops, std::vector<Loop*>{});
  const auto outer_parameters = shell.state.slots.at(kParameters);
  const std::uint32_t doubts = shell.state.doubts;
  set_parameters(shell, values_of(std::span(words.arguments).subspan(1)), words.open);
  if (stands_for_rest) set_parameters(shell, {Value::unknown(flow_of(parameters(shell), shell.flows))}, true);
  shell.frames.push_back({function.body, shell.forks, shell.chained, doubts});
  Exits exits = until_return(shell, [&] { return run_body(shell, *function.body); });
  for (State* state : {&exits.success, &exits.failure}) {
    restore_locals(shell, *state);
    state->slots.set(kParameters, outer_parameters);
    state->doubts = doubts;
  }
  shell.frames.pop_back();
  return exits;
}

void make_local(Interpreter& shell, std::string_view name, bool keeps_value) {
  const SlotId slot = slot_of(shell, name);
  const auto frame = static_cast<std::uint16_t>(shell.frames.size());
  change_each(shell, slot, [&](Binding& binding) {
    if (binding.attributes.frame == frame) return;
    add_alternative(shell.frames.back().hidden[slot], binding, shell.flows);
    if (binding.attributes.read_only) return;
    const bool exported =
        binding.attributes.exported || (binding.kind == Kind::inherited && is_in_environment(shell, name));
    if (!keeps_value) binding = {.kind = Kind::unset, .value = {}};
    binding.attributes = {.exported = exported, .frame = frame};
  });
}

Exits run_aliases(Interpreter& shell, const Statement& statement) {
  const auto slot =
      statement.words.empty() ? std::nullopt : find_slot(shell, statement.words[0].bare(), SlotKind::alias);
  auto& open = shell.open_aliases;
  if (!slot || std::find(open.begin(), open.end(), *slot) != open.end()) return {};
  const State before = shell.state;
  const auto aliases = before.at(*slot);
  Exits all;
  open.push_back(*slot);
  for (const Binding& alias : *aliases) {
    if (alias.kind != Kind::text) continue;
    ++shell.state.doubts;
    all = shell.joiner.join(all, run_alias(shell, statement, alias.value));
    shell.state = before;
  }
  open.pop_back();
  return all;
}

}  // namespace seatbelt::bash
