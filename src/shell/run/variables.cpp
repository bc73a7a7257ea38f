// Reading variables. assignments.cpp sets them.
#include "shell/run/variables.hpp"

#include <algorithm>
#include <limits>

#include "shell/words/arithmetic.hpp"
#include "shell/words/expand.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

using Kind = Binding::Kind;

constexpr std::string_view kUsualSeparators = " \t\n";
constexpr int kLongestReferenceChain = 8;

/// Bash sets these itself, to values that cannot be known here.
constexpr std::string_view kShellVariables =
    "_ BASHPID BASH_COMMAND BASH_LINENO BASH_SUBSHELL BASH_VERSINFO BASH_VERSION COPROC EPOCHREALTIME "
    "EPOCHSECONDS EUID FUNCNAME GROUPS HOSTNAME HOSTTYPE LINENO MACHTYPE OSTYPE PIPESTATUS PPID RANDOM "
    "SECONDS SHELLOPTS SHLVL SRANDOM UID ZSH_VERSION";

Binding inherited(Interpreter& shell, std::string_view name, bool may_vanish) {
  if (name == "PWD") return Binding::text(current_scope(shell, false).folder);
  if (name == "IFS") return Binding::text({std::string(kUsualSeparators)});
  if (name == "OPTIND") return Binding::text({"1"});
  if (name == "BASH") return Binding::text({"/bin/bash"});
  if (name == "BASH_SOURCE") {
    const std::string_view script = shell.origin.script;
    return Binding::text(script == shell.main_script ? shell.name : Value{std::string(script)});
  }
  if (has_word(kShellVariables, name)) return Binding::list({Value::unknown()}, true);
  std::optional<Value> value = shell.machine.variable(name, current_scope(shell, false));
  if (!value) return {.kind = Kind::unset, .value = {}};
  value->may_vanish = value->may_vanish && may_vanish;
  return Binding::text(std::move(*value));
}

}  // namespace

std::optional<Reference> parse_reference(Interpreter& shell, std::string_view text) {
  const std::string_view name = text.substr(0, text.find('['));
  if (!is_identifier(name)) return std::nullopt;
  if (name.size() == text.size()) return Reference{std::string(name)};
  if (!text.ends_with(']')) return std::nullopt;
  return Reference{
      std::string(name),
      expand_again(shell, {std::string(text.substr(name.size() + 1, text.size() - name.size() - 2))})};
}

Reference resolve(Interpreter& shell, Reference reference) {
  for (int hops = 0; hops < kLongestReferenceChain; ++hops) {
    const auto slot = find_slot(shell, reference.name, SlotKind::variable);
    if (!slot) break;
    const auto alternatives = shell.state.at(*slot);
    const auto refers = [](const Binding& binding) { return binding.attributes.reference; };
    if (std::none_of(alternatives->begin(), alternatives->end(), refers)) break;
    const Binding binding = choose(shell, *slot);
    auto target = refers(binding) ? parse_reference(shell, binding.value.pattern) : std::nullopt;
    if (!target) break;
    reference.name = std::move(target->name);
    if (target->subscript) reference.subscript = std::move(target->subscript);
  }
  return reference;
}

Binding look_up(Interpreter& shell, std::string_view name) {
  const auto slot = find_slot(shell, name, SlotKind::variable);
  Binding binding = slot ? choose(shell, *slot) : Binding{};
  if (binding.kind != Kind::inherited) return binding;
  Binding found = inherited(shell, name, binding.value.may_vanish);
  found.attributes = binding.attributes;
  return found;
}

std::optional<Value> element_of(Interpreter& shell, const Binding& array, const std::optional<Key>& key) {
  if (array.kind == Kind::unset) return std::nullopt;
  if (array.kind == Kind::text) {
    const bool is_first = !key || *key == Key{} || !array.value.is_known();
    return is_first ? std::optional(array.value) : std::nullopt;
  }
  const auto found = key ? array.elements->find(*key) : array.elements->end();
  const bool is_there = found != array.elements->end();
  if (key && !array.open) return is_there ? std::optional(found->second) : std::nullopt;

  charge(shell, array.elements->size());
  std::vector<Value> candidates;
  bool may_be_displaced = !is_there;
  for (const auto& [other, value] : *array.elements) {
    if (!key || other == *key || contains(other.name, kHole)) candidates.push_back(value);
    may_be_displaced = may_be_displaced || (other < *key && !value.is_known());
  }
  const bool has_hole = candidates.size() == 1 && candidates[0].is_hole();
  if (has_hole) candidates.clear();
  if (has_hole || candidates.empty() || (may_be_displaced && array.open)) {
    candidates.push_back(Value::unknown(flow_of(array, shell.flows)));
  }
  return pick_value(shell, std::move(candidates));
}

std::optional<Value> value_of(Interpreter& shell, Reference reference) {
  reference = resolve(shell, std::move(reference));
  const Binding binding = look_up(shell, reference.name);
  if (!reference.subscript || reference.is_whole_array()) {
    return element_of(shell, binding, binding.attributes.associative ? Key{0, "0"} : Key{});
  }
  return element_of(shell, binding, key_of(shell, binding, *reference.subscript));
}

std::optional<Key> key_of(Interpreter& shell, const Binding& array, const Value& subscript) {
  if (array.attributes.associative) {
    return subscript.is_known() ? std::optional(Key{0, subscript.pattern}) : std::nullopt;
  }
  const std::optional<long long> index = evaluate(shell, subscript).value;
  if (!index || (*index < 0 && array.open)) return std::nullopt;
  return Key{*index < 0 ? next_index(array) + *index : *index};
}

long long next_index(const Binding& array) {
  if (array.kind != Kind::array) return array.kind == Kind::text ? 1 : 0;
  constexpr long long kLast = std::numeric_limits<long long>::max() / 2;
  return array.elements->empty() ? 0 : std::min(array.elements->rbegin()->first.index, kLast) + 1;
}

std::vector<Value> values_of(const Binding& binding) {
  if (binding.kind == Kind::text) return {binding.value};
  std::vector<Value> values;
  if (binding.kind != Kind::array) return values;
  for (const auto& [key, value] : *binding.elements) values.push_back(value);
  return values;
}

Binding parameters(Interpreter& shell) {
  Binding binding = choose(shell, kParameters);
  return binding.kind == Kind::array ? binding : Binding::list({});
}

void set_parameters(Interpreter& shell, std::vector<Value> values, bool open) {
  shell.state.set(kParameters, Binding::list(std::move(values), open, 1));
}

void set_parameters(Interpreter& shell, const Script& script) {
  // An unknown last word may be many, as it is from `xargs`.
  const std::vector<Value>& all = script.parameters;
  const auto may_be_absent = [](const Value& word) { return word.may_vanish && word.pattern.size() == 1; };
  const bool open = !all.back().is_known() || std::any_of(all.begin(), all.end(), may_be_absent);
  set_parameters(shell, {all.begin() + 1, all.end()}, open);
  if (all.size() < 2 || !all[0].is_hole()) return;
  // If the first word is none at all, the next is `$0`.
  auto lists = std::make_shared<Alternatives>(*shell.state.at(kParameters));
  lists->push_back(Binding::list({all.begin() + 2, all.end()}, open, 1));
  shell.state.slots.set(kParameters, std::move(lists));
}

std::string separators(Interpreter& shell) {
  const auto value = find_slot(shell, "IFS", SlotKind::variable) ? value_of(shell, {"IFS"}) : std::nullopt;
  return value && value->is_known() ? value->pattern : std::string(kUsualSeparators);
}

}  // namespace seatbelt::bash
