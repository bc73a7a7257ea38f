// The roles that start something: other commands, code, and a project's tasks.
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analysis/programs/step.hpp"
#include "analysis/tasks/tasks.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"

namespace seatbelt {
namespace {

/// The items that `xargs`, `find -exec` and their like put into the command that they run.
class Items {
 public:
  /// For the binding that is started.
  Items(const Step& step, const BoundWords& started);

  /// The commands that result: one for each item if it has the placeholder, else one with all added.
  std::vector<std::vector<Argument>> commands(std::vector<Argument> words) const;
  /// The same for code, where items are quoted. Only shell code takes items.
  std::vector<Value> code(Value text, bool is_shell) const;

 private:
  void add_lines(const Value& text, Span span);
  Value replaced(const Value& text, const Value& item) const;

  const Step& step_;
  std::string placeholder_;
  /// Items are added to a command that lacks the placeholder.
  bool adds_ = true;
  std::vector<Argument> items_;
};

Items::Items(const Step& step, const BoundWords& started) : step_(step), items_(listed_for(step, &started)) {
  for (Argument& item : items_) item.sweeps_folder = false;
  for (const BoundWords& binding : step.bindings) {
    if (binding.role == Role::placeholder) {
      placeholder_ = binding.value().text;
      adds_ = binding.is(Refinement::by_default);
    }
    if (binding.role == Role::item) items_.push_back(binding.words[0]);
  }
  if (!step.input_is(Role::item) || step.has(Role::item)) return;
  // A file that such a program reads stands in for its standard input.
  if (const auto& text = step.files ? step.files : step.invocation.input) {
    add_lines(step.state.reveal(*text), step.scope.span);
  }
}

void Items::add_lines(const Value& text, Span span) {
  const auto add = [&](const std::string& word) {
    if (word.empty()) return;
    items_.push_back({text.with(word), span});
    items_.back().value.is_found = true;
    if (items_.size() > kMaxExpansion) {
      throw LimitExceeded("A command is given more than " + std::to_string(kMaxExpansion) + " items.");
    }
  };
  if (step_.is(Trait::whole_items) && text.has_listings()) {
    // Each listed path ends in a hole, and may hold any other character.
    const std::string end{kHole, '\n'};
    for (std::string_view rest = text.text; !rest.empty();) {
      const std::size_t at = std::min(rest.find(end), rest.size());
      const std::string_view lines = rest.substr(0, at + 1);
      const auto is_start = [&](const auto& listing) { return lines.starts_with(listing->start); };
      const bool is_one = std::ranges::any_of(text.referent->listings, is_start);
      for (const std::string_view item : is_one ? std::vector{lines} : split(lines, '\n'))
        add(std::string(item));
      rest.remove_prefix(std::min(at + end.size(), rest.size()));
    }
    return;
  }
  // As xargs reads them: with a placeholder, blanks do not end an item.
  const std::string_view separators =
      placeholder_.empty() || std::ranges::count(step_.bindings, Language::shell, &BoundWords::language) > 0
          ? kBlanks
          : "\n";
  std::string word;
  char quote = 0;
  for (std::size_t at = 0; at < text.text.size(); ++at) {
    const char c = text.text[at];
    if (c == '\n' || (quote == 0 && contains(separators, c))) {
      add(std::exchange(word, {}));
      quote = 0;
    } else if (quote != 0 ? c == quote : c == '"' || c == '\'') {
      quote = quote == 0 ? c : '\0';
    } else {
      word += quote == 0 && c == '\\' && at + 1 < text.text.size() ? text.text[++at] : c;
    }
  }
  add(word);
}

Value Items::replaced(const Value& text, const Value& item) const {
  if (!contains(text.text, placeholder_)) return text;
  Value filled =
      step_.state.flows().carrying(text.with(replace_all(text.text, placeholder_, item.text)), item.flow);
  filled.may_vanish = text.may_vanish || item.may_vanish;
  filled.add_listings(item);
  return filled;
}

std::vector<std::vector<Argument>> Items::commands(std::vector<Argument> words) const {
  const auto has_place = [&](const Argument& word) { return contains(word.value.text, placeholder_); };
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
    const Value quoted = item.value.with(shell_quote(item.value.text));
    const bool has_place = !placeholder_.empty() && contains(text.text, placeholder_);
    pieces.push_back(has_place ? replaced(text, quoted) : text);
    if (!has_place) step_.state.flows().append(pieces.back(), quoted.with(" " + quoted.text));
  }
  return pieces;
}

// Finds the file that defines a project's tasks, and follows the code of those that are named.

constexpr bool is_task(Role role) {
  return role == Role::package_task || role == Role::make_task || role == Role::just_task;
}

struct TaskFile {
  TaskFormat format;
  std::string_view names;
  /// It may lie in a folder above, where its tasks then run.
  bool searches_upward;
};

TaskFile task_file_for(Role role) {
  if (role == Role::package_task) return {TaskFormat::package, "package.json", true};
  if (role == Role::make_task) return {TaskFormat::make, "GNUmakefile makefile Makefile", false};
  return {TaskFormat::just, "justfile Justfile .justfile", true};
}

std::optional<Value> find_task_file(const Step& step, const TaskFile& file, const Scope& scope) {
  for (const BoundWords& binding : step.bindings) {
    if (binding.role == Role::task_file) return binding.value();
  }
  if (scope.remote || !scope.folder.is_known()) return std::nullopt;
  for (std::string_view folder = scope.folder.text;; folder = parent_path(folder)) {
    for (const std::string_view name : split_words(file.names)) {
      Value path{join_path(folder, name)};
      if (step.state.kind(path, scope) == FileKind::file) return path;
    }
    if (!file.searches_upward || folder.size() <= 1) return std::nullopt;
  }
}

/// Nothing if no such task is defined.
std::optional<Outcome> follow_tasks(Step& step, const BoundWords& binding, Scope scope) {
  CallState& state = step.state;
  Outcome outcome{Value::unknown()};
  const TaskFile format = task_file_for(binding.role);
  const auto path = find_task_file(step, format, scope);
  if (!path) return std::nullopt;

  const bool is_piped = is_standard_stream(*path);
  Value definition = is_piped ? step.invocation.input.value_or(Value{}) : state.peek(*path, scope);
  if (auto file = state.look_behind(definition)) {
    scope.in_disk_script = true;
    scope.script = state.keep_path(file->path);
    definition = {std::move(file->contents.text)};
  } else if (definition.is_hole()) {
    state.unseen_code("the file that defines the task is known only at run time", scope, definition.flow);
    return outcome;
  }
  if (format.searches_upward && !is_piped)
    scope.folder = {std::string(parent_path(state.locate(*path, scope).text))};

  std::vector<Value> words;
  std::string identity = state.locate(*path, scope).text;
  for (const Argument& word : binding.words) {
    words.push_back(word.value);
    identity.append(" ").append(word.value.text);
  }
  // A task that starts itself again adds nothing new.
  auto& open = step.state.open_scripts;
  if (std::find(open.begin(), open.end(), identity) != open.end()) return outcome;
  std::vector<Value> pieces = task_code(format.format, definition.text, words);
  if (pieces.empty()) return std::nullopt;
  open.emplace_back(identity);
  for (Value& text : pieces) {
    const Outcome one =
        step.session.follow({.source = std::move(text), .input = step.invocation.input, .scope = scope});
    outcome.output.flow = state.flows().merge(outcome.output.flow, one.output.flow);
  }
  open.pop_back();
  return outcome;
}

bool is_assignment(const Value& word) {
  const auto equals = word.text.find('=');
  return equals != word.text.npos && is_identifier(std::string_view(word.text).substr(0, equals));
}

/// `@scope/tool@1.2` is `tool`; a path stays as it is.
std::string program_of_package(std::string_view package) {
  if (package.starts_with('@')) package.remove_prefix(package.find('/') + 1);
  return std::string(contains(package, '/') ? package : package.substr(0, package.find_first_of("@=[")));
}

class Starter {
 public:
  explicit Starter(Step& step) : step_(step), state_(step.state) {
    if (!step.input_is(Role::item)) input_ = step.invocation.input;
    // What a host says goes to the program that is put on the connection, as with `nc -e`.
    if (step.is(Trait::relays) && step.received != Flow::none && !input_ && starts_locally()) {
      input_ = Value::unknown(step.received);
    }
  }

  void all() {
    bool has_work = false;
    for (const BoundWords& binding : step_.bindings) {
      if (binding.role == Role::run) run(binding);
      if (binding.role == Role::git_alias) alias(binding);
      if (binding.role == Role::code) code(binding);
      if (is_task(binding.role)) task(binding);
      has_work = has_work || (!binding.implied && (binding.role == Role::run || binding.role == Role::code));
    }
    if (!has_work && !step_.is(Trait::help)) code_from_input();
  }

 private:
  bool starts_locally() const {
    return std::any_of(step_.bindings.begin(), step_.bindings.end(), [&](const BoundWords& binding) {
      return (binding.role == Role::run || binding.role == Role::code) && !step_.scope_of(binding).remote;
    });
  }

  void add(const Outcome& outcome) {
    if (!step_.started) {
      step_.started = outcome;
      return;
    }
    state_.flows().append(step_.started->output, outcome.output);
    step_.started->succeeds = Truth::maybe;
  }

  void assign(Scope& scope, const Value& word) {
    const auto equals = word.text.find('=');
    if (equals == word.text.npos || equals == 0) return;
    scope.environment = state_.analysis().bind(scope.environment, word.text.substr(0, equals),
                                               word.with(word.text.substr(equals + 1)));
  }

  Scope scope_for(const BoundWords& started) {
    Scope scope = nested(step_.scope_of(started));
    if (step_.is(Trait::clears_environment))
      scope.environment = state_.analysis().bind(scope.environment, "", {});
    for (const BoundWords& binding : step_.bindings) {
      if (binding.role == Role::assign) assign(scope, binding.value());
      if (binding.role == Role::unset && !binding.value().text.empty()) {
        scope.environment = state_.analysis().bind(scope.environment, binding.value().text, {});
      }
    }
    return scope;
  }

  void run(const BoundWords& binding) {
    Scope scope = scope_for(binding);
    auto first = binding.words.begin();
    for (; first != binding.words.end() && (is_assignment(first->value) || first->value.text == "--");
         ++first) {
      assign(scope, first->value);
    }
    if (first == binding.words.end()) return;
    std::vector<Argument> words(first, binding.words.end());
    if (binding.is(Refinement::package)) words[0].value.text = program_of_package(words[0].value.text);
    for (const std::vector<Argument>& command : Items(step_, binding).commands(std::move(words))) {
      add(step_.session.start({command, input_, scope}));
    }
  }

  void task(const BoundWords& binding) {
    if (const auto outcome = follow_tasks(step_, binding, scope_for(binding))) return add(*outcome);
    if (binding.is(Refinement::package)) run(binding);
  }

  void alias(const BoundWords& binding) {
    const auto text = alias_code(step_, binding);
    if (text)
      add(step_.session.follow(
          {Language::shell, *text, values_of(binding.words), input_, scope_for(binding)}));
  }

  std::vector<Argument> arguments() const {
    std::vector<Argument> words;
    for (const BoundWords& binding : step_.bindings) {
      if (binding.role == Role::argument)
        words.insert(words.end(), binding.words.begin(), binding.words.end());
    }
    return words;
  }

  /// `name` is `$0`; without one, the first argument is, as with `sh -c`.
  GivenCode given(const BoundWords& binding, Value text, const Value* name) {
    GivenCode code{binding.language, std::move(text), values_of(arguments()), input_, scope_for(binding)};
    for (const BoundWords& option : step_.bindings) {
      if (option.role != Role::shell_option) continue;
      for (const auto name : split_words(option.value().text, ":")) code.shell_options.emplace_back(name);
    }
    code.by_line = binding.is(Refinement::by_line);
    if (binding.is(Refinement::same)) code.shell = step_.invocation.shell;
    if (name != nullptr && (code.shell == nullptr || !code.parameters.empty()))
      code.parameters.insert(code.parameters.begin(), *name);
    return code;
  }

  void code(const BoundWords& binding) {
    const Value& program = step_.invocation.words[0].value;
    if (binding.is(Refinement::script)) return script(binding);
    const bool is_shell = binding.language == Language::shell;
    Value text;
    for (const Argument& word : binding.words) {
      if (&word != &binding.words.front()) text.text += ' ';
      state_.flows().append(text, word.value);
    }
    for (Value& piece : Items(step_, binding).code(std::move(text), is_shell)) {
      add(step_.session.follow(given(binding, std::move(piece), is_shell ? nullptr : &program)));
    }
  }

  void script(const BoundWords& binding) {
    if (is_standard_stream(binding.value())) return read_input_as(binding);
    add(step_.session.follow_script(given(binding, binding.value(), &binding.value())));
    // `python manage.py flush` is `./manage.py flush`, unless that is how it was started.
    const std::string name(base_name(binding.value().text));
    const auto& commands = state_.analysis().commands;
    CommandId outer = step_.invocation.scope.command;
    for (; outer != kNoCommand && commands[outer].foreign_path != binding.value().text;)
      outer = commands[outer].parent;
    if (outer != kNoCommand || binding.is(Refinement::same) || binding.implied) return;
    std::vector<Argument> words = arguments();
    words.insert(words.begin(), binding.words[0]);
    if (const auto outcome =
            step_.session.start_declared(name, {words, input_, scope_for(binding)}, binding.value().text))
      add(*outcome);
  }

  void code_from_input() {
    const auto slot = step_.arguments.latest(&Behaviour::input);
    if (!slot.empty() && slot[0].role == Role::code)
      return read_input_as({slot[0].role, slot[0].refinements, {}, false, slot[0].language});
    if (!step_.invocation.input) open_terminal();
  }

  void read_input_as(const BoundWords& binding) {
    if (!step_.invocation.input) return open_terminal();
    input_.reset();
    add(step_.session.follow(given(binding, *step_.invocation.input, &step_.invocation.words[0].value)));
  }

  void open_terminal() {
    if (step_.is(Trait::interactive) && step_.session.call.unchecked_input) {
      state_.unseen_code("what the agent types into it later reaches no hook", step_.scope);
    }
  }

  Step& step_;
  CallState& state_;
  /// Standard input of what is started.
  std::optional<Value> input_;
};

}  // namespace

void launch(Step& step) { Starter(step).all(); }

}  // namespace seatbelt
