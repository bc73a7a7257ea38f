#include "analysis/bash/interpreter/interpreter.hpp"

#include <algorithm>

#include "analysis/bash/interpreter/variables.hpp"
#include "base/strings.hpp"

namespace seatbelt::bash {

std::optional<std::size_t> Choices::pick(std::size_t count) {
  if (phase_ == Phase::widened) return std::nullopt;
  if (next_fork_ == forks_.size()) {
    forks_.push_back({phase_ == Phase::together ? count - 1 : 0, count});
    const auto is_same = [&](const std::vector<Fork>& way) {
      return way.back().count == count && (way.size() == forks_.size() || count > kMaxAlternatives);
    };
    if (std::ranges::none_of(ways_, is_same)) ways_.emplace_back(forks_).back().taken = 0;
  }
  return std::min(forks_[next_fork_++].taken, count - 1);
}

bool Choices::next_combination() {
  while (!forks_.empty() && ++forks_.back().taken == forks_.back().count) forks_.pop_back();
  return !forks_.empty();
}

bool Choices::next_alone() {
  for (; next_way_ < ways_.size(); ++next_way_) {
    Fork& fork = ways_[next_way_].back();
    if (++fork.taken == fork.count) continue;
    forks_ = ways_[next_way_];
    return true;
  }
  return false;
}

bool Choices::advance() {
  if (phase_ == Phase::widened) return false;
  ++run_;
  next_fork_ = 0;
  if (phase_ != Phase::combining) {
    phase_ = next_alone() ? Phase::alone : Phase::widened;
    return true;
  }
  if (!next_combination()) return false;
  if (run_ == most_) {
    phase_ = Phase::together;
    forks_.clear();
  }
  return true;
}

namespace {

/// Besides one for each byte of the code.
constexpr std::size_t kMaxShellSteps = 300'000;
constexpr std::size_t kExactSteps = 8'000;
constexpr std::size_t kBytesPerStep = 1024;
constexpr std::size_t kMaxSlots = 1U << 20U;

}  // namespace

Interpreter::Interpreter(CallState& of_call, Launcher& of_launcher, const Scope& in_scope)
    : call_state(of_call), launcher(of_launcher), flows(of_call.flows()), scope(in_scope) {
  exports.environment = scope.environment;
  program.file = scope.script;
}

SlotId SlotNames::slot_of(std::string_view name, SlotKind kind) {
  if (const auto known = find(name, kind)) return *known;
  const SlotId next = kFirstNamedSlot + names_.size();
  if (next == kMaxSlots) throw LimitExceeded("The call uses more than a million variables.");
  names_.emplace_back(texts_.emplace_front(name), kind);
  return ids_[static_cast<std::size_t>(kind)][texts_.front()] = next;
}

std::optional<SlotId> SlotNames::find(std::string_view name, SlotKind kind) const {
  const auto& ids = ids_[static_cast<std::size_t>(kind)];
  const auto found = ids.find(name);
  return found == ids.end() ? std::nullopt : std::optional(found->second);
}

std::size_t FunctionTable::define(const Statement& body, const Origin& origin) {
  const auto [known, is_new] = numbers_.try_emplace(&body, all_.size() + 1);
  if (is_new) all_.push_back({&body, origin});
  return known->second;
}

std::optional<std::size_t> pick(Interpreter& shell, std::size_t count) {
  if (count == 1) return 0;
  ++shell.state.doubts;
  return shell.choices->pick(count);
}

Value pick_value(Interpreter& shell, std::vector<Value> values) {
  if (const auto taken = pick(shell, values.size())) return std::move(values[*taken]);
  Alternatives all;
  for (Value& value : values) all.push_back(Binding::text(std::move(value)));
  return widen(all, shell.flows).value;
}

Binding choose(Interpreter& shell, SlotId slot) {
  const auto alternatives = shell.state.at(slot);
  const auto taken = pick(shell, alternatives->size());
  if (!taken) return widen(*alternatives, shell.flows);
  const Binding& chosen = (*alternatives)[*taken];
  shell.budget.charge_bytes(chosen.value.text.size());
  if (alternatives->size() > 1) shell.state.set(slot, chosen);
  return chosen;
}

bool is_on(Interpreter& shell, FixedSlot option) {
  return shell.state.slots.find(option) != nullptr && choose(shell, option).kind == Binding::Kind::text;
}

bool is_surely_on(const Interpreter& shell, FixedSlot option) {
  const Alternatives* const alternatives = shell.state.slots.find(option);
  return alternatives != nullptr && alternatives->size() == 1 &&
         alternatives->front().kind == Binding::Kind::text;
}

bool may_be_zsh(const Interpreter& shell) {
  const Alternatives* const dialects = shell.state.slots.find(kZsh);
  return dialects != nullptr && std::ranges::count(*dialects, Binding::Kind::text, &Binding::kind) > 0;
}

bool is_zsh(Interpreter& shell) {
  // A widened run, whose choice has a hole, is bash's.
  return may_be_zsh(shell) && choose(shell, kZsh).value.text == "zsh";
}

void doubt_dialect(Interpreter& shell) {
  shell.state.slots.set(kZsh, std::make_shared<Alternatives>(Alternatives{{}, Binding::text({"zsh"})}));
}

Exits finish(const Interpreter& shell, Truth succeeds) {
  Exits exits;
  if (succeeds != Truth::no) exits.success = shell.state;
  if (succeeds != Truth::yes) exits.failure = shell.state;
  exits.success.status = Truth::yes;
  exits.failure.status = Truth::no;
  return exits;
}

Exits finish_supposing(const Interpreter& shell, Truth succeeds) {
  Exits exits = finish(shell, Truth::maybe);
  if (succeeds == Truth::yes) exits.failure = supposed(shell, exits.failure);
  if (succeeds == Truth::no) exits.success = supposed(shell, exits.success);
  return exits;
}

State supposed(const Interpreter& shell, State state) {
  state.reach = std::min(state.reach, shell.origin.in_disk_script ? Reach::never : Reach::supposed);
  return state;
}

Truth status_of(const Exits& exits) {
  return exits.success.reach == exits.failure.reach ? Truth::maybe
                                                    : truth(exits.success.reach > exits.failure.reach);
}

void leave_process(Interpreter& shell, Exits exits) {
  for (State* state : {&exits.success, &exits.failure}) {
    const bool is_trapped = state->slots.find(kTraps) != nullptr;
    // Nothing will look at these again, and joining them is not free.
    if (!is_trapped) state->slots = {};
    Ending& ending = is_trapped ? shell.process->trapped_exits : shell.process->exits;
    (state == &exits.success ? ending.successes : ending.failures).add(std::move(*state), shell.joiner);
  }
}

void StepBudget::charge(std::size_t steps) {
  steps_ += steps;
  if (steps_ > kMaxShellSteps + longest_code_) {
    throw LimitExceeded("Following the command's loops and expansions takes more than " +
                        std::to_string(kMaxShellSteps) + " steps.");
  }
}

void StepBudget::charge_bytes(std::size_t bytes) { charge(bytes / kBytesPerStep); }

void StepBudget::charge_parsing(std::size_t bytes) {
  constexpr std::size_t kParsedBytesPerStep = 16;
  longest_code_ = std::max(longest_code_, bytes);
  charge(bytes / kParsedBytesPerStep);
}

bool is_past_exact_budget(const Interpreter& shell) {
  return std::max(shell.budget.steps(), shell.call_state.analysis().commands.size()) > kExactSteps;
}

const List& parse_code(Interpreter& shell, std::string code, Grammar grammar) {
  shell.budget.charge_parsing(code.size());
  shell.program.uses_last_argument =
      shell.program.uses_last_argument || contains(code, "$_") || contains(code, "${_");
  return shell.program.trees.emplace_front(parse(std::move(code), grammar, may_be_zsh(shell))).statements;
}

bool is_uncertain(const Interpreter& shell) {
  return shell.scope.uncertain || shell.state.doubts > 0 || shell.state.reach != Reach::possible;
}

Scope current_scope(Interpreter& shell, bool exports) {
  Scope scope = shell.scope;
  if (shell.state.slots.find(kFolder) != nullptr) {
    Binding folder = choose(shell, kFolder);
    if (folder.kind == Binding::Kind::text) scope.folder = std::move(folder.value);
  }
  if (exports) scope.environment = exported_environment(shell);
  scope.in_disk_script = shell.origin.in_disk_script;
  scope.script = shell.origin.script;
  scope.uncertain = is_uncertain(shell);
  return scope;
}

}  // namespace seatbelt::bash
