#include "commands/session.hpp"

#include <algorithm>

#include "commands/code.hpp"
#include "commands/program.hpp"
#include "effect/limits.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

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

Session::Session(const Call& of_call, const Policy& policy, Machine& on_machine)
    : call(of_call), machine(on_machine) {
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
    outcome = outcome ? Outcome{machine.carry(outcome->output, one.output.flow)} : std::move(one);
  }
  return outcome;
}

/// The path of the program, unless it is one that the system or the user installed.
std::optional<Value> Session::local_program(const Invocation& invocation) {
  const Value& word = invocation.words[0].value;
  if (contains(word.pattern, '/')) {
    const Value path = machine.locate(word, invocation.scope);
    return is_system_folder(parent_path(path.pattern), machine.host()) ? std::nullopt : std::optional(word);
  }
  const auto* bound = machine.analysis().variable(invocation.scope.environment, "PATH");
  if (bound == nullptr || !*bound) return std::nullopt;
  for (const std::string_view folder : split((*bound)->pattern, ':')) {
    const Value candidate{join_path(folder.empty() ? "." : folder, word.pattern)};
    if (is_system_folder(folder, machine.host())) continue;
    if (machine.kind(candidate, invocation.scope) == FileKind::file) return candidate;
  }
  return std::nullopt;
}

Outcome Session::start(const Invocation& invocation) {
  if (invocation.words.empty()) return {};
  const Value& word = invocation.words[0].value;
  const std::string name(base_name(word.pattern));
  const auto command = static_cast<CommandId>(machine.analysis().commands.size());
  const std::optional<Value> path = local_program(invocation);
  const auto foreign_path = path ? std::optional(path->pattern) : std::nullopt;

  auto outcome = start_declared(name, invocation, foreign_path);
  const bool is_declared = outcome.has_value();
  if (!is_declared) outcome = run_by_declaration(*this, {name, foreign_path, nullptr}, invocation);

  if (!path && !contains(name, kHole)) return std::move(*outcome);

  Invocation inner = invocation;
  inner.scope = nested(invocation.scope);
  inner.scope.command = command;
  inner.shell = nullptr;
  if (contains(name, kHole)) {
    machine.unseen_code("the program's name is not known", inner.scope, word.flow);
    // An unset variable, as in `$SUDO make`, leaves the next word as the program.
    inner.words = inner.words.subspan(1);
    if (word.may_vanish && word.pattern.size() == 1)
      outcome->output = machine.carry(outcome->output, start(inner).output.flow);
  } else {
    const Value output = follow_executable(*this, *path, inner);
    // A link to a program, or a copy of one, is that program under another name.
    const auto original = is_declared ? std::nullopt : machine.disk_path_of(machine.peek(*path, inner.scope));
    if (const auto same = original ? start_declared(std::string(base_name(*original)), inner, foreign_path)
                                   : std::nullopt) {
      outcome = same;
    }
    outcome->output = machine.carry(outcome->output, output.flow);
  }
  return *outcome;
}

Value Session::run_shell(const Value& code, const std::optional<Value>& input, const Scope& scope) {
  return follow_code(*this, {.role = Role::shell, .text = code, .input = input, .scope = nested(scope)})
      .output;
}

Value Session::run_program(const std::vector<Value>& words, const std::optional<Value>& input,
                           const Scope& scope) {
  std::vector<Argument> arguments;
  arguments.reserve(words.size());
  for (const Value& word : words) arguments.push_back({word, scope.span});
  return start({arguments, input, nested(scope)}).output;
}

}  // namespace seatbelt
