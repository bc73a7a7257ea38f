#include "languages/formats.hpp"

#include <fmt/format.h>

#include <string>
#include <utility>
#include <vector>

#include "languages/cursor.hpp"
#include "languages/encodings.hpp"
#include "text/path.hpp"

namespace seatbelt::languages {
namespace {

using Shape = Object::Shape;

/// A number written as `0o644`, `0644` or `420`, in the digits that chmod takes.
Object in_octal(const Object& mode) {
  Cursor digits{mode.text.pattern};
  if (!mode.is(Shape::number)) return mode;
  if (digits.skip("0o") || digits.peek() == '0') return Object::of({std::string(digits.rest)});
  const auto number = parse_integer(digits.rest);
  return number ? Object::of({fmt::format("{:o}", *number)}) : Object{};
}

Object named_field(std::string_view key, const Arguments& arguments, const Process& process) {
  const std::string script(process.scope.script);
  if (key == "method") return Object::of({replace_all(arguments.method, "_", "-")});
  if (key == "home") return Object::of({process.machine.host().home()});
  if (key == "cwd" || (key == "script-folder" && script.empty())) return Object::of(process.scope.folder);
  if (key == "script-folder") return Object::of({std::string(parent_path(script))});
  return key == "script" && !script.empty() ? Object::of({script}) : Object{};
}

}  // namespace

Value format_printf(std::span<const Value> values, FlowGraph& flows) {
  Value text = values.front().with("");
  std::size_t next = 1;
  for (Cursor format{values.front().pattern}; !format.done();) {
    text.pattern += format.take_until_any("%");
    if (format.skip("%%")) {
      text.pattern += '%';
    } else if (format.skip("%")) {
      if (format.peek() == '(') format.take_delimited();
      format.skip_any("0123456789.-+#");
      format.take(1);
      flows.append(text, next < values.size() ? values[next++] : Value::unknown());
    }
  }
  for (const Value& unused : values.subspan(next)) text.flow = flows.merge(text.flow, unused.flow);
  return text;
}

Object format_fields(const Value& format, Heap& heap,
                     const std::function<Object(std::string_view key, std::string_view style)>& field) {
  Object all = Object::of(format.with(""));
  for (Cursor cursor{format.pattern}; !cursor.done();) {
    all.text.pattern += replace_all(cursor.take_until_any("{"), "}}", "}");
    if (cursor.skip("{{")) {
      all.text.pattern += '{';
    } else if (cursor.skip("{")) {
      Cursor inside{cursor.take_through("}")};
      const std::string_view key = inside.take_until_any(":!");
      inside.take(1);
      all = heap.add(std::move(all), Object::of(heap.value_of(field(key, inside.rest))));
    }
  }
  return all;
}

Object fill_template(std::string_view text, const library::Function& function, const Arguments& arguments,
                     Runtime& runtime) {
  const std::vector<Object> subjects = subjects_of(function, arguments);
  if (text == "{decoded}") return decoded(subjects, runtime.process(), runtime.heap());
  if (text == "{characters}") return from_codes(subjects, runtime.heap());
  return format_fields(
      {std::string(text)}, runtime.heap(), [&](std::string_view key, std::string_view style) {
        const auto number = parse_integer(key);
        if (!number) return named_field(key, arguments, runtime.process());
        const bool is_given = *number >= 1 && *number <= std::ssize(subjects);
        const Object subject = is_given ? subjects[static_cast<std::size_t>(*number - 1)] : Object{};
        if (style.starts_with("or "))
          return is_given || !arguments.named.empty() ? subject : Object::of({std::string(style.substr(3))});
        if (style == "text") return subject.is(Shape::text) ? subject : Object::of({});
        if (style == "lower")
          return Object::of(runtime.heap().value_of(subject).with(lower(subject.text.pattern)));
        if (style == "filter") {
          const bool is_empty =
              is_given ? subject.is(Shape::map) && subject.parts->fields.empty() : arguments.named.empty();
          return is_empty ? Object::of({"{}"}) : Object{};
        }
        return style == "octal" ? in_octal(subject) : subject;
      });
}

}  // namespace seatbelt::languages
