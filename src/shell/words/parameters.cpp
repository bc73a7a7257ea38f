#include "shell/words/parameters.hpp"

#include <algorithm>

#include "shell/run/variables.hpp"
#include "shell/syntax/escapes.hpp"
#include "shell/words/arithmetic.hpp"
#include "shell/words/operators.hpp"
#include "shell/words/patterns.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

/// What a parameter's name and subscript stand for.
struct Subject {
  Reference reference;
  /// None if it is unset.
  std::vector<Value> values;
  /// `@` or `*`, if it is all of an array or of the positional parameters, which is then `array`.
  char spread = 0;
  Binding array;
};

Subject one(std::optional<Value> value) {
  Subject subject;
  if (value) subject.values.push_back(std::move(*value));
  return subject;
}

Subject all_of(Interpreter& shell, Binding array, char spread) {
  Subject subject{.values = values_of(array), .spread = spread};
  subject.array = std::move(array);
  charge(shell, subject.values.size() / 8);
  return subject;
}

Subject subject_of(Interpreter& shell, Reference reference) {
  const std::string& name = reference.name;
  if (name == "@" || name == "*") return all_of(shell, parameters(shell), name[0]);
  if (name == "#") {
    const Binding all = parameters(shell);
    return one(all.open ? Value::unknown() : Value{std::to_string(all.elements->size())});
  }
  if (name == "?") return one(shell.state.status == Truth::yes ? Value{"0"} : Value::unknown());
  if (const auto number = parse_integer(name)) {
    return one(*number == 0 ? shell.name : element_of(shell, parameters(shell), Key{*number}));
  }
  if (!is_identifier(name)) return one(Value::unknown());
  reference = resolve(shell, std::move(reference));
  Subject subject = reference.is_whole_array()
                        ? all_of(shell, look_up(shell, reference.name), reference.subscript->pattern[0])
                        : one(value_of(shell, reference));
  subject.reference = std::move(reference);
  return subject;
}

Subject keys_of(Subject subject) {
  // An unknown text may be unset, and then has no key.
  subject.values.assign(subject.values.size(),
                        subject.array.value.is_known() ? Value{"0"} : Value::unknown());
  if (subject.array.kind != Binding::Kind::array) return subject;
  auto value = subject.values.begin();
  for (const auto& [key, element] : *subject.array.elements) {
    const bool is_named = subject.array.attributes.associative;
    *value++ = is_named             ? Value{key.name}
               : subject.array.open ? Value::unknown()
                                    : Value{std::to_string(key.index)};
  }
  return subject;
}

/// `${!name}`
Subject indirect(Interpreter& shell, const Subject& subject) {
  if (subject.spread != 0 && !subject.reference.name.empty()) return keys_of(subject);
  if (subject.values.empty()) return {};
  const Value& name = subject.values[0];
  if (!name.is_known()) {
    // With no part of the name known, a loop may go through the whole environment.
    const Value read = name.is_hole() && !shell.origin.definite_only ? name.with("*") : name;
    return one(Value::unknown(shell.machine.record(EffectKind::getenv, read, current_scope(shell, false))));
  }
  return subject_of(shell, parse_reference(shell, name.pattern).value_or(Reference{name.pattern}));
}

bool is_only_hole(const Subject& subject) {
  return subject.values.size() == 1 && subject.values[0].is_hole();
}

/// Whether it stands for a variable that the hook's environment lacks.
bool may_be_unset(const Subject& subject) {
  return subject.values.size() == 1 && subject.values[0].may_vanish &&
         (is_only_hole(subject) || subject.values[0].pattern == kTemporaryFolder);
}

/// Whether the word of `${name:-word}` takes the parameter's place.
bool is_missing(Interpreter& shell, Subject& subject, std::string_view operation) {
  const bool counts_empty = operation.starts_with(':');
  if (subject.values.empty()) return true;
  // The hook has the agent's environment, so a variable that it lacks is unset.
  const bool is_absent = may_be_unset(subject);
  if (is_absent && !operation.ends_with('+')) return true;
  if (!is_absent && !is_only_hole(subject)) {
    return counts_empty && subject.values.size() == 1 && subject.values[0].pattern.empty();
  }
  const std::optional<std::size_t> taken = pick(shell, 2);
  if (taken) subject.values[0].may_vanish = false;
  return taken.value_or(operation.ends_with('+') ? 1 : 0) == 1;
}

/// The shell ends here, since a variable that it requires is missing.
void abandon(Interpreter& shell, Subject& subject) {
  leave_process(shell, finish(shell, Truth::no));
  shell.state = supposed(shell, shell.state);
  subject.values = {Value::unknown()};
}

void require(Interpreter& shell, Subject& subject) {
  for (Value& value : subject.values) {
    if (std::exchange(value.may_vanish, false) && !subject.reference.subscript)
      mark_present(shell, subject.reference.name);
  }
}

/// `-`, `=`, `?` and `+`. Says whether it added the word in place of the parameter.
bool apply_fallback(Interpreter& shell, const Inside& inside, Subject& subject, Pieces& pieces) {
  const Word& word = inside.operands[0];
  const char operation = inside.operation.back();
  if (operation == '?' && is_only_hole(subject)) {
    require(shell, subject);
    expand_text(shell, word);
    return false;
  }
  const bool missing = is_missing(shell, subject, inside.operation);
  if (missing == (operation == '+')) {
    if (missing) subject.values.clear();
    // The word is not used, but that may rest on a wrong idea of the environment.
    const auto has_commands = [](const Part& part) { return part.inside != nullptr; };
    if (shell.origin.is_call_text && std::any_of(word.parts.begin(), word.parts.end(), has_commands)) {
      const Override state(shell.state, supposed(shell, shell.state));
      expand_text(shell, word);
    }
    return false;
  }
  if (operation == '-' || operation == '+') {
    const std::size_t first = pieces.list.size();
    add_operand(shell, word, pieces);
    // If the user's profile sets it after all, its data is what gets here.
    if (operation == '-' && may_be_unset(subject) && first < pieces.list.size()) {
      pieces.list[first].value.flow =
          shell.flows.merge(pieces.list[first].value.flow, subject.values[0].flow);
    }
    return true;
  }
  subject.values = {expand_text(shell, word)};
  if (operation == '?') abandon(shell, subject);
  if (operation == '=' && !subject.reference.name.empty())
    assign(shell, subject.reference, subject.values[0]);
  return false;
}

void apply_slice(Interpreter& shell, const Inside& inside, Subject& subject) {
  const auto number = [&](std::size_t at) {
    return evaluate(shell, expand_text(shell, inside.operands[at])).value;
  };
  const std::optional<long long> offset = number(0);
  const std::optional<long long> length = inside.operands.size() > 1 ? number(1) : std::nullopt;
  const bool is_known = offset && (length || inside.operands.size() == 1);
  if (subject.spread == 0 || subject.array.kind != Binding::Kind::array) {
    for (Value& value : subject.values)
      value = is_known ? substring(value, *offset, length) : value.blurred();
    return;
  }
  const bool has_name = subject.reference.name.empty() && offset == 0;
  subject.values.assign(has_name ? 1 : 0, shell.name);
  const long long first = offset.value_or(0) + (offset < 0 && offset ? next_index(subject.array) : 0);
  for (const auto& [key, value] : *subject.array.elements) {
    const bool is_wanted =
        first >= 0 && key.index >= first && (!length || std::ssize(subject.values) < *length);
    if (is_wanted || !is_known) subject.values.push_back(value);
  }
  if (is_known && !subject.array.open) return;
  subject.array.open = true;
  const Value unknown = Value::unknown(flow_of(subject.array, shell.flows));
  if (pick(shell, 2).value_or(1) == 1) subject.values = {unknown};
}

/// `${name@letter}`
Value transformed(Interpreter& shell, const Value& value, std::string_view letter) {
  if (letter == "Q") return value.with("'" + replace_all(value.pattern, "'", "'\\''") + "'");
  if (letter == "E") return value.with(unescape(value.pattern, Escapes::quotes).text);
  if (letter == "P") return expand_again(shell, value.with(unescape(value.pattern, Escapes::format).text));
  if (letter == "U" || letter == "u" || letter == "L")
    return change_case(value, letter == "U" ? "^^" : letter == "u" ? "^" : ",,");
  return Value::unknown(value.flow);
}

void apply_to_each(Interpreter& shell, const Inside& inside, Subject& subject) {
  const std::string_view operation = inside.operation;
  const Value pattern = expand_pattern(shell, inside.operands[0]);
  const Value replacement = inside.operands.size() > 1 ? expand_pattern(shell, inside.operands[1]) : Value{};
  for (Value& value : subject.values) {
    charge(shell, value.pattern.size() / 64);
    if (inside.prefix == '(') {
      if (contains(operation, 'e')) expand_again(shell, value);
      value = operation.empty() && pattern.pattern.empty() ? value : value.blurred();
    } else if (operation.starts_with('#') || operation.starts_with('%')) {
      value = strip(value, operation, pattern.pattern);
    } else if (operation.starts_with('/')) {
      value = replace(value, operation, pattern.pattern, replacement.pattern);
    } else if (operation.find_first_of("^,~") == 0) {
      value = change_case(value, operation, pattern.pattern);
    } else {
      value = transformed(shell, value, pattern.pattern);
    }
    value.flow = shell.flows.merge(value.flow, replacement.flow);
  }
  // zsh's nested `${${name}#x}` has its subject in the operand.
  if (operation.empty() && !subject.values.empty())
    subject.values[0].flow = shell.flows.merge(subject.values[0].flow, pattern.flow);
}

/// A length tells nothing of the data, so it carries none.
Value length_of(const Subject& subject) {
  if (subject.spread != 0)
    return subject.array.open ? Value::unknown() : Value{std::to_string(subject.values.size())};
  if (subject.values.empty()) return {"0"};
  const std::string& text = subject.values[0].pattern;
  return contains(text, kHole) || !is_ascii(text) ? Value::unknown() : Value{std::to_string(text.size())};
}

void add_values(Interpreter& shell, Subject& subject, bool quoted, Pieces& pieces) {
  if (subject.values.empty() && subject.spread != '@') return pieces.add({}, quoted);
  pieces.open = pieces.open || subject.array.open;
  Value joint{subject.values.size() > 1 ? separators(shell).substr(0, 1) : " "};
  // Whether `@` is joined by a space or by IFS depends on the operator and on bash's version.
  if (subject.spread != '*' && joint.pattern != " " && pick(shell, 2).value_or(0) == 0) joint = {" "};
  auto between = subject.spread == '*' && quoted ? Piece::Kind::quoted : Piece::Kind::boundary;
  // Unquoted, the joined text is split again, which can leave empty fields.
  if (!quoted && !trim(joint.pattern).empty() && pick(shell, 2) == 1) between = Piece::Kind::substituted;
  for (Value& value : subject.values) {
    if (&value != subject.values.data()) pieces.list.push_back({between, joint});
    pieces.add(std::move(value), quoted);
  }
}

/// Without a fallback, `set -u` requires the variable, and a test may find out whether it is empty.
void check_presence(Interpreter& shell, Subject& subject) {
  if (subject.spread != 0) return;
  if (is_surely_on(shell, kNoUnset))
    return subject.values.empty() ? abandon(shell, subject) : require(shell, subject);
  if (!shell.in_test || !may_be_unset(subject)) return;
  const std::optional<std::size_t> taken = pick(shell, 2);
  if (taken == 0) subject.values.clear();
  if (taken == 1) require(shell, subject);
}

}  // namespace

void add_parameter(Interpreter& shell, const Part& part, Pieces& pieces) {
  const Inside bare;
  const Inside& inside = part.inside ? *part.inside : bare;
  const std::string_view operation = inside.operation;
  if (inside.prefix == '!' && (operation == "*" || (operation == "@" && inside.operands[0].parts.empty()))) {
    return pieces.add({std::string(part.text) + kHole}, false);
  }
  Reference reference{std::string(part.text)};
  if (inside.subscript) reference.subscript = expand_text(shell, *inside.subscript);
  Subject subject = subject_of(shell, std::move(reference));
  if (inside.prefix == '!') subject = indirect(shell, subject);
  if (inside.prefix == '#') return pieces.add(length_of(subject), true);

  if (inside.prefix != '(' && !operation.empty() && contains("-=?+", operation.back())) {
    const std::size_t before = pieces.list.size();
    if (apply_fallback(shell, inside, subject, pieces)) {
      if (pieces.list.size() == before && inside.operands[0].parts.empty()) pieces.add({}, part.quoted);
      return;
    }
  } else {
    check_presence(shell, subject);
    if (inside.prefix != '(' && operation == ":") {
      apply_slice(shell, inside, subject);
    } else if (!inside.operands.empty()) {
      apply_to_each(shell, inside, subject);
    }
  }
  add_values(shell, subject, part.quoted, pieces);
}

}  // namespace seatbelt::bash
