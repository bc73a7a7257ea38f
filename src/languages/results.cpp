// What library functions return: the string, list and path operations that lead to an argument.
#include <algorithm>
#include <iterator>
#include <utility>

#include "languages/cursor.hpp"
#include "languages/runtime.hpp"
#include "text/path.hpp"

namespace seatbelt::languages {
namespace {

using library::Result;
using Shape = Object::Shape;

class ResultMaker {
 public:
  ResultMaker(const library::Function& function, const Arguments& arguments, Runtime& runtime)
      : function_(function),
        named_(arguments.named),
        runtime_(runtime),
        heap_(runtime.heap()),
        process_(runtime.process()) {
    const auto is_self = [](const auto& parameter) {
      return parameter.place == library::Parameter::Place::self;
    };
    if (function.name.view().starts_with('*') || std::ranges::any_of(function.parameters, is_self)) {
      subjects_.push_back(arguments.self.value_or(Object{}));
    }
    subjects_.insert(subjects_.end(), arguments.positional.begin(), arguments.positional.end());
  }

  Object make(Object outcome) {
    switch (function_.result) {
      case Result::outcome:
        return outcome;
      case Result::text:
        return function_.text.empty() ? Object{} : format({std::string(function_.text)}, 1);
      case Result::same:
        return subject(0);
      case Result::data:
        return unknown();
      case Result::stream:
        return outcome.is_stream() ? outcome : heap_.make(Shape::other, {.stream = Parts::Stream::socket});
      case Result::arguments:
        return arguments();
      case Result::input:
        return Object::unknown(process_.snippet.input);
      case Result::output:
        return heap_.make(Shape::other, {.stream = Parts::Stream::output});
      case Result::environment:
        return heap_.make(Shape::map, {.is_environment = true});
      case Result::global:
        return {.name = std::string(kGlobalObject)};
      case Result::attribute:
        return runtime_.member(subject(0), text(1));
      case Result::item:
        return item();
      case Result::path:
        return path(true);
      case Result::subpath:
        return path(false);
      case Result::absolute:
        return Object::of(process_.machine.locate(path(true).text, process_.scope));
      case Result::expanded:
        return expanded();
      case Result::parent:
        return part_of_path(parent_path(text(0).pattern));
      case Result::name:
        return part_of_path(base_name(text(0).pattern));
      case Result::matches:
        return matches();
      case Result::walk:
        return walk();
      case Result::joined:
        return joined();
      case Result::split:
        return pieces();
      case Result::trimmed:
        return subjects_.size() == 1 ? Object::of(text(0).with(trim(text(0).pattern))) : unknown();
      case Result::replaced:
        return replaced();
      case Result::formatted:
        return format(text(0), 0);
      case Result::printf:
        return printed();
      case Result::sliced:
        return sliced();
      case Result::extended:
        return extended();
      case Result::mapped:
        return mapped();
      case Result::called:
        return called();
    }
    return outcome;
  }

 private:
  Object subject(std::size_t index) const { return index < subjects_.size() ? subjects_[index] : Object{}; }
  Value text(std::size_t index) { return heap_.value_of(subject(index)); }

  /// Made from all the arguments, in some way.
  Object unknown() {
    // A node of its own, or text that was made from a file would still stand for that file.
    Flow data = process_.machine.flows().channel();
    for (const Object& each : subjects_) data = process_.merge(data, heap_.flow_of(each));
    for (const auto& each : named_) data = process_.merge(data, heap_.flow_of(each.second));
    return Object::unknown(data);
  }

  Object arguments() {
    std::vector<Object> words;
    // Node's list starts with node itself, which stands in for the script of inline code.
    if (process_.snippet.language == Language::javascript && !process_.scope.script.empty())
      words.push_back(Object::of({"node"}));
    for (const Value& word : process_.snippet.parameters) words.push_back(Object::of(word));
    return heap_.list(words);
  }

  Object item() {
    const std::optional<Object> found = heap_.item(subject(0), subject(1));
    if (!found) return Object::unknown(heap_.flow_of(subject(0)));
    return subjects_.size() > 2 && !found->text.is_known() ? heap_.either(subject(2), *found) : *found;
  }

  Object path(bool restarts_at_root) {
    Object joined = Object::of({subjects_.empty() ? "." : ""});
    for (const Object& part : subjects_) {
      if (restarts_at_root && part.text.pattern.starts_with('/')) joined.text = {};
      if (!joined.text.pattern.empty()) joined.text.pattern += '/';
      joined = heap_.add(std::move(joined), Object::of(heap_.value_of(part)));
    }
    return joined;
  }

  Object part_of_path(std::string_view part) {
    return contains(base_name(subject(0).text.pattern), kHole) && !contains(part, '/')
               ? unknown()
               : Object::of(text(0).with(part));
  }

  Object expanded() {
    Value path = text(0);
    const std::string home = process_.machine.host().home();
    if (path.pattern == "~" || path.pattern.starts_with("~/")) path.pattern.replace(0, 1, home);
    path.pattern = replace_all(replace_all(path.pattern, "${HOME}", home), "$HOME", home);
    return Object::of(path);
  }

  /// The paths that the subjects, joined to a glob, pick. A `recursive` parameter looks in all folders.
  Object matches() {
    std::erase_if(subjects_, [](const Object& each) { return each.is(Shape::map); });
    const bool goes_deep = std::ranges::any_of(function_.parameters, &library::Parameter::recursive);
    if (goes_deep && !subjects_.empty()) subjects_.insert(subjects_.begin() + 1, Object::of({"**"}));
    if (subjects_.size() == 1 && !function_.type.empty()) subjects_.push_back(Object::of({"*"}));
    const Value pattern = path(true).text;
    const auto wild = pattern.pattern.find_first_of("*?[");
    if (wild == std::string::npos) return heap_.list({typed(pattern)});
    const auto slash = pattern.pattern.rfind('/', wild);
    const std::string_view below = std::string_view(pattern.pattern).substr(slash + 1);
    Selection selection{.include = {std::string(base_name(below))}};
    if (!contains(below, "**")) selection.max_depth = static_cast<unsigned>(split(below, '/').size());
    const Value root = pattern.with(
        slash == std::string::npos ? "." : pattern.pattern.substr(0, std::max<std::size_t>(slash, 1)));
    // Code that lists everything picks what it wants by conditions of its own.
    if (base_name(below) == "*") return heap_.list({typed(somewhere_below(root))}, false);
    const Flow origin =
        process_.machine.record(EffectKind::eval, {std::string(runtime_.language())}, process_.scope);
    return heap_.list({typed(process_.machine.listed(root, std::move(selection), origin, process_.scope))},
                      false);
  }

  static Value somewhere_below(const Value& folder) {
    return folder.with(join_path(folder.pattern, "") + kHole);
  }

  /// Each folder of a tree, with the names of its folders and of its files.
  Object walk() { return heap_.list({heap_.list({Object::of(somewhere_below(text(0))), {}, {}})}, false); }

  Object typed(Value path) const { return {std::move(path), Shape::other, std::string(function_.type)}; }

  /// The list may come first, as in JavaScript, or the separator, as in Python.
  Object joined() {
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

  Object pieces() {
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

  Object replaced() {
    const Value whole = text(0);
    const Value from = text(1);
    const Value to = text(2);
    if (!from.is_known() || from.pattern.empty() || subjects_.size() != 3) return unknown();
    heap_.budget().spend(whole.pattern.size() / from.pattern.size() * to.pattern.size());
    return Object::of(
        {replace_all(whole.pattern, from.pattern, to.pattern), process_.merge(whole.flow, to.flow)});
  }

  /// Fills in `{}`, `{0}` and `{name}`. The subjects are numbered from `origin`: 1 in a declaration's
  /// template, and 0 after the format itself.
  Object format(const Value& pattern, long long origin) {
    if (pattern.pattern == std::string_view(&kHole, 1)) return unknown();
    Object all = Object::of(pattern.with(""));
    long long next = 0;
    for (Cursor cursor{pattern.pattern};
         all.text.pattern += replace_all(cursor.take_through("{"), "}}", "}"), !cursor.done();) {
      if (cursor.skip("{")) {
        all.text.pattern += '{';
        continue;
      }
      const auto key = Cursor{cursor.take_through("}")}.take_until_any(":!");
      const auto number = key.empty() ? next++ : parse_integer(key);
      const Object field = number ? subject(static_cast<std::size_t>(*number + 1 - 2 * origin))
                                  : named_field(key, origin == 1);
      all = heap_.add(std::move(all), Object::of(heap_.value_of(field)));
    }
    return all;
  }

  Object named_field(std::string_view key, bool in_template) {
    const Scope& scope = process_.scope;
    if (!in_template) return named_.contains(key) ? named_.find(key)->second : unknown();
    if (key == "home") return Object::of({process_.machine.host().home()});
    if (key == "cwd") return Object::of(scope.folder);
    if (key == "script" && !scope.script.empty()) return Object::of({std::string(scope.script)});
    if (key == "script-folder")
      return Object::of(scope.script.empty() ? scope.folder : Value{std::string(parent_path(scope.script))});
    return {};
  }

  Object printed() {
    std::vector<Value> values{text(0)};
    for (std::size_t index = 1; index < subjects_.size(); ++index) values.push_back(text(index));
    return Object::of(format_printf(values, process_.machine.flows()));
  }

  Object sliced() {
    if (subject(0).is(Shape::map)) return heap_.list(heap_.elements(subject(0)), false);
    if (!subject(0).is(Shape::list)) return unknown();
    return heap_.tail(subject(0), subjects_.size() == 1   ? Object::of({"0"})
                                  : subjects_.size() == 2 ? subject(1)
                                                          : Object{});
  }

  /// Adds to the first subject: a `...` parameter takes items, and any other a whole list or map.
  Object extended() {
    Object whole = subject(0);
    if (!whole.is(Shape::list) && !whole.is(Shape::map)) return unknown();
    const auto is_rest = [](const auto& parameter) {
      return parameter.place == library::Parameter::Place::rest;
    };
    const bool takes_items = whole.is(Shape::list) && std::ranges::any_of(function_.parameters, is_rest);
    for (const Object& more : std::span(subjects_).subspan(1)) {
      takes_items ? heap_.add_item(whole, more) : heap_.add_all(whole, more);
    }
    return whole;
  }

  /// Calls the function among the first two subjects: on each element of a list, or on anything else whole.
  Object mapped() {
    const bool function_leads = !function_.name.view().starts_with('*');
    const Object function = subject(function_leads ? 0 : 1);
    const Object source = subject(function_leads ? 1 : 0);
    if (!source.is(Shape::list)) return runtime_.call(function, {.positional = {source}});
    std::vector<Object> elements = heap_.elements(source);
    if (heap_.budget().is_low()) elements = {heap_.any_of(elements)};
    for (Object& each : elements) each = runtime_.call(function, {.positional = {each}});
    return heap_.list(elements, source.parts->is_exact);
  }

  /// Calls the first function among the arguments with those after it. A named list counts as its items.
  Object called() {
    const auto is_function = [&](const Object& each) {
      return each.closure != nullptr || runtime_.declares(each.name);
    };
    std::vector<Object> rest = subjects_;
    for (const auto& each : named_) {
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

  const library::Function& function_;
  const std::map<std::string, Object, std::less<>>& named_;
  Runtime& runtime_;
  Heap& heap_;
  Process& process_;
  /// The object of a method, then the positional arguments.
  std::vector<Object> subjects_;
};

}  // namespace

Object result_of(const library::Function& function, const Arguments& arguments, Object outcome,
                 Runtime& runtime) {
  return ResultMaker(function, arguments, runtime).make(std::move(outcome));
}

}  // namespace seatbelt::languages
