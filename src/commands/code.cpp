#include "commands/code.hpp"

#include <algorithm>

#include "effect/limits.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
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
  const std::string_view text = trim(code.pattern);
  return !text.empty() && text.find_first_not_of(std::string_view("\0 \t\r\n", 5)) == text.npos;
}

void record_eval(Machine& machine, const GivenCode& code, Flow from) {
  if (code.role == Role::sql || code.role == Role::patch) return;
  const std::string language(split_words(kRoleWords)[static_cast<std::size_t>(code.role)]);
  machine.record(EffectKind::eval, {language}, code.scope, is_general(code.role) ? from : Flow::none);
}

Outcome unseen(Machine& machine, const GivenCode& code, std::string_view why) {
  if (code.role == Role::sql) machine.record(EffectKind::sql, Value::unknown(), code.scope, code.text.flow);
  if (is_general(code.role)) machine.unseen_code(why, code.scope, code.text.flow);
  return {Value::unknown(code.input ? code.input->flow : Flow::none)};
}

Outcome follow_text(Session& session, GivenCode code) {
  if (code.role == Role::shell) {
    const Script script{
        std::move(code.text),         std::move(code.parameters), std::move(code.input), code.scope, false,
        std::move(code.shell_options)};
    return code.shell != nullptr ? code.shell->follow(script)
                                 : follow_shell(script, session.machine, session);
  }
  const Flow input = code.input ? code.input->flow : Flow::none;
  const Snippet snippet{language_of(code.role), std::move(code.text), std::move(code.parameters), input,
                        code.scope};
  const Flow added = follow_snippet(snippet, session.libraries, session.machine, session);
  return {Value::unknown(session.machine.flows().merge(input, added))};
}

Outcome follow_disk_file(Session& session, GivenCode code, DiskFile file) {
  using Problem = FileText::Problem;
  Outcome opaque{Value::unknown(code.input ? code.input->flow : Flow::none)};
  if (file.contents.problem == Problem::too_large && code.role == Role::shell) {
    throw LimitExceeded("A script is larger than " + std::to_string(kMaxScriptBytes) + " bytes.");
  }
  if (file.contents.problem == Problem::not_regular &&
      session.machine.host().kind(std::string(file.path)) != FileKind::folder) {
    return unseen(session.machine, code, "it comes from a pipe or a device");
  }
  if (file.edited && file.contents && code.role == Role::shell)
    return unseen(session.machine, code, "the call edits the script first");
  auto& open = session.open_scripts;
  // A script may call itself with other arguments, but once is enough to see what it does.
  if (!file.contents || file.is_binary || std::count(open.begin(), open.end(), file.path) > 1) return opaque;
  if (++session.scripts_followed > kMaxScripts) {
    throw LimitExceeded("The call runs scripts more than " + std::to_string(kMaxScripts) + " times.");
  }
  // What the call itself appended to the file is not held to the standard of a project's scripts.
  code.scope.definite_only = code.scope.definite_only || code.text.pattern.size() == 1;
  code.scope.script = file.path;
  code.text = {std::move(file.contents.text)};
  open.push_back(file.path);
  Outcome outcome = follow_text(session, std::move(code));
  open.pop_back();
  return outcome;
}

}  // namespace

Outcome follow_code(Session& session, GivenCode code) {
  Machine& machine = session.machine;
  if (code.role == Role::code) return unseen(machine, code, "seatbelt does not read its language");
  if (auto file = machine.look_behind(code.text)) {
    record_eval(machine, code, code.text.flow);
    return follow_disk_file(session, std::move(code), std::move(*file));
  }
  if (is_wholly_unknown(code.text)) return unseen(machine, code, "it is known only at run time");
  // A value that is put into visible code does not make the code itself downloaded.
  const bool is_foreign =
      code.text.pattern.starts_with(kHole) || contains(code.text.pattern, std::string{'\n', kHole});
  record_eval(machine, code, is_foreign ? code.text.flow : Flow::none);
  return follow_text(session, std::move(code));
}

Outcome follow_script(Session& session, GivenCode code) {
  const Value path = code.text;
  if (auto files = session.machine.listed_files(path, code.scope)) {
    Outcome all{Value::unknown()};
    for (Value& file : *files) {
      code.text = std::move(file);
      all.output = session.machine.carry(all.output, follow_script(session, code).output.flow);
    }
    return all;
  }
  code.text = session.machine.read(path, code.scope);
  const bool is_out_of_reach = code.scope.remote || !session.machine.locate(path, code.scope).is_known();
  if (is_out_of_reach && is_wholly_unknown(code.text) && !contains(base_name(path.pattern), kHole)) {
    // A script with a name is no more unseen in a folder that cannot be looked at than one that does not
    // exist.
    record_eval(session.machine, code, code.text.flow);
    return {Value::unknown()};
  }
  return follow_code(session, std::move(code));
}

Value follow_executable(Session& session, const Value& path, const Invocation& invocation) {
  Machine& machine = session.machine;
  const Value contents = machine.peek(path, invocation.scope);
  const auto file = machine.look_behind(contents);
  const std::string& text = file ? file->contents.text : contents.pattern;
  if (file ? !file->contents || file->is_binary : is_wholly_unknown(contents)) {
    machine.record(EffectKind::eval, {"program"}, invocation.scope,
                   machine.read(path, invocation.scope).flow);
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
  machine.record(EffectKind::eval, {"program"}, invocation.scope,
                 file ? machine.read(path, invocation.scope).flow : Flow::none);
  return session.run_program(words, invocation.input, invocation.scope);
}

}  // namespace seatbelt
