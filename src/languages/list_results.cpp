// The results of operations on lists, maps and functions.
#include <algorithm>
#include <iterator>
#include <optional>
#include <span>

#include "languages/results.hpp"

namespace seatbelt::languages {

using Shape = Object::Shape;

Object ResultMaker::item() {
  const std::optional<Object> found = heap_.item(subject(0), subject(1));
  if (!found) return Object::unknown(heap_.flow_of(subject(0)));
  return subjects_.size() > 2 && !found->text.is_known() ? heap_.either(subject(2), *found) : *found;
}

Object ResultMaker::sliced() {
  if (subject(0).is(Shape::map)) return heap_.list(heap_.elements(subject(0)), false);
  if (!subject(0).is(Shape::list)) return unknown();
  return heap_.tail(subject(0), subjects_.size() == 1   ? Object::of({"0"})
                                : subjects_.size() == 2 ? subject(1)
                                                        : Object{});
}

Object ResultMaker::fields(bool with_keys) {
  const Object map = subject(0);
  if (map.is_environment() && with_keys) return heap_.list({heap_.variable_entry(heap_.flow_of(map))}, false);
  // Data in a map may have come with fields that are not known.
  if (!map.is(Shape::map) || map.is_environment() || map.parts->fields.empty() ||
      map.parts->flow != Flow::none)
    return unknown();
  Object list = heap_.list({}, false);
  for (const auto& [key, value] : map.parts->fields)
    heap_.add_item(list, with_keys ? heap_.list({Object::of({key}), value}) : value);
  return list;
}

Object ResultMaker::numbered() {
  if (!subject(0).is(Shape::list)) return unknown();
  Object list = heap_.list({}, subject(0).parts->is_exact);
  for (const Object& each : heap_.elements(subject(0))) heap_.add_item(list, heap_.list({{}, each}));
  return list;
}

Object ResultMaker::zipped() {
  const auto is_exact = [](const Object& each) { return each.is(Shape::list) && each.parts->is_exact; };
  if (subjects_.empty() || !std::ranges::all_of(subjects_, is_exact)) return unknown();
  const auto length = [](const Object& each) { return each.parts->items.size(); };
  const std::size_t shortest = length(std::ranges::min(subjects_, {}, length));
  Object list = heap_.list({});
  for (std::size_t index = 0; index < shortest; ++index) {
    const Object tuple = heap_.list({});
    for (const Object& each : subjects_) heap_.add_item(tuple, each.parts->items[index]);
    heap_.add_item(list, tuple);
  }
  return list;
}

/// Adds to the first subject: a `...` parameter takes items, and any other a whole list or map.
Object ResultMaker::extended() {
  Object whole = subject(0);
  if (!whole.is(Shape::list) && !whole.is(Shape::map)) return unknown();
  const bool takes_items = whole.is(Shape::list) && function_.has(library::Parameter::Place::rest);
  for (const Object& more : std::span(subjects_).subspan(1)) {
    if (takes_items) {
      heap_.add_item(whole, more);
    } else {
      heap_.add_all(whole, more);
    }
  }
  return whole;
}

/// Calls the function among the first two subjects: on each element of a list, or on anything else whole.
Object ResultMaker::mapped() {
  const bool function_leads = !function_.name.view().starts_with('*');
  const Object function = subject(function_leads ? 0 : 1);
  // An executor's `map` takes the list after the function.
  const Object source = subject(function_leads ? 1 : subject(2).is(Shape::list) ? 2 : 0);
  if (!source.is(Shape::list)) return runtime_.call(function, {.positional = {source}});
  std::vector<Object> elements = heap_.elements(source);
  if (heap_.budget().is_low()) elements = {heap_.any_of(elements)};
  for (Object& each : elements) each = runtime_.call(function, {.positional = {each}});
  return heap_.list(elements, source.parts->is_exact);
}

/// Calls the first function among the arguments with those after it. A named list counts as its items.
Object ResultMaker::called() {
  const auto is_function = [&](const Object& each) {
    return each.closure != nullptr || runtime_.declares(each.name);
  };
  std::vector<Object> rest = subjects_;
  for (const auto& each : arguments_.named) {
    if (is_function(each.second)) rest.insert(rest.begin(), each.second);
    if (each.second.is(Shape::list)) std::ranges::copy(each.second.parts->items, std::back_inserter(rest));
  }
  const auto function = std::ranges::find_if(rest, is_function);
  if (function == rest.end()) return unknown();
  Arguments given;
  std::copy_if(function + 1, rest.end(), std::back_inserter(given.positional),
               [](const Object& each) { return !each.is(Shape::nothing); });
  return runtime_.call(*function, given);
}

}  // namespace seatbelt::languages
