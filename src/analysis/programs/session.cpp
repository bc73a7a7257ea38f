#include "analysis/programs/session.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"

namespace seatbelt {
namespace {

constexpr std::string_view kSystemFolders =
    "/bin /sbin /usr/bin /usr/sbin /usr/local/bin /usr/local/sbin /opt/homebrew/bin";

bool is_system_folder(std::string_view folder, const Host& host) {
  if (has_word(kSystemFolders, folder)) return true;
  const std::string path = host.variable("PATH").value_or("");
  const auto folders = split(path, ':');
  return folder.starts_with('/') && std::find(folders.begin(), folders.end(), folder) != folders.end();
}

}  // namespace

Session::Session(const Call& of_call, const Policy& policy, CallState& of_state)
    : call(of_call), state(of_state) {
  for (const Policy::Part& part : policy.parts) {
    declarations_.push_back(&part.unit->declarations);
    libraries.push_back(&part.unit->libraries);
  }
}

const Form* Session::form(std::string_view name) const {
  for (const Declarations* declarations : declarations_) {
    if (const Form* found = declarations->form(name)) return found;
  }
  return nullptr;
}

const OptionDeclaration* Session::usual_option(std::string_view name) const {
  // Only the built-in one counts, since another could take away the read of an argument.
  for (const Declaration* any : declarations_.front()->find("any")) {
    for (const OptionDeclaration& option : any->body().behaviour.options) {
      if (option.takes_value && is_spelled(option.names, name)) return &option;
    }
  }
  return nullptr;
}

std::vector<const Declaration*> Session::declarations_of(std::string_view program) const {
  std::vector<const Declaration*> all;
  for (const Declarations* declarations : declarations_) {
    const auto found = declarations->find(program);
    all.insert(all.end(), found.begin(), found.end());
  }
  if (!all.empty()) return all;
  // macOS finds `RM` as `rm`, and WSL runs `git.exe`.
  const std::string plain = lower(program.substr(0, program.size() - (program.ends_with(".exe") ? 4 : 0)));
  return plain == program ? all : declarations_of(plain);
}

std::optional<Outcome> Session::start_declared(const std::string& name, const Invocation& invocation,
                                               const std::optional<std::string>& foreign_path) {
  std::optional<Outcome> outcome;
  for (const Declaration* declaration : declarations_of(name)) {
    Outcome one = run_by_declaration(*this, {name, foreign_path, declaration}, invocation);
    outcome = outcome ? Outcome{state.carry(outcome->output, one.output.flow)} : std::move(one);
  }
  return outcome;
}

/// The path of the program, unless it is one that the system or the user installed.
std::optional<Value> Session::local_program(const Invocation& invocation) {
  const Value& word = invocation.words[0].value;
  if (contains(word.text, '/')) {
    const Value path = state.locate(word, invocation.scope);
    return is_system_folder(parent_path(path.text), state.host()) ? std::nullopt : std::optional(word);
  }
  const auto* bound = state.analysis().variable(invocation.scope.environment, "PATH");
  if (bound == nullptr || !*bound) return std::nullopt;
  for (const std::string_view folder : split((*bound)->text, ':')) {
    const Value candidate{join_path(folder.empty() ? "." : folder, word.text)};
    if (is_system_folder(folder, state.host())) continue;
    if (state.kind(candidate, invocation.scope) == FileKind::file) return candidate;
  }
  return std::nullopt;
}

Outcome Session::start(const Invocation& invocation) {
  if (invocation.words.empty()) return {};
  const Value& word = invocation.words[0].value;
  const std::string name(base_name(word.text));
  const auto command = static_cast<CommandId>(state.analysis().commands.size());
  const std::optional<Value> path = local_program(invocation);
  const auto foreign_path = path ? std::optional(path->text) : std::nullopt;

  auto outcome = start_declared(name, invocation, foreign_path);
  const bool is_declared = outcome.has_value();
  if (!is_declared) outcome = run_by_declaration(*this, {name, foreign_path, nullptr}, invocation);

  if (!path && !contains(name, kHole)) return std::move(*outcome);

  Invocation inner = invocation;
  inner.scope = nested(invocation.scope);
  inner.scope.command = command;
  inner.shell = nullptr;
  if (contains(name, kHole)) {
    state.unseen_code("the program's name is not known", inner.scope, word.flow);
    // An unset variable, as in `$SUDO make`, leaves the next word as the program.
    inner.words = inner.words.subspan(1);
    if (word.may_vanish && word.text.size() == 1)
      outcome->output = state.carry(outcome->output, start(inner).output.flow);
  } else {
    const Value output = follow_executable(*this, *path, inner);
    // A link to a program, or a copy of one, is that program under another name.
    const auto original = is_declared ? std::nullopt : state.disk_path_of(state.peek(*path, inner.scope));
    if (const auto same = original ? start_declared(std::string(base_name(*original)), inner, foreign_path)
                                   : std::nullopt) {
      outcome = same;
    }
    outcome->output = state.carry(outcome->output, output.flow);
  }
  return *outcome;
}

Value Session::run_shell(const Value& code, const std::optional<Value>& input, const Scope& scope) {
  return follow_code(*this, {.role = Role::shell, .source = code, .input = input, .scope = nested(scope)})
      .output;
}

Value Session::run_program(const std::vector<Value>& words, const std::optional<Value>& input,
                           const Scope& scope) {
  std::vector<Argument> arguments;
  arguments.reserve(words.size());
  for (const Value& word : words) arguments.push_back({word, scope.span});
  return start({arguments, input, nested(scope)}).output;
}

namespace {

Language language_of(Role role) {
  static_assert(static_cast<int>(Role::patch) - static_cast<int>(Role::python) ==
                static_cast<int>(Language::patch));
  return static_cast<Language>(static_cast<int>(role) - static_cast<int>(Role::python));
}

/// Whether the language can do anything at all, so that not seeing the code is a finding.
bool is_general(Role role) {
  return role != Role::awk && role != Role::sed && role != Role::sql && role != Role::patch;
}

bool is_wholly_unknown(const Value& code) {
  const std::string_view text = trim(code.text);
  return !text.empty() && text.find_first_not_of(std::string_view("\0 \t\r\n", 5)) == text.npos;
}

void record_eval(CallState& state, const GivenCode& code, Flow from) {
  if (code.role == Role::sql || code.role == Role::patch) return;
  const std::string language(split_words(kRoleWords)[static_cast<std::size_t>(code.role)]);
  state.record(EffectKind::eval, {language}, code.scope, is_general(code.role) ? from : Flow::none);
}

Outcome unseen(CallState& state, const GivenCode& code, std::string_view why) {
  if (code.role == Role::sql) state.record(EffectKind::sql, Value::unknown(), code.scope, code.source.flow);
  if (is_general(code.role)) state.unseen_code(why, code.scope, code.source.flow);
  return {Value::unknown(code.input ? code.input->flow : Flow::none)};
}

Outcome follow_text(Session& session, GivenCode code) {
  if (code.role == Role::shell) {
    const Script script{
        std::move(code.source),       std::move(code.parameters), std::move(code.input), code.scope, false,
        std::move(code.shell_options)};
    return code.shell != nullptr ? code.shell->follow(script) : follow_shell(script, session.state, session);
  }
  const Flow input = code.input ? code.input->flow : Flow::none;
  const Snippet snippet{language_of(code.role), std::move(code.source), std::move(code.parameters), input,
                        code.scope};
  const Flow added = follow_snippet(snippet, session.libraries, session.state, session);
  return {Value::unknown(session.state.flows().merge(input, added))};
}

Outcome follow_disk_file(Session& session, GivenCode code, DiskFile file) {
  using Problem = FileText::Problem;
  Outcome opaque{Value::unknown(code.input ? code.input->flow : Flow::none)};
  if (file.contents.problem == Problem::too_large && code.role == Role::shell) {
    throw LimitExceeded("A script is larger than " + std::to_string(kMaxScriptBytes) + " bytes.");
  }
  if (file.contents.problem == Problem::not_regular &&
      session.state.host().kind(std::string(file.path)) != FileKind::folder) {
    return unseen(session.state, code, "it comes from a pipe or a device");
  }
  if (file.edited && file.contents && code.role == Role::shell)
    return unseen(session.state, code, "the call edits the script first");
  auto& open = session.open_scripts;
  // A script may call itself with other arguments, but once is enough to see what it does.
  if (!file.contents || file.is_binary || std::count(open.begin(), open.end(), file.path) > 1) return opaque;
  if (++session.scripts_followed > kMaxScripts) {
    throw LimitExceeded("The call runs scripts more than " + std::to_string(kMaxScripts) + " times.");
  }
  // What the call itself appended to the file is not held to the standard of a project's scripts.
  code.scope.in_disk_script = code.scope.in_disk_script || code.source.text.size() == 1;
  code.scope.script = file.path;
  code.source = {std::move(file.contents.text)};
  open.push_back(file.path);
  Outcome outcome = follow_text(session, std::move(code));
  open.pop_back();
  return outcome;
}

}  // namespace

Outcome follow_code(Session& session, GivenCode code) {
  CallState& state = session.state;
  if (code.role == Role::code) return unseen(state, code, "seatbelt does not read its language");
  if (auto file = state.look_behind(code.source)) {
    record_eval(state, code, code.source.flow);
    return follow_disk_file(session, std::move(code), std::move(*file));
  }
  if (is_wholly_unknown(code.source)) return unseen(state, code, "it is known only at run time");
  // A value that is put into visible code does not make the code itself downloaded.
  const bool is_foreign =
      code.source.text.starts_with(kHole) || contains(code.source.text, std::string{'\n', kHole});
  record_eval(state, code, is_foreign ? code.source.flow : Flow::none);
  return follow_text(session, std::move(code));
}

Outcome follow_script(Session& session, GivenCode code) {
  const Value path = code.source;
  if (auto files = session.state.listed_files(path, code.scope)) {
    Outcome all{Value::unknown()};
    for (Value& file : *files) {
      code.source = std::move(file);
      all.output = session.state.carry(all.output, follow_script(session, code).output.flow);
    }
    return all;
  }
  code.source = session.state.read(path, code.scope);
  const bool is_out_of_reach = code.scope.remote || !session.state.locate(path, code.scope).is_known();
  if (is_out_of_reach && is_wholly_unknown(code.source) && !contains(base_name(path.text), kHole)) {
    // A script with a name is no more unseen in a folder that cannot be looked at than one that does not
    // exist.
    record_eval(session.state, code, code.source.flow);
    return {Value::unknown()};
  }
  return follow_code(session, std::move(code));
}

Value follow_executable(Session& session, const Value& path, const Invocation& invocation) {
  CallState& state = session.state;
  const Value contents = state.peek(path, invocation.scope);
  const auto file = state.look_behind(contents);
  const std::string& text = file ? file->contents.text : contents.text;
  if (file ? !file->contents || file->is_binary : is_wholly_unknown(contents)) {
    state.record(EffectKind::eval, {"program"}, invocation.scope, state.read(path, invocation.scope).flow);
    return {};
  }

  std::vector<Value> words;
  const std::string_view first_line = std::string_view(text).substr(0, text.find('\n'));
  if (first_line.starts_with("#!")) {
    for (const std::string_view word : split_words(first_line.substr(2)))
      words.push_back({std::string(word)});
  }
  const bool has_interpreter = !words.empty();
  words.push_back(path);
  for (const Argument& word : invocation.words.subspan(1)) words.push_back(word.value);
  if (!has_interpreter) {
    return follow_script(session, {Role::shell, path, std::move(words), invocation.input, invocation.scope})
        .output;
  }
  // An interpreter that seatbelt does not follow still runs what may be a download.
  state.record(EffectKind::eval, {"program"}, invocation.scope,
               file ? state.read(path, invocation.scope).flow : Flow::none);
  return session.run_program(words, invocation.input, invocation.scope);
}

}  // namespace seatbelt
