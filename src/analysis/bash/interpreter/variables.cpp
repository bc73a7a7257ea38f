#include "analysis/bash/interpreter/variables.hpp"

#include <algorithm>
#include <iterator>
#include <limits>

#include "analysis/bash/interpreter/expand.hpp"
#include "base/strings.hpp"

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
    return Binding::text(script == shell.program.file ? shell.program.name : Value{std::string(script)});
  }
  if (has_word(kShellVariables, name)) return Binding::list({Value::unknown()}, true);
  std::optional<Value> value = shell.call_state.variable(name, current_scope(shell, false));
  if (!value) return {.kind = Kind::unset, .value = {}};
  value->may_vanish = value->may_vanish && may_vanish;
  return Binding::text(std::move(*value));
}

/// Copying this many elements counts as a step. Past kElementsKeptInLoops each counts, so that growing
/// a long array one by one, which is quadratic, soon meets the limit.
constexpr std::size_t kElementsPerStep = 32;
/// A loop copies the array that it extends in each round, so later elements become one unknown.
constexpr std::size_t kElementsKeptInLoops = 256;

void widen_tail(Binding& array, Elements& elements, FlowGraph& flows) {
  const auto last_kept = std::next(elements.begin(), kElementsKeptInLoops - 1);
  Alternatives tail;
  for (auto at = last_kept; at != elements.end(); ++at) tail.push_back(Binding::text(at->second));
  tail[0].forgotten = array.forgotten;
  const Binding widened = widen_remembering(tail, flows);
  last_kept->second = widened.value;
  array.forgotten = widened.forgotten;
  elements.erase(std::next(last_kept), elements.end());
}

/// Brings back what widening has lost: an array gets it as further elements, and a text as possibilities.
Binding recalled(Interpreter& shell, SlotId slot, Binding binding) {
  const auto forgotten = binding.forgotten;
  const std::vector<Value>& lost = forgotten->recall();
  if (binding.kind == Kind::array) {
    shell.budget.charge(lost.size() / kElementsPerStep);
    std::vector<Value> values = values_of(binding);
    values.insert(values.end(), lost.begin(), lost.end());
    binding.elements = Binding::list(std::move(values)).elements;
  } else if (const std::size_t taken = pick(shell, lost.size() + 1).value_or(0); taken > 0) {
    binding.value = lost[taken - 1];
    binding.forgotten = nullptr;
    shell.state.set(slot, binding);
  }
  return binding;
}

Value any_element(Interpreter& shell, const Binding& array) {
  const Elements& all = *array.elements;
  const std::size_t count = all.size() == 1 && all.begin()->second.is_hole() ? 0 : all.size();
  const std::size_t taken = pick(shell, count + (array.open || count == 0 ? 1 : 0)).value_or(count);
  if (taken < count) return std::next(all.begin(), static_cast<std::ptrdiff_t>(taken))->second;
  return widen({&array, 1}, shell.flows).elements->begin()->second;
}

/// The variable that is about to change. Its old value is chosen only if it matters.
Binding target_of(Interpreter& shell, std::string_view name, bool needs_value) {
  const SlotId slot = shell.names.slot_of(name);
  const auto alternatives = shell.state.at(slot);
  const auto matters = [&](const Binding& one) {
    return one.kind == Kind::array || one.attributes.read_only ||
           one.attributes != alternatives->front().attributes;
  };
  if (needs_value || std::any_of(alternatives->begin(), alternatives->end(), matters)) {
    const bool is_inherited = choose(shell, slot).kind == Kind::inherited;
    const Override assigned(shell.context.assigned, name);
    Binding binding = look_up(shell, name);
    binding.attributes.exported =
        binding.attributes.exported || (is_inherited && is_in_environment(shell, name));
    return binding;
  }
  Binding binding{.kind = Kind::unset, .value = {}, .attributes = alternatives->front().attributes};
  for (const Binding& one : *alternatives) {
    const bool was_inherited =
        one.kind == Kind::inherited && !one.attributes.withdrawn && is_in_environment(shell, name);
    binding.attributes.exported = binding.attributes.exported || was_inherited;
  }
  return binding;
}

/// An array that is being filled.
class ArrayBuilder {
 public:
  ArrayBuilder(Interpreter& shell, Binding array) : shell_(shell), array_(std::move(array)) {
    if (array_.kind == Kind::array) *elements_ = *array_.elements;
    // An inherited variable that is probably unset is no first element.
    if (array_.kind == Kind::text && !array_.value.may_vanish) (*elements_)[{}] = array_.value;
    shell.budget.charge(elements_->size() / kElementsPerStep +
                        std::max(elements_->size(), kElementsKeptInLoops) - kElementsKeptInLoops);
    if (elements_->size() > kElementsKeptInLoops && !shell.process->loops.empty()) {
      widen_tail(array_, *elements_, shell.flows);
      open();
    }
    array_.kind = Kind::array;
    array_.value = {};
    array_.elements = elements_;
    next_ = next_index(array_);
  }

  const Binding& array() const { return array_; }
  void add(Value value) { (*elements_)[{next_++}] = std::move(value); }
  void open() { array_.open = true; }

  Value& at(const Value& subscript) {
    const std::optional<Subscript> key = key_of(shell_, array_, subscript);
    array_.open = array_.open || !key;
    Value& element = (*elements_)[key.value_or(Subscript{next_index(array_), {kHole}})];
    next_ = key && key->index < next_index(array_) ? key->index + 1 : next_index(array_);
    return element;
  }

  void erase(const Value& subscript) {
    const std::optional<Subscript> key = key_of(shell_, array_, subscript);
    if (key) elements_->erase(*key);
    array_.open = array_.open || !key;
  }

 private:
  Interpreter& shell_;
  Binding array_;
  std::shared_ptr<Elements> elements_ = std::make_shared<Elements>();
  long long next_ = 0;
};

/// Sets or extends a value as the variable's attributes demand.
void update(Interpreter& shell, Value& old, Value value, bool appends, const Attributes& attributes) {
  if (attributes.integer) {
    if (appends && !old.text.empty()) value.text = old.text + "+(" + value.text + ")";
    old = evaluate(shell, value).text();
    return;
  }
  if (attributes.lower_case || attributes.upper_case)
    value = change_case(value, attributes.lower_case ? ",," : "^^");
  if (appends) {
    old.may_vanish = old.may_vanish && !old.is_known();
    shell.flows.append(old, value);
  } else {
    old = std::move(value);
  }
}

void store(Interpreter& shell, std::string_view name, Binding binding) {
  if (binding.attributes.read_only) return;
  if (name == "BASH_ALIASES" || name == "BASH_CMDS") {
    shell.call_state.unseen_code("it renames commands through a variable", current_scope(shell));
  }
  binding.attributes.exported = binding.attributes.exported || is_surely_on(shell, kAllExport);
  shell.state.set(shell.names.slot_of(name), std::move(binding));
}

/// Each exported variable with several values multiplies every command; further ones share one choice.
constexpr std::size_t kMostVarying = 3;

bool changes_environment(const Binding& binding) {
  return binding.attributes.withdrawn ||
         (binding.attributes.exported && binding.kind != Binding::Kind::inherited);
}

Environment bind(Interpreter& shell, Environment environment, SlotId slot, const Binding& binding) {
  const std::string_view name = shell.names.name_of(slot);
  const bool is_set = binding.attributes.exported && binding.kind == Binding::Kind::text;
  // A function's text is its source.
  return shell.call_state.analysis().bind(
      environment, shell.names.is_variable(slot) ? std::string(name) : exported_name(name),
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
    const bool varies = is_exported && all->size() > 1 && !shell.origin.in_disk_script;
    if (varies) cache.varying.push_back(slot);
    if (varies || !is_exported) {
      is_complete = is_complete && !cache.bound.contains(slot);
      return;
    }
    cache.bound.insert(slot);
    cache.environment =
        bind(shell, cache.environment, slot, all->size() == 1 ? all->front() : widen(*all, shell.flows));
  });
  cache.seen = shell.state.slots;
  return is_complete;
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
    const auto slot = shell.names.find(reference.name, SlotKind::variable);
    if (!slot) break;
    const auto alternatives = shell.state.at(*slot);
    const auto refers = [](const Binding& binding) { return binding.attributes.reference; };
    if (std::none_of(alternatives->begin(), alternatives->end(), refers)) break;
    const Binding binding = choose(shell, *slot);
    auto target = refers(binding) ? parse_reference(shell, binding.value.text) : std::nullopt;
    if (!target) break;
    reference.name = std::move(target->name);
    if (target->subscript) reference.subscript = std::move(target->subscript);
  }
  return reference;
}

Binding look_up(Interpreter& shell, std::string_view name) {
  const auto slot = shell.names.find(name, SlotKind::variable);
  Binding binding = slot ? choose(shell, *slot) : Binding{};
  // A long loop would judge the same values again in each round.
  if (binding.forgotten && name != shell.context.assigned && !shell.context.is_revisited)
    return recalled(shell, *slot, std::move(binding));
  if (binding.kind != Kind::inherited) return binding;
  Binding found = inherited(shell, name, binding.value.may_vanish);
  found.attributes = binding.attributes;
  return found;
}

std::optional<Value> element_of(Interpreter& shell, const Binding& array,
                                const std::optional<Subscript>& key) {
  if (array.kind == Kind::unset) return std::nullopt;
  if (array.kind == Kind::text) {
    const bool is_first = !key || *key == Subscript{} || !array.value.is_known();
    return is_first ? std::optional(array.value) : std::nullopt;
  }
  const auto found = key ? array.elements->find(*key) : array.elements->end();
  const bool is_there = found != array.elements->end();
  if (key && !array.open) return is_there ? std::optional(found->second) : std::nullopt;

  shell.budget.charge(1 + array.elements->size() / (key ? 1 : kElementsPerStep * kElementsPerStep));
  if (!key || array.forgotten) return any_element(shell, array);
  std::vector<Value> candidates;
  bool may_be_displaced = !is_there;
  for (const auto& [other, value] : *array.elements) {
    if (other == *key || contains(other.name, kHole)) candidates.push_back(value);
    may_be_displaced = may_be_displaced || (other < *key && !value.is_known());
  }
  if (candidates.size() == 1 && candidates[0].is_hole()) candidates.clear();
  if (candidates.empty() || may_be_displaced)
    candidates.push_back(Value::unknown(flow_of(array, shell.flows)));
  return pick_value(shell, std::move(candidates));
}

std::optional<Value> value_of(Interpreter& shell, Reference reference) {
  reference = resolve(shell, std::move(reference));
  const Binding binding = look_up(shell, reference.name);
  if (!reference.subscript || reference.is_whole_array()) {
    return element_of(shell, binding, binding.attributes.associative ? Subscript{0, "0"} : Subscript{});
  }
  return element_of(shell, binding, key_of(shell, binding, *reference.subscript));
}

std::optional<Subscript> key_of(Interpreter& shell, const Binding& array, const Value& subscript) {
  if (array.attributes.associative) {
    return subscript.is_known() ? std::optional(Subscript{0, subscript.text}) : std::nullopt;
  }
  const std::optional<long long> index = evaluate(shell, subscript).value;
  if (!index || (*index < 0 && array.open)) return std::nullopt;
  if (*index < 0) return Subscript{next_index(array) + *index};
  // zsh counts from 1. An array that has no element 0 was filled by the same subscripts that read it.
  const bool starts_at_zero =
      array.kind == Kind::array && array.elements->contains({}) && !array.elements->at({}).is_hole();
  return Subscript{*index - (starts_at_zero && is_zsh(shell) ? 1 : 0)};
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

void set_parameters(Interpreter& shell, const GivenCode& script) {
  // An unknown last word may be many, as it is from `xargs`.
  const std::vector<Value>& all = script.parameters;
  const auto may_be_absent = [](const Value& word) { return word.may_vanish && word.text.size() == 1; };
  const bool open = !all.back().is_known() || std::any_of(all.begin(), all.end(), may_be_absent);
  set_parameters(shell, {all.begin() + 1, all.end()}, open);
  if (all.size() < 2 || !all[0].is_hole()) return;
  // If the first word is none at all, the next is `$0`.
  auto lists = std::make_shared<Alternatives>(*shell.state.at(kParameters));
  lists->push_back(Binding::list({all.begin() + 2, all.end()}, open, 1));
  shell.state.slots.set(kParameters, std::move(lists));
}

std::string separators(Interpreter& shell) {
  const auto value = shell.names.find("IFS", SlotKind::variable) ? value_of(shell, {"IFS"}) : std::nullopt;
  return value && value->is_known() ? value->text : std::string(kUsualSeparators);
}

void assign(Interpreter& shell, Reference reference, Value value, bool appends) {
  reference = resolve(shell, std::move(reference));
  // Bash expands this prompt before each command that `set -x` traces.
  if (reference.name == "PS4") expand_again(shell, value);
  Binding binding = target_of(shell, reference.name, appends || reference.subscript);
  if (!reference.subscript && binding.kind != Kind::array) {
    // A value with a hole may have been made from the old one, as in `list="$list $f"`.
    const auto old = shell.state.at(shell.names.slot_of(reference.name));
    if (!appends) binding.forgotten = value.is_known() || old->size() > 1 ? nullptr : old->front().forgotten;
    update(shell, binding.value, std::move(value), appends, binding.attributes);
    binding.kind = Kind::text;
    return store(shell, reference.name, std::move(binding));
  }
  ArrayBuilder builder(shell, binding);
  update(shell, builder.at(reference.subscript.value_or(Value{"0"})), std::move(value), appends,
         binding.attributes);
  store(shell, reference.name, builder.array());
}

void assign(Interpreter& shell, const Assignment& assignment) {
  const auto& parts = assignment.value.parts;
  if (parts.size() == 1 && parts[0].kind == Part::Kind::array) {
    return assign_elements(shell, assignment.name, parts[0].inside->elements, assignment.appends);
  }
  const Override assigned(shell.context.assigned, assignment.name);
  Value value = expand_assigned(shell, assignment.value);
  Reference reference{std::string(assignment.name)};
  if (assignment.subscript) reference.subscript = expand_text(shell, *assignment.subscript);
  assign(shell, std::move(reference), std::move(value), assignment.appends);
}

void assign_array(Interpreter& shell, std::string_view name, Binding array) {
  const std::string target = resolve(shell, {std::string(name)}).name;
  array.attributes = target_of(shell, target, false).attributes;
  store(shell, target, std::move(array));
}

void assign_elements(Interpreter& shell, std::string_view name, std::span<const Assignment> elements,
                     bool appends) {
  const std::string target = resolve(shell, {std::string(name)}).name;
  Binding old = target_of(shell, target, appends);
  if (!appends) old = {.kind = Kind::unset, .attributes = old.attributes};
  ArrayBuilder builder(shell, old);
  std::optional<Value> waiting_key;
  for (const Assignment& element : elements) {
    if (element.subscript) {
      Value value = expand_assigned(shell, element.value);
      update(shell, builder.at(expand_text(shell, *element.subscript)), std::move(value), element.appends,
             old.attributes);
    } else if (!old.attributes.associative) {
      Words words = expand_words(shell, {&element.value, 1});
      if (words.open) builder.open();
      for (Argument& word : words.arguments) {
        const bool may_be_absent = words.open && word.value.may_vanish && word.value.text.size() == 1;
        if (!may_be_absent || pick(shell, 2) != 1) builder.add(std::move(word.value));
      }
    } else if (waiting_key) {
      builder.at(*std::exchange(waiting_key, {})) = expand_text(shell, element.value);
    } else {
      waiting_key = expand_text(shell, element.value);
    }
  }
  store(shell, target, builder.array());
}

void unset(Interpreter& shell, Reference reference) {
  const bool is_element = reference.subscript && !reference.is_whole_array();
  const Binding old = target_of(shell, reference.name, is_element);
  if (old.attributes.read_only) return;
  if (is_element) {
    ArrayBuilder builder(shell, old);
    builder.erase(*reference.subscript);
    return store(shell, reference.name, builder.array());
  }
  const SlotId slot = shell.names.slot_of(reference.name);
  const std::uint16_t frame = old.attributes.frame;
  if (frame != 0 && frame < shell.calls.frames.size()) {
    // Unsetting a caller's local variable uncovers the one that it hides.
    const auto& hidden = shell.calls.frames[frame - 1].hidden;
    const auto found = hidden.find(slot);
    if (found != hidden.end())
      return shell.state.slots.set(slot, std::make_shared<Alternatives>(found->second));
  }
  shell.state.set(slot,
                  {.kind = Kind::unset, .value = {}, .attributes = {.withdrawn = true, .frame = frame}});
  // Unsetting a variable that was assigned in front of a command may uncover the one outside.
  const auto outer = shell.names.find(outer_name(reference.name), SlotKind::variable);
  if (const auto uncovered = outer ? shell.state.slots.at(*outer) : nullptr) {
    auto possible = std::make_shared<Alternatives>(*uncovered);
    add_alternative(*possible, shell.state.at(slot)->front(), shell.flows);
    shell.state.slots.set(slot, std::move(possible));
  }
}

void widen_older_values(Interpreter& shell, const State& head) {
  constexpr std::size_t kMostValues = 4, kLongestText = 2048;
  const Slots slots = shell.state.slots;
  slots.for_each_difference(head.slots, [&](SlotId slot) {
    if (!shell.names.is_variable(slot)) return;
    const auto before = head.at(slot), all = shell.state.at(slot);
    const auto is_long = [](const Binding& one) { return one.value.text.size() > kLongestText; };
    const bool has_grown = std::ranges::any_of(*before, is_long) && std::ranges::any_of(*all, is_long);
    if (all->size() <= kMostValues && !has_grown) return;
    Alternatives older, newer;
    for (const Binding& one : *all) {
      const bool is_older = std::ranges::any_of(*before, [&](const Binding& old) { return same(old, one); });
      (is_older || is_long(one) || newer.size() == kMostValues ? older : newer).push_back(one);
    }
    if (older.empty()) return;
    Binding widened = widen_remembering(older, shell.flows);
    if (is_long(widened)) widened.value = widened.value.widened();
    add_alternative(newer, widened, shell.flows);
    shell.state.slots.set(slot, std::make_shared<Alternatives>(std::move(newer)));
  });
}

void mark_present(Interpreter& shell, std::string_view name) {
  if (!is_identifier(name)) return;
  change_each(shell, shell.names.slot_of(name), [](Binding& binding) { binding.value.may_vanish = false; });
}

bool is_changed_by_call(const Interpreter& shell, std::string_view name) {
  return shell.names.find(name, SlotKind::variable) ||
         shell.call_state.analysis().variable(shell.scope.environment, name) != nullptr;
}

bool is_in_environment(const Interpreter& shell, std::string_view name) {
  const auto* bound = shell.call_state.analysis().variable(shell.scope.environment, name);
  return bound != nullptr ? bound->has_value() : shell.call_state.host().variable(name).has_value();
}

std::string exported_name(std::string_view function) { return "BASH_FUNC_" + std::string(function) + "%%"; }

Environment exported_environment(Interpreter& shell) {
  ExportCache& cache = shell.exports;
  if (!catch_up(shell)) {
    shell.budget.charge(cache.bound.size() / 4 + shell.names.size() / 64);
    cache = {.environment = shell.scope.environment, .varying = std::move(cache.varying)};
    catch_up(shell);
  }
  Environment environment = cache.environment;
  const std::size_t apart = is_past_exact_budget(shell) ? 0 : kMostVarying;
  std::size_t widest = 1;
  for (std::size_t at = apart; at < cache.varying.size(); ++at)
    widest = std::max(widest, shell.state.at(cache.varying[at])->size());
  const std::optional<std::size_t> shared = shell.context.is_revisited ? std::nullopt : pick(shell, widest);
  shell.budget.charge(cache.varying.size() / 4);
  for (std::size_t at = 0; at < cache.varying.size(); ++at) {
    const SlotId slot = cache.varying[at];
    const auto all = shell.state.at(slot);
    const Binding binding = at < apart || all->size() == 1 ? choose(shell, slot)
                            : shared                       ? (*all)[*shared % all->size()]
                                                           : widen(*all, shell.flows);
    if (changes_environment(binding)) environment = bind(shell, environment, slot, binding);
  }
  return environment;
}

}  // namespace seatbelt::bash
