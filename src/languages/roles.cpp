// The effects of one call of a library function, by the roles of its arguments.
#include <algorithm>
#include <utility>

#include "languages/cursor.hpp"
#include "languages/runtime.hpp"
#include "text/path.hpp"

namespace seatbelt::languages {
namespace {

using library::Parameter;
using library::Role;
using Place = Parameter::Place;
using Shape = Object::Shape;

class Performer {
 public:
  Performer(const library::Function& function, const Arguments& arguments, Runtime& runtime)
      : function_(function),
        runtime_(runtime),
        heap_(runtime.heap()),
        process_(runtime.process()),
        machine_(process_.machine) {
    std::span<const Object> positional = arguments.positional;
    for (const Parameter& parameter : function.parameters) {
      if (parameter.place == Place::self) bind(parameter, arguments.self.value_or(Object{}));
      const std::size_t wanted = parameter.place == Place::rest   ? positional.size()
                                 : parameter.place == Place::next ? 1
                                                                  : 0;
      const std::size_t count = std::min(wanted, positional.size());
      for (const Object& argument : positional.first(count)) bind(parameter, argument);
      positional = positional.subspan(count);
      for (const std::string_view keyword : split_words(parameter.keywords))
        bind_named(parameter, keyword, arguments);
    }
  }

  Object perform() {
    start_process();
    if (has(Role::open) || has(Role::mode)) open();
    for (const auto& [parameter, object] : bound_) follow(*parameter, object);
    return outcome_;
  }

 private:
  void bind(const Parameter& parameter, const Object& object) {
    if (!object.is(Shape::nothing) && object.closure == nullptr) bound_.emplace_back(&parameter, object);
  }

  void bind_named(const Parameter& parameter, std::string_view keyword, const Arguments& arguments) {
    const auto bind_from = [&](const auto& fields) {
      if (const auto found = fields.find(keyword); found != fields.end()) bind(parameter, found->second);
    };
    bind_from(arguments.named);
    if (process_.snippet.language != Language::javascript) return;
    for (const Object& options : arguments.positional) {
      if (options.is(Shape::map)) bind_from(options.parts->fields);
    }
  }

  /// The first argument in that role that is not a map of options, or null.
  const Object* first(Role role) const {
    const auto found = std::ranges::find_if(bound_, [&](const auto& each) {
      return each.first->role == role &&
             (role == Role::environment || role == Role::contents || !each.second.is(Shape::map));
    });
    return found == bound_.end() ? nullptr : &found->second;
  }
  bool has(Role role) const { return first(role) != nullptr; }
  Value value(Role role, Value fallback = {}) {
    return has(role) ? heap_.value_of(*first(role)) : std::move(fallback);
  }

  /// The data of all the arguments in a role, if there is one.
  std::optional<Flow> data(Role role) {
    std::optional<Flow> all;
    for (const auto& [parameter, object] : bound_) {
      if (parameter->role == role) all = process_.merge(all.value_or(Flow::none), heap_.flow_of(object));
    }
    return all;
  }

  void yield(const Value& more) {
    outcome_.text = has_yielded_ ? Value::unknown(process_.merge(outcome_.text.flow, more.flow)) : more;
    has_yielded_ = true;
  }

  void follow(const Parameter& parameter, const Object& object) {
    switch (parameter.role) {
      case Role::print:
        return print(object);
      case Role::stream:
        return has(Role::contents) ? runtime_.write(object, value(Role::contents)) : void();
      case Role::fork:
        return runtime_.note_fork();
      case Role::redirect:
        return redirect(heap_.flow_of(object));
      case Role::connect:
      case Role::send:
        return connect(object, parameter.role == Role::send);
      case Role::sql:
        return run_sql(object);
      case Role::getenv:
        return yield(machine_.variable(object.text.pattern, process_.scope).value_or(Value{}));
      case Role::setenv:
        return process_.set_variable(object.text, value(Role::contents));
      case Role::code:
        return follow_code(heap_.value_of(object));
      case Role::script:
        return follow_code(machine_.read(object.text, process_.scope));
      case Role::module:
        outcome_ = runtime_.module(object.text);
        return;
      default:
        break;
    }
    if (parameter.role == Role::read && object.text.pattern == "0")
      return yield(Value::unknown(process_.snippet.input));
    if (parameter.role < Role::chdir || object.is(Shape::map) || object.is(Shape::number) ||
        object.is_stream())
      return;
    for (const Object& path : object.is(Shape::list) ? heap_.elements(object) : std::vector{object}) {
      follow_path(parameter, heap_.value_of(path));
    }
  }

  void follow_path(const Parameter& parameter, const Value& path) {
    const Scope& scope = process_.scope;
    const bool is_tree =
        (parameter.recursive || has(Role::recursion)) && machine_.kind(path, scope) != FileKind::file;
    switch (parameter.role) {
      case Role::chdir:
        process_.scope.folder = machine_.locate(path, scope);
        return;
      case Role::read:
        return read(path, is_tree);
      case Role::write:
        return machine_.write(path, value(Role::contents, Value::unknown(outcome_.text.flow)), scope,
                              {.recursive = is_tree});
      case Role::append:
        return machine_.write(path, value(Role::contents), scope, {.recursive = is_tree, .appends = true});
      case Role::remove:
        return machine_.remove(path, scope, {.recursive = is_tree});
      case Role::mkdir:
        return machine_.make_folder(path, scope);
      case Role::link:
        return machine_.make_link(value(Role::destination, Value::unknown()), path, scope);
      case Role::copy:
      case Role::move:
        return transfer(path, parameter.role == Role::move, is_tree);
      default:
        return;
    }
  }

  /// PHP and pandas take a URL where they take a path.
  void read(const Value& path, bool is_tree) {
    const bool is_url = path.pattern.starts_with("http://") || path.pattern.starts_with("https://");
    yield(is_url ? Value::unknown(machine_.connect(path, process_.scope))
                 : machine_.read(path, process_.scope, {.recursive = is_tree}));
    if (function_.prints) process_.print(outcome_.text.flow);
    if (const Object* const holder = first(Role::stream); holder != nullptr && holder->is_stream()) {
      holder->parts->flow = process_.merge(holder->parts->flow, outcome_.text.flow);
    }
  }

  void transfer(const Value& source, bool moves, bool is_tree) {
    const Scope& scope = process_.scope;
    Value target = value(Role::destination, Value::unknown());
    if (!is_tree && machine_.kind(target, scope) == FileKind::folder)
      target.pattern.append("/").append(base_name(source.pattern));
    const Access access{.recursive = is_tree || (moves && machine_.kind(source, scope) == FileKind::folder)};
    const Value contents = machine_.read(source, scope, access);
    if (moves) machine_.remove(source, scope, access);
    machine_.write(target, contents, scope, access);
  }

  void open() {
    Value mode = value(Role::mode, {function_.result == library::Result::stream ? "w" : "r"});
    Value path = value(Role::open);
    if (process_.snippet.language == Language::perl && !has(Role::open)) {
      // The mode and the path are one string: ">file", or "command |".
      path = mode.with(trim(mode.pattern, " <>+|"));
      mode.pattern =
          mode.pattern.ends_with('|') ? "|" : mode.pattern.substr(0, mode.pattern.find_first_not_of(" <>+|"));
    } else if (!has(Role::open) || first(Role::open)->is(Shape::number)) {
      return;
    }
    // Perl's way to put one stream in place of another.
    if (contains(mode.pattern, '&') || path.pattern.starts_with('&')) return redirect(value(Role::text).flow);
    const std::string letters = mode.pattern.substr(0, mode.pattern.find(':'));
    if (contains(letters, '|')) return yield(process_.launcher.run_shell(path, std::nullopt, process_.scope));
    const bool keeps = contains(letters, 'a') || contains(letters, ">>") || !mode.is_known();
    const bool replaces = !keeps && letters.find_first_of("wx>") != letters.npos;
    const bool updates = contains(letters, '+') || !mode.is_known();
    if (!replaces && (!keeps || updates)) yield(machine_.read(path, process_.scope));
    if (!replaces && !keeps && !updates) return;
    machine_.write(path, {}, process_.scope, {.appends = !replaces});
    outcome_.parts = heap_.make(Shape::other, {.stream = Parts::Stream::file, .target = path}).parts;
  }

  void print(const Object& object) {
    const Object* const stream = first(Role::stream);
    if (stream == nullptr) return process_.print(heap_.flow_of(object));
    Value line = heap_.value_of(object);
    line.pattern += '\n';
    runtime_.write(*stream, line);
  }

  void redirect(Flow source) { process_.input = Value::unknown(source); }

  /// A database in memory holds nothing but what the code itself put there.
  void run_sql(const Object& code) {
    if (value(Role::text).pattern != ":memory:") follow_sql(process_, heap_.value_of(code));
  }

  void follow_code(const Value& code) {
    const auto file = machine_.look_behind(code);
    if (!file && trim(code.pattern, std::string_view("\0 \t\r\n", 5)).empty()) {
      if (!code.is_known()) process_.unseen_code(code.flow);
      return;
    }
    machine_.record(EffectKind::eval, {std::string(runtime_.language())}, process_.scope, code.flow);
    const bool was_definite =
        std::exchange(process_.scope.definite_only, process_.scope.definite_only || file.has_value());
    outcome_ = runtime_.interpreter().follow(file ? Value{file->contents.text} : code);
    process_.scope.definite_only = was_definite;
  }

  /// From a URL, a socket, a host with a `port` argument, or a pair of host and port.
  Value address_of(const Object& object) {
    if (object.is_stream()) return object.parts->target;
    const bool is_pair = object.is(Shape::list) && object.parts->items.size() >= 2;
    Value address = heap_.value_of(is_pair ? object.parts->items[0] : object);
    const Value port = is_pair ? object.parts->items[1].text : value(Role::port);
    if (parse_integer(port.pattern)) address.pattern += ":" + port.pattern;
    return address;
  }

  void connect(const Object& object, bool sends) {
    if (object.is(Shape::map) || object.is(Shape::number)) return;
    const Value method = value(Role::method, {"get"});
    const std::optional<Flow> body = data(Role::body);
    const Flow headers = data(Role::header).value_or(Flow::none);
    sends = sends || body || machine_.holds_file_data(headers) ||
            (method.is_known() && !has_word("get head options", lower(method.pattern)));
    const Value address = address_of(object);
    const Flow sent = process_.merge(body.value_or(Flow::none), headers);
    const Flow answer = machine_.connect(address, process_.scope, sends ? std::optional(sent) : std::nullopt);
    yield(Value::unknown(answer));
    const Object* const given = first(Role::stream);
    if (function_.result == library::Result::stream) outcome_.parts = heap_.make(Shape::other).parts;
    if (Parts* const socket = given != nullptr ? given->parts : outcome_.parts) {
      *socket = {.flow = answer, .stream = Parts::Stream::socket, .target = address};
    }
  }

  std::vector<Value> words() {
    std::vector<Value> words;
    for (const auto& [parameter, object] : bound_) {
      if ((parameter->role != Role::run && parameter->role != Role::shell) || object.is(Shape::map)) continue;
      for (const Object& word : object.is(Shape::list) ? heap_.elements(object) : std::vector{object}) {
        words.push_back(heap_.value_of(word));
      }
    }
    if (has(Role::program)) {
      words.resize(std::max<std::size_t>(words.size(), 1));
      words.front() = value(Role::program);
    }
    return words;
  }

  Scope child_scope() {
    Scope scope = process_.scope;
    if (has(Role::folder)) scope.folder = machine_.locate(value(Role::folder), scope);
    const Object* const variables = first(Role::environment);
    if (variables == nullptr || !variables->is(Shape::map)) return scope;
    for (const auto& [name, object] : variables->parts->fields) {
      scope.environment = machine_.analysis().bind(scope.environment, name, heap_.value_of(object));
    }
    return scope;
  }

  void start_process() {
    const std::vector<Value> words = this->words();
    if (words.empty()) return;
    const auto input = has(Role::input) ? std::optional(value(Role::input)) : process_.input;
    const bool is_joined = has(Role::shell) || has(Role::through_shell);
    // One string is a command line in most of these functions, and fails to start in the others.
    const bool is_line = words.size() == 1 || contains(words.front().pattern, ' ');
    Value output;
    if (is_joined || is_line) {
      Value code = words.front();
      for (const Value& word : std::span(words).subspan(1)) {
        machine_.flows().append(code,
                                word.with(" " + (is_joined ? word.pattern : shell_quote(word.pattern))));
      }
      output = process_.launcher.run_shell(code, input, child_scope());
    } else {
      output = process_.launcher.run_program(words, input, child_scope());
    }
    const bool inherits = has(Role::inherit) && !has_word("pipe ignore", first(Role::inherit)->text.pattern);
    const Object* const capture = first(Role::capture);
    if (capture != nullptr) runtime_.write(*capture, output);
    if (inherits || (function_.prints && capture == nullptr)) {
      process_.print(output.flow);
    } else {
      yield(output);
    }
  }

  const library::Function& function_;
  Runtime& runtime_;
  Heap& heap_;
  Process& process_;
  Machine& machine_;
  std::vector<std::pair<const Parameter*, Object>> bound_;
  Object outcome_;
  bool has_yielded_ = false;
};

}  // namespace

Object perform(const library::Function& function, const Arguments& arguments, Runtime& runtime) {
  return Performer(function, arguments, runtime).perform();
}

}  // namespace seatbelt::languages
