#include "languages/results.hpp"

#include <string>

#include "languages/bound_call.hpp"
#include "languages/formats.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt::languages {

using library::Result;
using Shape = Object::Shape;

Object ResultMaker::make(Object outcome) {
  switch (function_.result) {
    case Result::outcome:
      return outcome;
    case Result::text:
      return function_.text.empty() ? Object{}
                                    : fill_template(function_.text, function_, arguments_, runtime_);
    case Result::same:
      return subject(0);
    case Result::data:
      return unknown();
    case Result::address:
      return Object::of(
          {BoundCall(function_, arguments_, runtime_).value(library::Role::text, Value::unknown()).pattern});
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
    case Result::lines:
      return lines();
    case Result::trimmed:
      return subjects_.size() == 1 ? Object::of(text(0).with(trim(text(0).pattern))) : unknown();
    case Result::replaced:
      return replaced();
    case Result::formatted:
      return formatted();
    case Result::printf:
      return printed();
    case Result::literal:
      return literal();
    case Result::shell_word:
      return shell_word();
    case Result::sliced:
      return sliced();
    case Result::values:
    case Result::entries:
      return fields(function_.result == Result::entries);
    case Result::numbered:
      return numbered();
    case Result::zipped:
      return zipped();
    case Result::extended:
      return extended();
    case Result::mapped:
      return mapped();
    case Result::called:
      return called();
    case Result::partial:
      return heap_.make(Shape::partial, {.items = subjects_, .fields = arguments_.named});
  }
  return outcome;
}

Object ResultMaker::unknown() {
  // A node of its own, or text that was made from a file would still stand for that file.
  Flow data = process_.machine.flows().channel();
  for (const Object& each : subjects_) data = process_.merge(data, heap_.flow_of(each));
  for (const auto& each : arguments_.named) data = process_.merge(data, heap_.flow_of(each.second));
  return Object::unknown(data);
}

Object ResultMaker::arguments() {
  std::vector<Object> words;
  // Node's list starts with node itself, which stands in for the script of inline code.
  if (process_.snippet.language == Language::javascript && !process_.scope.script.empty())
    words.push_back(Object::of({"node"}));
  for (const Value& word : process_.snippet.parameters) words.push_back(Object::of(word));
  // Perl's leaves the script out.
  if (process_.snippet.language == Language::perl && !words.empty()) words.erase(words.begin());
  return heap_.list(words);
}

}  // namespace seatbelt::languages
