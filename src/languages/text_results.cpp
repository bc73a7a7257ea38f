// The results of operations on text.
#include <algorithm>
#include <string>
#include <utility>

#include "languages/cursor.hpp"
#include "languages/formats.hpp"
#include "languages/results.hpp"
#include "text/strings.hpp"

namespace seatbelt::languages {

using Shape = Object::Shape;

/// The list may come first, as in JavaScript, or the separator, as in Python.
Object ResultMaker::joined() {
  const std::size_t place = subject(0).is(Shape::list) ? 0 : 1;
  const Object list = subject(place);
  if (!list.is(Shape::list) || !list.parts->is_exact) return unknown();
  const Object separator = subjects_.size() > 1 ? subject(1 - place) : Object::of({" "});
  Object all = Object::of({});
  bool is_first = true;
  for (const Object& each : heap_.elements(list)) {
    if (!std::exchange(is_first, false)) all = heap_.add(std::move(all), separator);
    all = heap_.add(std::move(all), Object::of(heap_.value_of(each)));
  }
  return all;
}

Object ResultMaker::pieces() {
  const Value whole = text(0);
  const Value separator = text(1);
  const bool by_blanks = subjects_.size() == 1;
  if (whole.pattern.starts_with(kHole) || subjects_.size() > 2 ||
      (!by_blanks && (separator.pattern.size() != 1 || !separator.is_known())))
    return unknown();
  Object list = heap_.list({});
  for (const auto piece :
       by_blanks ? split_words(whole.pattern) : split(whole.pattern, separator.pattern[0])) {
    heap_.add_item(list, Object::of(whole.with(piece)));
  }
  return list;
}

Object ResultMaker::lines() {
  const Value whole = text(0);
  if (!whole.is_known()) return unknown();
  Object list = heap_.list({});
  for (const std::string_view line : lines_of(whole.pattern))
    heap_.add_item(list, Object::of(whole.with(line)));
  return list;
}

Object ResultMaker::replaced() {
  const Value whole = text(0);
  const Value from = text(1);
  const Value to = text(2);
  if (!from.is_known() || from.pattern.empty() || subjects_.size() != 3) return unknown();
  heap_.budget().spend(whole.pattern.size() / from.pattern.size() * to.pattern.size());
  return Object::of(
      {replace_all(whole.pattern, from.pattern, to.pattern), process_.merge(whole.flow, to.flow)});
}

/// Python's `format`.
Object ResultMaker::formatted() {
  if (subject(0).text.is_hole()) return unknown();
  long long next = 0;
  return format_fields(text(0), heap_, [&](std::string_view key, std::string_view /*style*/) {
    if (const auto number = key.empty() ? next++ : parse_integer(key))
      return subject(static_cast<std::size_t>(*number) + 1);
    const auto named = arguments_.named.find(key);
    return named != arguments_.named.end() ? named->second : unknown();
  });
}

Object ResultMaker::printed() {
  std::vector<Value> values{text(0)};
  for (std::size_t index = 1; index < subjects_.size(); ++index) values.push_back(text(index));
  return Object::of(format_printf(values, process_.machine.flows()));
}

/// Source code that only spells a value, so that running it has no effect.
Object ResultMaker::literal() {
  // An object of the code's own class can spell itself as it likes.
  const auto is_method = [](const auto& field) { return field.second.closure != nullptr; };
  if (subject(0).is(Shape::map) && std::ranges::any_of(subject(0).parts->fields, is_method)) return unknown();
  const std::string escaped = replace_all(escape(subject(0).text.pattern, "\\'"), "\n", "\\n");
  heap_.budget().spend(escaped.size());
  return Object::of(unknown().text.with("'" + escaped + "'"));
}

Object ResultMaker::shell_word() {
  heap_.budget().spend(subject(0).text.pattern.size());
  return Object::of(text(0).with(shell_quote(subject(0).text.pattern)));
}

}  // namespace seatbelt::languages
