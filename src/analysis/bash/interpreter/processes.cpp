// Shells and subshells from start to end, and code that is run inside them.
#include <algorithm>

#include "analysis/bash/interpreter/builtins.hpp"
#include "analysis/bash/interpreter/statements.hpp"
#include "analysis/bash/interpreter/streams.hpp"
#include "analysis/bash/interpreter/variables.hpp"
#include "analysis/bash/shell.hpp"

namespace seatbelt::bash {
namespace {

/// Whether a hole with this data could hold code that somebody else wrote.
bool is_foreign(const Interpreter& shell, Flow flow) {
  const std::vector<EffectId> origins = shell.flows.origins(flow);
  return std::any_of(origins.begin(), origins.end(), [&](EffectId id) {
    const Effect& effect = shell.call_state.analysis().effects[id];
    // What the call itself wrote to a file has its own origins.
    return effect.kind == EffectKind::connect ||
           (effect.kind == EffectKind::read && effect.from == Flow::none);
  });
}

/// Lines that were not followed leave the call in doubt, unless they only reach output and the shell itself.
void check_unread(Interpreter& shell) {
  if (shell.progress.unread == Flow::none) return;
  Analysis& analysis = shell.call_state.analysis();
  const std::vector<EffectId> inputs = shell.flows.origins(shell.progress.unread);
  const std::function is_input = [&](EffectId id) { return std::ranges::count(inputs, id) > 0; };
  std::vector<Truth> known;
  const auto is_unread = [&](const Value& value) {
    return !value.is_known() && shell.flows.reaches(is_input, value.flow, known);
  };
  const auto depends = [&](const Effect& effect) {
    if (effect.kind != EffectKind::run || find_builtin(effect.target.text) != nullptr)
      return is_unread(effect.target);
    return std::ranges::any_of(analysis.commands[effect.command].operands, is_unread);
  };
  if (std::ranges::any_of(analysis.effects, depends))
    analysis.limit = "The command acts on more lines of a file than can be followed.";
}

/// Follows the traps of the paths that have one, which may still call `exit`.
void run_final_traps(Interpreter& shell) {
  const Exits trapped = shell.process->trapped_exits.take(shell.joiner);
  shell.state = shell.joiner.join(trapped);
  if (!shell.state.is_reached()) return;
  shell.state = run_traps(shell);
  shell.state.slots = {};
  leave_process(shell, finish(shell, status_of(trapped)));
  leave_process(shell, shell.process->trapped_exits.take(shell.joiner));
}

}  // namespace

Exits run_code(Interpreter& shell, const Value& code, Origin origin) {
  const Override depth(shell.scope.depth, shell.scope.deeper());
  if (!code.is_known()) origin.holes = code.widened();
  const Override current(shell.origin, origin);
  if (origin.holes.flow != Flow::none && is_foreign(shell, origin.holes.flow)) {
    shell.call_state.unseen_code("part of it comes from a file or a download", shell.scope,
                                 origin.holes.flow);
  }
  return run_list(shell, parse_code(shell, code.text));
}

Exits run_own_code(Interpreter& shell, const Value& code) {
  return run_code(shell, code,
                  {.in_disk_script = shell.origin.in_disk_script, .script = shell.origin.script});
}

State run_traps(Interpreter& shell, std::string_view signal) {
  const auto traps = shell.state.slots.at(kTraps);
  if (!traps || !shell.state.is_reached()) return shell.state;
  const State before = shell.state;
  const auto is_exit = [](const auto& trap) { return trap.first.name == "EXIT"; };
  const auto has_exit = [&](const Binding& table) {
    return table.elements && std::any_of(table.elements->begin(), table.elements->end(), is_exit);
  };
  const bool is_sure = signal.empty() && std::all_of(traps->begin(), traps->end(), has_exit);
  State all = is_sure ? State{} : before;
  for (const Binding& table : *traps) {
    if (!table.elements) continue;
    for (const auto& trap : *table.elements) {
      if (!signal.empty() && trap.first.name != signal && !table.open) continue;
      shell.state.slots.set(kTraps, nullptr);
      shell.state.status = Truth::maybe;
      if (!is_sure || !is_exit(trap)) ++shell.state.doubts;
      State after = shell.joiner.join(run_own_code(shell, trap.second));
      after.slots.set(kTraps, traps);
      after.status = before.status;
      after.doubts = before.doubts;
      all = shell.joiner.join(all, after);
      shell.state = before;
    }
  }
  return all;
}

Exits in_process(Interpreter& shell, const std::function<Exits()>& body) {
  const State before = shell.state;
  ShellProcess process;
  // `return` and `break` in a subshell end the subshell.
  Loop loop{.is_outside_subshell = true};
  if (shell.process != nullptr && !shell.process->loops.empty()) process.loops.push_back(&loop);
  process.is_in_function =
      shell.process != nullptr && (shell.process->returns != nullptr || shell.process->is_in_function);
  const Override current(shell.process, &process);
  const Override jumps(shell.progress.jumps, shell.progress.jumps);
  const std::size_t consumers = shell.files.consumers.size();
  if (shell.state.slots.find(kTraps) != nullptr) shell.state.slots.set(kTraps, nullptr);

  leave_process(shell, body());
  leave_process(shell, {loop.breaks.take(shell.joiner), loop.continues.take(shell.joiner)});
  run_final_traps(shell);
  Exits exits = process.exits.take(shell.joiner);
  // One that never ends is killed at some time, and the code after it is still followed.
  if (exits.success.reach < before.reach && exits.failure.reach < before.reach) exits.failure = before;
  return run_consumers_after(shell, consumers, std::move(exits));
}

Exits in_subshell(Interpreter& shell, const std::function<Exits()>& body) {
  const SavedDescriptors saved(shell);

  State before = shell.state;
  Exits exits = in_process(shell, [&] {
    Exits ended = body();
    // What it reads of its input is gone for this shell too.
    for (const OpenDescriptor& open : saved.descriptors()) {
      const std::optional<SlotId> input = shell.files.streams[open.stream].input;
      const State& end = ended.success.is_reached() ? ended.success : ended.failure;
      if (input && end.reach == before.reach && end.at(*input) != before.at(*input)) {
        before.slots.set(*input, shell.joiner.join(ended).at(*input));
      }
    }
    return ended;
  });
  for (State* state : {&exits.success, &exits.failure}) {
    state->slots = before.slots;
    state->doubts = before.doubts;
    state->status = truth(state == &exits.success);
  }
  return exits;
}

std::vector<Value> capture_output(Interpreter& shell, const std::function<Exits()>& body) {
  const Transcript::Opened opened = shell.transcript.open(shell.state.output);
  shell.state = shell.joiner.join(in_subshell(shell, [&] {
    open_capture(shell, opened.capture);
    return body();
  }));
  return shell.transcript.close(opened, shell.state.output, kMaxAlternatives, shell.flows);
}

Exits until_return(Interpreter& shell, const std::function<Exits()>& body) {
  Ending returns;
  const Override target(shell.process->returns, &returns);
  const Override jumps(shell.progress.jumps, shell.progress.jumps);
  const Exits exits = body();
  return shell.joiner.join(exits, returns.take(shell.joiner));
}

}  // namespace seatbelt::bash

namespace seatbelt {

Outcome follow_shell(const GivenCode& script, CallState& call_state, Launcher& launcher) {
  using namespace bash;
  Interpreter shell(call_state, launcher, script.scope);
  Choices none(0);
  shell.choices = &none;
  shell.files.streams.emplace_back();
  shell.files.descriptors = {{1, 0}, {2, 0}};
  if (script.input) open_input(shell, 0, {*script.input});
  if (script.is_call_text) doubt_dialect(shell);
  for (const std::string& option : script.shell_options) set_option(shell, option, true);
  // Agents differ in the path by which they start the shell.
  if (script.is_call_text) shell.program.name.text.insert(0, {kHole, '/'});
  if (!script.parameters.empty()) {
    shell.program.name = script.parameters[0];
    set_parameters(shell, script);
  }
  const Origin origin{.is_call_text = script.is_call_text,
                      .in_disk_script = script.scope.in_disk_script,
                      .script = script.scope.script};
  shell.origin = origin;
  shell.origin.is_call_text = false;
  const auto run = [&] {
    Exits exits = in_process(shell, [&] { return run_code(shell, script.source, origin); });
    check_unread(shell);
    return exits;
  };
  if (script.is_call_text) return {{}, status_of(run())};

  const Transcript::Opened opened = shell.transcript.open(0);
  open_capture(shell, opened.capture);
  const Exits exits = run();
  Transcript::Mark end = shell.joiner.join(exits).output;
  return {shell.transcript.close(opened, end, 1, shell.flows).front(), status_of(exits)};
}

}  // namespace seatbelt
