#include "commands/items.hpp"

#include <utility>

#include "effect/limits.hpp"
#include "text/strings.hpp"

namespace seatbelt {

Items::Items(const Step& step) : step_(step), items_(step.listed) {
  for (Argument& item : items_) item.sweeps_folder = false;
  for (const Binding& binding : step.bindings) {
    if (binding.role == Role::placeholder) {
      placeholder_ = binding.value().pattern;
      adds_ = binding.is(Refinement::by_default);
    }
    if (binding.role == Role::item) items_.push_back(binding.words[0]);
  }
  if (!step.input_is(Role::item) || step.has(Role::item)) return;
  // A file that such a program reads stands in for its standard input.
  if (const auto& text = step.files ? step.files : step.invocation.input) {
    add_lines(step.machine.reveal(*text), step.scope.span);
  }
}

void Items::add_lines(const Value& text, Span span) {
  const auto add = [&](const std::string& word) {
    if (!word.empty()) items_.push_back({text.with(word), span});
    if (items_.size() > kMaxExpansion) {
      throw LimitExceeded("A command is given more than " + std::to_string(kMaxExpansion) + " items.");
    }
  };
  // As xargs reads them: with a placeholder, blanks do not end an item.
  const std::string_view separators = placeholder_.empty() || step_.has(Role::shell) ? kBlanks : "\n";
  std::string word;
  char quote = 0;
  for (std::size_t at = 0; at < text.pattern.size(); ++at) {
    const char c = text.pattern[at];
    if (c == '\n' || (quote == 0 && contains(separators, c))) {
      add(std::exchange(word, {}));
      quote = 0;
    } else if (quote != 0 ? c == quote : c == '"' || c == '\'') {
      quote = quote == 0 ? c : '\0';
    } else {
      word += quote == 0 && c == '\\' && at + 1 < text.pattern.size() ? text.pattern[++at] : c;
    }
  }
  add(word);
}

Value Items::replaced(const Value& text, const Value& item) const {
  if (!contains(text.pattern, placeholder_)) return text;
  return {replace_all(text.pattern, placeholder_, item.pattern),
          step_.machine.flows().merge(text.flow, item.flow), text.may_vanish || item.may_vanish};
}

std::vector<std::vector<Argument>> Items::commands(std::vector<Argument> words) const {
  const auto has_place = [&](const Argument& word) { return contains(word.value.pattern, placeholder_); };
  if (placeholder_.empty() || items_.empty() || std::ranges::none_of(words, has_place)) {
    if (adds_) words.insert(words.end(), items_.begin(), items_.end());
    return {std::move(words)};
  }
  std::vector<std::vector<Argument>> commands(items_.size(), words);
  for (std::size_t at = 0; at < items_.size(); ++at) {
    for (Argument& word : commands[at]) word.value = replaced(word.value, items_[at].value);
  }
  return commands;
}

std::vector<Value> Items::code(Value text, bool is_shell) const {
  if (!is_shell || items_.empty()) return {std::move(text)};
  std::vector<Value> pieces;
  for (const Argument& item : items_) {
    const Value quoted = item.value.with(shell_quote(item.value.pattern));
    const bool has_place = !placeholder_.empty() && contains(text.pattern, placeholder_);
    pieces.push_back(has_place ? replaced(text, quoted) : text);
    if (!has_place) step_.machine.flows().append(pieces.back(), quoted.with(" " + quoted.pattern));
  }
  return pieces;
}

}  // namespace seatbelt
