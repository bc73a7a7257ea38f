#include "analysis/programs/items.hpp"

#include <string>
#include <utility>

#include "base/cursor.hpp"
#include "base/path.hpp"
#include "effect/limits.hpp"

namespace seatbelt {
namespace {

using Items = std::vector<Argument>;

void check_count(std::size_t items) {
  if (items > kMaxExpansion)
    throw LimitExceeded("A command is given more than " + std::to_string(kMaxExpansion) + " items.");
}

/// The value of the last option that turns the trait on; empty if that has none.
std::optional<std::string> value_with(const Step& step, Trait trait) {
  std::optional<std::string> value;
  for (const GivenOption& given : step.arguments.options) {
    if (given.declaration != nullptr && given.declaration->traits.on.has(trait))
      value = given.values.empty() ? "" : given.values[0].value.text;
  }
  return value;
}

struct Placeholder {
  std::string text;
  /// Items are added to a command that lacks it.
  bool is_optional = true;

  explicit Placeholder(const Step& step) {
    for (const BoundWords& binding : step.bindings) {
      if (binding.role != Role::placeholder) continue;
      text = binding.value().text;
      is_optional = binding.is(Refinement::by_default);
    }
  }
};

/// As xargs reads a line: quotes and backslashes protect the separators.
std::vector<std::string> unquoted_words(std::string_view line, std::string_view separators) {
  std::vector<std::string> words(1);
  for (Cursor cursor{trim(line)}; !cursor.done();) {
    const std::string_view next = cursor.take(1);
    if (contains(separators, next)) {
      words.emplace_back();
    } else {
      words.back() += contains("\"'", next) ? cursor.take_through(next)
                      : next == "\\"        ? cursor.take(1)
                                            : next;
    }
  }
  return words;
}

/// A listed path ends in a hole, and may hold any other character. A NUL reaches here as a line break.
std::vector<std::string_view> whole_lines(const Value& text) {
  std::vector<std::string_view> lines;
  const std::string end{kHole, '\n'};
  for (std::string_view rest = text.text; !rest.empty();) {
    const std::size_t at = std::min(rest.find(end), rest.size());
    const std::string_view some = rest.substr(0, at + 1);
    const auto is_start = [&](const auto& listing) { return some.starts_with(listing->start); };
    const bool is_one = text.has_listings() && std::ranges::any_of(text.referent->listings, is_start);
    for (const std::string_view line : is_one ? std::vector{some} : split(some, '\n')) lines.push_back(line);
    rest.remove_prefix(std::min(at + end.size(), rest.size()));
  }
  return lines;
}

/// The items on each line that has any.
std::vector<Items> read_items(const Step& step, const Value& input) {
  Value text = step.state.reveal(input, kMaxProgramBytes);
  const bool are_whole = step.is(Trait::whole_items);
  if (const std::string mark = unescape(value_with(step, Trait::whole_items).value_or(""));
      mark.size() == 1 && mark[0] != kHole)
    text.text = replace_all(text.text, mark, "\n");
  const std::string_view separators = Placeholder(step).text.empty() ? kBlanks : "";
  std::vector<Items> lines;
  std::size_t count = 0;
  for (const std::string_view line : are_whole ? whole_lines(text) : split(text.text, '\n')) {
    Items items;
    for (const std::string& word :
         are_whole ? std::vector{std::string(line)} : unquoted_words(line, separators)) {
      if (word.empty()) continue;
      check_count(++count);
      items.push_back({text.with(word), step.scope.span});
      items.back().value.is_found = true;
    }
    if (!items.empty()) lines.push_back(std::move(items));
  }
  return lines;
}

/// A file that such a program reads stands in for its standard input.
const std::optional<Value>& item_input(const Step& step) {
  return step.files ? step.files : step.invocation.input;
}

/// Those of a listing, of the arguments or of the input, in lines.
std::vector<Items> given_items(const Step& step, const BoundWords& started) {
  if (step.input_is(Role::item) && !step.has(Role::item) && item_input(step))
    return read_items(step, *item_input(step));
  Items items = listed_for(step, &started);
  for (Argument& item : items) item.sweeps_folder = false;
  for (const BoundWords& binding : step.bindings) {
    if (binding.role == Role::item) items.push_back(binding.words[0]);
  }
  return {std::move(items)};
}

Items joined(const std::vector<Items>& lines) {
  Items items;
  for (const Items& line : lines) items.insert(items.end(), line.begin(), line.end());
  return items;
}

/// The items that are added to each command.
std::vector<Items> batches(const Step& step, const std::vector<Items>& lines) {
  const auto by_lines = value_with(step, Trait::counts_lines);
  const auto count = by_lines ? by_lines : value_with(step, Trait::counts_items);
  const Items items = joined(lines);
  if (!count || items.empty()) return {items};
  const std::uint64_t size = std::max<std::uint64_t>(parse_unsigned(*count), 1);
  std::vector<Items> made;
  for (std::size_t at = 0; at < (by_lines ? lines.size() : items.size()); ++at) {
    if (at % size == 0) made.emplace_back();
    std::ranges::copy(by_lines ? lines[at] : Items{items[at]}, std::back_inserter(made.back()));
  }
  return made;
}

/// Where only a NUL ends an item, known lines may all be one.
std::optional<Argument> as_one_item(const Step& step) {
  if (value_with(step, Trait::whole_items) != "" || !item_input(step)) return std::nullopt;
  const Value text = step.state.reveal(*item_input(step));
  const std::string_view lines = trim(text.text, "\n");
  if (text.has_listings() || !contains(lines, '\n') || !contains(lines, ' ')) return std::nullopt;
  Argument item{text.with(lines), step.scope.span};
  item.value.is_found = true;
  return item;
}

Value replaced(const Step& step, const Value& text, const std::string& placeholder, const Value& item) {
  if (!contains(text.text, placeholder)) return text;
  Value filled =
      step.state.flows().carrying(text.with(replace_all(text.text, placeholder, item.text)), item.flow);
  filled.may_vanish = text.may_vanish || item.may_vanish;
  filled.add_listings(item);
  return filled;
}

// The jobs of GNU parallel.

bool starts_source(const Argument& word) { return has_word("::: :::+ :::: ::::+", word.value.text); }

/// After `:::` come items, and after `::::` files of them.
std::vector<Items> item_sources(const Step& step, std::span<const Argument> words) {
  std::vector<Items> sources;
  if (step.files) sources.push_back(joined(read_items(step, *step.files)));
  bool are_files = false;
  for (const Argument& word : words) {
    if (starts_source(word)) {
      are_files = word.value.text.starts_with("::::");
      if (!are_files) sources.emplace_back();
    } else if (are_files) {
      const Value text = is_standard_stream(word.value) ? step.invocation.input.value_or(Value{})
                                                        : step.state.read(word.value, step.scope);
      sources.push_back(joined(read_items(step, text)));
    } else {
      sources.back().push_back(word);
    }
  }
  return sources;
}

/// What `{.}`, `{/}`, `{//}` and `{/.}` make of an item.
std::string shaped(std::string_view item, std::string_view shape) {
  if (shape.empty()) return std::string(item);
  if (contains(item, kHole))
    return shape == "." && contains(item, '/') ? std::string(item) : std::string{kHole};
  if (shape == "//") return std::string(parent_path(item));
  if (shape.starts_with('/')) item.remove_prefix(item.rfind('/') + 1);
  const std::size_t dot = item.find_last_of("./");
  return std::string(shape.ends_with('.') && dot != item.npos && item[dot] == '.' ? item.substr(0, dot)
                                                                                  : item);
}

/// The code for one item of each source.
class Job {
 public:
  Job(const Step& step, std::string placeholder, Items items)
      : step_(step), placeholder_(std::move(placeholder)), items_(std::move(items)) {}

  Value code(std::span<const Argument> words) {
    const bool quotes_words = step_.is(Trait::literal);
    // Items are quoted, unless one stands for the command itself.
    const std::string_view first = words.empty() ? std::string_view() : words[0].value.text;
    const std::string_view name = first.substr(0, first.find_first_of(" \t\n="));
    filled({std::string(name)});
    quotes_items_ = !quotes_words && !words.empty() && !std::exchange(has_place_, false);
    Value text;
    for (const Argument& word : words) {
      Value part = filled(word.value);
      if (quotes_words) part.text = shell_quote(part.text);
      step_.state.flows().append(text, part);
      text.text += ' ';
    }
    quotes_items_ = !words.empty();
    if (!has_place_) add(text, items_, "");
    return text;
  }

 private:
  void add(Value& text, std::span<const Argument> items, std::string_view shape) const {
    for (const Argument& item : items) {
      if (&item != &items.front()) text.text += ' ';
      const std::string word = shaped(item.value.text, shape);
      step_.state.flows().append(text, item.value.with(quotes_items_ ? shell_quote(word) : word));
    }
  }

  /// `{}`, or in braces the number of a source, a shape or both.
  bool fill_place(Cursor& cursor, Value& text) const {
    if (cursor.skip(placeholder_)) {
      add(text, items_, "");
      return true;
    }
    Cursor place = cursor;
    if (!place.skip("{")) return false;
    const std::uint64_t number = parse_unsigned(place.take_while(is_digit));
    const std::string_view shape = place.take_while([](char c) { return c == '.' || c == '/'; });
    if (!place.skip("}") || (shape.empty() ? number == 0 : !has_word(". / // /.", shape))) return false;
    cursor = place;
    // It may be a column of a line, or a later item.
    const Items unknown{{items_.back().value.widened()}};
    add(text, number == 0 ? items_ : number > items_.size() ? unknown : Items{items_[number - 1]}, shape);
    return true;
  }

  Value filled(const Value& word) {
    Value text = word.with("");
    for (Cursor cursor{word.text}; !cursor.done();) {
      if (fill_place(cursor, text)) {
        has_place_ = true;
      } else {
        text.text += cursor.take(1);
      }
    }
    return text;
  }

  const Step& step_;
  std::string placeholder_;
  Items items_;
  bool quotes_items_ = false;
  bool has_place_ = false;
};

}  // namespace

std::vector<std::vector<Argument>> commands_with_items(const Step& step, const BoundWords& started,
                                                       std::vector<Argument> words) {
  const Placeholder placeholder(step);
  const std::vector<Items> lines = given_items(step, started);
  const Items items = joined(lines);
  const auto has_place = [&](const Argument& word) { return contains(word.value.text, placeholder.text); };
  const bool replaces = !placeholder.text.empty() && std::ranges::any_of(words, has_place);
  if (items.empty() || (!replaces && !placeholder.is_optional)) return {std::move(words)};
  std::vector<Items> groups = replaces ? std::vector<Items>() : batches(step, lines);
  for (std::size_t at = 0; replaces && at < items.size(); ++at) groups.push_back({items[at]});
  if (const auto whole = as_one_item(step)) groups.push_back({*whole});
  std::vector<std::vector<Argument>> commands;
  for (const Items& group : groups) {
    std::vector<Argument>& command = commands.emplace_back(words);
    if (!replaces) command.insert(command.end(), group.begin(), group.end());
    for (std::size_t at = 0; replaces && at < command.size(); ++at)
      command[at].value = replaced(step, command[at].value, placeholder.text, group[0].value);
  }
  return commands;
}

std::optional<std::vector<Argument>> with_more_arguments(const Step& step) {
  std::vector<Argument> first, more;
  const auto add = [&](const Value& text, std::string_view separators) {
    for (const std::string_view word : split_words(text.text, separators)) {
      check_count(more.size() + 1);
      more.push_back({text.with(word), step.scope.span});
      more.back().value.is_found = true;
    }
  };
  const auto add_list = [&](const Value& list) { add(step.state.reveal(list, kMaxProgramBytes), "\n"); };
  for (const Behaviour* behaviour : step.arguments.behaviours) {
    for (const Implied& variable : behaviour->variables) {
      if (variable.slot.role != Role::more_arguments) continue;
      if (contains(variable.text, "#}")) {
        std::ranges::move(fill_template(variable.text, step), std::back_inserter(first));
        continue;
      }
      const auto* const value = step.state.analysis().variable(step.scope.environment, variable.text);
      add(value != nullptr ? value->value_or(Value{})
                           : Value{step.state.host().variable(variable.text).value_or("")},
          kBlanks);
    }
  }
  bool takes_input = step.input_is(Role::argument_list);
  for (const GivenOption& given : step.arguments.options) {
    if (given.declaration == nullptr || given.values.empty() ||
        given.declaration->slots[0].role != Role::argument_list)
      continue;
    const Value& path = given.values[0].value;
    takes_input = takes_input || is_standard_stream(path);
    if (!is_standard_stream(path))
      add_list(descriptor_named(path.text) ? step.state.read(path, step.scope)
                                           : step.state.peek(path, step.scope));
  }
  for (const Argument& operand : step.arguments.operands) {
    if (!step.is(Trait::takes_lists) || !operand.value.text.starts_with('@')) continue;
    const Value list = step.state.reveal(
        step.state.peek(operand.value.with(operand.value.text.substr(1)), step.scope), kMaxProgramBytes);
    add(list.is_known() || list.has_listings() ? list : Value{"."}, "\n");
  }
  if (takes_input && step.invocation.input) add_list(*step.invocation.input);
  if (first.empty() && more.empty()) return std::nullopt;
  first.insert(first.end(), step.invocation.words.begin() + 1, step.invocation.words.end());
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

std::vector<Value> code_with_items(const Step& step, const BoundWords& started) {
  std::span<const Argument> words = started.words;
  std::vector<Items> sources;
  if (started.language == Language::shell) {
    const auto end = step.input_is(Role::item) ? std::ranges::find_if(words, starts_source) : words.end();
    sources = end != words.end() ? item_sources(step, {end, words.end()})
                                 : std::vector<Items>{joined(given_items(step, started))};
    words = {words.begin(), end};
    std::erase_if(sources, [](const Items& source) { return source.empty(); });
  }
  if (sources.empty()) {
    Value text;
    for (const Argument& word : words) {
      if (&word != &words.front()) text.text += ' ';
      step.state.flows().append(text, word.value);
    }
    return {std::move(text)};
  }
  std::size_t jobs = 1;
  for (const Items& source : sources) check_count(jobs *= source.size());
  std::vector<Value> pieces;
  for (std::size_t number = 0; number < jobs; ++number) {
    Items items;
    for (std::size_t rest = number; const Items& source : sources)
      items.push_back(source[std::exchange(rest, rest / source.size()) % source.size()]);
    pieces.push_back(Job(step, Placeholder(step).text, std::move(items)).code(words));
  }
  return pieces;
}

}  // namespace seatbelt
