// Turns the exported variables of the current state into an Environment.
#include <algorithm>

#include "shell/run/variables.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

/// Each exported variable with several values multiplies every command; further ones are blurred.
constexpr std::size_t kMostVarying = 3;

bool changes_environment(const Binding& binding) {
  return binding.attributes.withdrawn ||
         (binding.attributes.exported && binding.kind != Binding::Kind::inherited);
}

Environment bind(Interpreter& shell, Environment environment, SlotId slot, const Binding& binding) {
  const std::string& name = *shell.slot_names[slot - kFirstNamedSlot];
  const bool is_set = binding.attributes.exported && binding.kind == Binding::Kind::text;
  // A function's name ends in a bracket, and its text is its source.
  return shell.machine.analysis().bind(
      environment, is_identifier(name) ? name : exported_name(name.substr(0, name.size() - 1)),
      is_set ? std::optional(binding.value) : std::nullopt);
}

/// False if a variable is inherited again, which no binding can say.
bool catch_up(Interpreter& shell) {
  ExportCache& cache = shell.exports;
  bool is_complete = true;
  shell.state.slots.for_each_difference(cache.seen, [&](SlotId slot) {
    if (std::find(cache.varying.begin(), cache.varying.end(), slot) != cache.varying.end()) return;
    const auto all = shell.state.at(slot);
    const bool is_exported = std::any_of(all->begin(), all->end(), changes_environment);
    const bool varies =
        is_exported && all->size() > 1 && cache.varying.size() < kMostVarying && !shell.origin.definite_only;
    if (varies) cache.varying.push_back(slot);
    if (varies || !is_exported) {
      is_complete = is_complete && !cache.bound.contains(slot);
      return;
    }
    cache.bound.insert(slot);
    cache.environment =
        bind(shell, cache.environment, slot, all->size() == 1 ? all->front() : blur(*all, shell.flows));
  });
  cache.seen = shell.state.slots;
  return is_complete;
}

}  // namespace

bool is_changed_by_call(const Interpreter& shell, std::string_view name) {
  return find_slot(shell, name, SlotKind::variable) ||
         shell.machine.analysis().variable(shell.scope.environment, name) != nullptr;
}

bool is_in_environment(const Interpreter& shell, std::string_view name) {
  const auto* bound = shell.machine.analysis().variable(shell.scope.environment, name);
  return bound != nullptr ? bound->has_value() : shell.machine.host().variable(name).has_value();
}

std::string exported_name(std::string_view function) { return "BASH_FUNC_" + std::string(function) + "%%"; }

Environment exported_environment(Interpreter& shell) {
  ExportCache& cache = shell.exports;
  if (!catch_up(shell)) {
    charge(shell, cache.bound.size() / 4 + shell.slot_names.size() / 64);
    cache = {.environment = shell.scope.environment, .varying = std::move(cache.varying)};
    catch_up(shell);
  }
  Environment environment = cache.environment;
  for (const SlotId slot : cache.varying) {
    const auto all = shell.state.at(slot);
    const Binding binding =
        is_hurried(shell) && all->size() > 1 ? blur(*all, shell.flows) : choose(shell, slot);
    if (changes_environment(binding)) environment = bind(shell, environment, slot, binding);
  }
  return environment;
}

}  // namespace seatbelt::bash
