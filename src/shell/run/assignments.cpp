// Setting variables. variables.cpp reads them.
#include <algorithm>
#include <iterator>

#include "shell/run/variables.hpp"
#include "shell/words/arithmetic.hpp"
#include "shell/words/expand.hpp"
#include "shell/words/operators.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

using Kind = Binding::Kind;

/// Copying this many elements counts as a step. Past kElementsKeptInLoops each counts, so that growing
/// a long array one by one, which is quadratic, soon meets the limit.
constexpr std::size_t kElementsPerStep = 32;
/// A loop copies the array that it extends in each round, so later elements become one unknown.
constexpr std::size_t kElementsKeptInLoops = 256;

void blur_tail(Elements& elements, FlowGraph& flows) {
  const auto last_kept = std::next(elements.begin(), kElementsKeptInLoops - 1);
  Alternatives tail;
  for (auto at = last_kept; at != elements.end(); ++at) tail.push_back(Binding::text(at->second));
  last_kept->second = blur(tail, flows).value;
  elements.erase(std::next(last_kept), elements.end());
}

/// The variable that is about to change. Its old value is chosen only if it matters.
Binding target_of(Interpreter& shell, std::string_view name, bool needs_value) {
  const SlotId slot = slot_of(shell, name);
  const auto alternatives = shell.state.at(slot);
  const auto matters = [&](const Binding& one) {
    return one.kind == Kind::array || one.attributes.read_only ||
           one.attributes != alternatives->front().attributes;
  };
  if (needs_value || std::any_of(alternatives->begin(), alternatives->end(), matters)) {
    const bool is_inherited = choose(shell, slot).kind == Kind::inherited;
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
    charge(shell, elements_->size() / kElementsPerStep + std::max(elements_->size(), kElementsKeptInLoops) -
                      kElementsKeptInLoops);
    if (elements_->size() > kElementsKeptInLoops && !shell.process->loops.empty()) {
      blur_tail(*elements_, shell.flows);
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
    const std::optional<Key> key = key_of(shell_, array_, subscript);
    array_.open = array_.open || !key;
    Value& element = (*elements_)[key.value_or(Key{next_index(array_), {kHole}})];
    next_ = key && key->index < next_index(array_) ? key->index + 1 : next_index(array_);
    return element;
  }

  void erase(const Value& subscript) {
    const std::optional<Key> key = key_of(shell_, array_, subscript);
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
    if (appends && !old.pattern.empty()) value.pattern = old.pattern + "+(" + value.pattern + ")";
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
    shell.machine.unseen_code("it renames commands through a variable", current_scope(shell));
  }
  binding.attributes.exported = binding.attributes.exported || is_surely_on(shell, kAllExport);
  shell.state.set(slot_of(shell, name), std::move(binding));
}

}  // namespace

void assign(Interpreter& shell, Reference reference, Value value, bool appends) {
  reference = resolve(shell, std::move(reference));
  // Bash expands this prompt before each command that `set -x` traces.
  if (reference.name == "PS4") expand_again(shell, value);
  Binding binding = target_of(shell, reference.name, appends || reference.subscript);
  if (!reference.subscript && binding.kind != Kind::array) {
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
        const bool may_be_absent = words.open && word.value.may_vanish && word.value.pattern.size() == 1;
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
  const SlotId slot = slot_of(shell, reference.name);
  const std::uint16_t frame = old.attributes.frame;
  if (frame != 0 && frame < shell.frames.size()) {
    // Unsetting a caller's local variable uncovers the one that it hides.
    const auto& hidden = shell.frames[frame - 1].hidden;
    const auto found = hidden.find(slot);
    if (found != hidden.end())
      return shell.state.slots.set(slot, std::make_shared<Alternatives>(found->second));
  }
  shell.state.set(slot,
                  {.kind = Kind::unset, .value = {}, .attributes = {.withdrawn = true, .frame = frame}});
  // Unsetting a variable that was assigned in front of a command may uncover the one outside.
  const auto outer = find_slot(shell, outer_name(reference.name), SlotKind::variable);
  if (const auto uncovered = outer ? shell.state.slots.at(*outer) : nullptr) {
    auto possible = std::make_shared<Alternatives>(*uncovered);
    add_alternative(*possible, shell.state.at(slot)->front(), shell.flows);
    shell.state.slots.set(slot, std::move(possible));
  }
}

void mark_present(Interpreter& shell, std::string_view name) {
  if (!is_identifier(name)) return;
  change_each(shell, slot_of(shell, name), [](Binding& binding) { binding.value.may_vanish = false; });
}

}  // namespace seatbelt::bash
