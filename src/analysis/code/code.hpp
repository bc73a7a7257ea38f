// Finds the effects of code in languages other than the shell's.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "analysis/state/call_state.hpp"
#include "analysis/state/operations.hpp"
#include "effect/limits.hpp"
#include "policy/catalog/library.hpp"

namespace seatbelt {

/// Records the code's effects, but not the `eval` of the code itself, and returns the data that it
/// adds to its standard output.
Flow follow_snippet(const GivenCode& snippet, std::span<const Libraries* const> libraries, CallState& state,
                    Launcher& launcher);

// The project's own modules, in Python and JavaScript.

bool is_module_name(std::string_view path, Language language);
/// The file, with links resolved, that an import of that name in the scope's script would load.
std::optional<std::string> module_file(std::string_view name, Language language, const Scope& scope,
                                       CallState& state);
/// The names that the code may import, found without parsing it.
std::vector<std::string> imported_names(std::string_view code, Language language);
/// The project's files that the file imports.
const std::vector<std::string>& imports_of(const std::string& file, Language language, Scope scope,
                                           CallState& state);
/// Whether the conversation has written or changed any module.
bool has_authored_module(Language language, const CallState& state);
/// The shortest chain of imports from the file to one that the conversation wrote or changed, without the
/// first and last to first. Nothing if there is none.
std::optional<std::vector<std::string>> imports_to_authored(const std::string& file, Language language,
                                                            const Scope& scope, CallState& state);

}  // namespace seatbelt

namespace seatbelt::code {

/// The process that a snippet runs in, and the readers of each language, which record its effects.
struct Process {
  const GivenCode& snippet;
  std::span<const Libraries* const> libraries;
  CallState& state;
  Launcher& launcher;
  /// The snippet's, as the code has changed it so far.
  Scope scope = snippet.scope;
  /// The data that has reached standard output.
  Flow output = Flow::none;
  /// What the code has put in place of the standard input of the programs that it starts.
  std::optional<Value> input;
  /// The code at hand is the project's test suite, which is followed only to see what it calls.
  bool is_muted = false;

  Flow merge(Flow a, Flow b) const { return state.flows().merge(a, b); }
  void print(Flow data) { output = merge(output, data); }
  /// A piece of the snippet's code, as a value.
  Value quote(std::string_view text) const { return snippet.source.with(text); }
  /// Runs shell code whose output is the snippet's own.
  void run_shell(const Value& code, const std::optional<Value>& fed = std::nullopt) {
    print(launcher.run_shell(code, fed, scope).flow);
  }
  void set_variable(const Value& name, const Value& value) {
    if (name.is_known() && !name.text.empty())
      scope.environment = state.analysis().bind(scope.environment, name.text, value);
  }
  Value home() const {
    const std::optional<Value>* const changed = state.analysis().variable(scope.environment, "HOME");
    return changed != nullptr && *changed ? **changed : Value{state.host().home()};
  }
  void unseen_code(Flow from) const { state.unseen_code("it is put together at run time", scope, from); }
};

/// Python and JavaScript, by their syntax trees.
void follow_tree(Process& process);
/// Perl, Ruby and PHP, by their tokens.
void follow_tokens(Process& process);
void follow_awk(Process& process);
void follow_sed(Process& process);
void follow_sql(Process& process, const Value& code);
void follow_patch(Process& process);

}  // namespace seatbelt::code
