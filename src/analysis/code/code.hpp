// Finds the effects of code in languages other than the shell's.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/state/call_state.hpp"
#include "policy/catalog/library.hpp"

namespace seatbelt {

/// Those with libraries come first, in the order of library::kLanguageWords.
enum class Language : std::uint8_t { python, javascript, perl, ruby, php, awk, sed, sql, patch };

/// How code starts other code. Each returns the standard output of what it started.
class Launcher {
 public:
  virtual ~Launcher() = default;
  virtual Value run_shell(const Value& code, const std::optional<Value>& input, const Scope& scope) = 0;
  virtual Value run_program(const std::vector<Value>& words, const std::optional<Value>& input,
                            const Scope& scope) = 0;
};

struct Snippet {
  Language language = Language::python;
  /// May have holes, where the shell put in something unknown.
  Value code;
  /// The script's name, then its arguments.
  std::vector<Value> parameters;
  /// Standard input.
  Flow input = Flow::none;
  Scope scope;
};

/// Records the code's effects, but not the `eval` of the code itself, and returns the data that it
/// adds to its standard output.
Flow follow_snippet(const Snippet& snippet, std::span<const Libraries* const> libraries, CallState& state,
                    Launcher& launcher);

}  // namespace seatbelt

namespace seatbelt::code {

// The process that a snippet runs in, and the readers of each language, which record its effects.

struct Process {
  const Snippet& snippet;
  std::span<const Libraries* const> libraries;
  CallState& state;
  Launcher& launcher;
  /// The snippet's, as the code has changed it so far.
  Scope scope = snippet.scope;
  /// The data that has reached standard output.
  Flow output = Flow::none;
  /// What the code has put in place of the standard input of the programs that it starts.
  std::optional<Value> input;

  Flow merge(Flow a, Flow b) const { return state.flows().merge(a, b); }
  void print(Flow data) { output = merge(output, data); }
  /// A piece of the snippet's code, as a value.
  Value quote(std::string_view text) const { return snippet.code.with(text); }
  /// Runs shell code whose output is the snippet's own.
  void run_shell(const Value& code, const std::optional<Value>& fed = std::nullopt) {
    print(launcher.run_shell(code, fed, scope).flow);
  }
  void set_variable(const Value& name, const Value& value) {
    if (name.is_known() && !name.text.empty())
      scope.environment = state.analysis().bind(scope.environment, name.text, value);
  }
  void unseen_code(Flow from) const { state.unseen_code("it is put together at run time", scope, from); }
};

/// Counts one level of syntax while it lives. Throws LimitExceeded past kMaxNesting.
class Nesting {
 public:
  explicit Nesting(unsigned& depth);
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  unsigned& depth_;
};

/// Bounds the text that loops, calls and variables make of a short source.
class Budget {
 public:
  /// Counts a step that handles so many bytes. Throws LimitExceeded when too much has been counted.
  void spend(std::size_t bytes);
  /// Time to stop repeating loops, so that the rest of the code can still be followed.
  bool is_low() const { return spent_ > kBytes / 16; }

 private:
  static constexpr std::size_t kBytes = 256U << 20U;
  std::size_t spent_ = 0;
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
