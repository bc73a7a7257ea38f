// What declared programs and library functions both do, so that `cp -r` and `shutil.copytree`, or `curl`
// and `requests`, cannot come to differ.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/state/call_state.hpp"
#include "policy/catalog/vocabulary.hpp"

namespace seatbelt {

/// A copy, a move or a link.
struct Transfer {
  enum class Kind : std::uint8_t { copy, move, link };

  Kind kind = Kind::copy;
  Value source;
  /// Where the source is.
  Scope scope;
  /// A copy takes a whole folder.
  bool recursive = false;
};

/// How the source is read. Recursion does nothing to a plain file, and a move takes a folder whole without
/// it.
FileAccess access_for(const Transfer& transfer, const CallState& state);
/// Puts `contents`, which were read from the source, at the destination or, with `into_folder`, inside it.
void carry_out(const Transfer& transfer, const Value& contents, const Value& destination, bool into_folder,
               const Scope& there, CallState& state);

/// Deleting all that a folder holds, with what lies below, is judged as deleting the folder. `entry` is one
/// of them.
void remove_folder_of(const Value& entry, const Scope& scope, CallState& state);

struct Request {
  /// A URL, or `[user@]host[:port]`.
  Value address;
  /// For an address that names none.
  std::optional<Value> port;
  /// Each HTTP method that it may have.
  std::vector<Value> methods;
  std::optional<Flow> body;
  Flow headers = Flow::none;
  /// Data that goes along if the request is a send.
  Flow rest = Flow::none;
};

/// Connects, and sends if the request has a body or a method that may change something. Returns the answer.
Flow make_request(const Request& request, const Scope& scope, CallState& state);

struct Outcome {
  /// Standard output. Whoever started the code routes it to a pipe, a file or the model.
  Value output;
  Truth succeeds = Truth::maybe;
};

class CallingShell;

/// A command on its way to being started.
struct Invocation {
  /// The program, then its arguments.
  std::span<const Argument> words;
  std::optional<Value> input;
  /// Its span is the whole command's, and its command is the enclosing one.
  Scope scope;
  /// Null if another program starts it.
  CallingShell* shell = nullptr;
};

/// Code on its way to being followed.
struct GivenCode {
  Language language = Language::shell;
  /// A hole inside a word is an unknown part of that word; a hole in place of a statement is unseen code.
  /// It may stand for a file on disk.
  Value source;
  /// `$0`, then the arguments. With none, `source` keeps the caller's.
  std::vector<Value> parameters;
  /// Standard input; nothing if no pipe or redirection feeds it.
  std::optional<Value> input;
  Scope scope;
  /// Set if it runs in the calling shell.
  CallingShell* shell = nullptr;
  /// The options that a new shell starts with, as `set -o` and `shopt` name them.
  std::vector<std::string> shell_options;
  /// The code is the call's own command text, so effects get their own spans and not the scope's.
  bool is_call_text = false;
  /// A program built it for its own `eval`, so any data in it may be code.
  bool is_built = false;
  /// Each line is a statement.
  bool by_line = false;
  /// A runner loads it and calls its tests, after these files, which may hold fixtures.
  bool is_test = false;
  std::vector<std::string> preludes;
  /// With no source: gets the name of each function that the one prelude exports, and a call of it with
  /// unknown arguments to make or not.
  std::function<void(std::string_view, const std::function<void()>&)> try_function;

  Flow input_flow() const { return input ? input->flow : Flow::none; }
};

/// The shell in which a command stands, for `eval` and `source`.
class CallingShell {
 public:
  virtual ~CallingShell() = default;
  /// Follows the code with this shell's variables, functions and folder, and keeps its changes.
  virtual Outcome follow(const GivenCode& code) = 0;
};

/// How code in any language starts programs and other code.
class Launcher {
 public:
  virtual ~Launcher() = default;
  /// Records the command and its effects. The first command that it adds to the analysis is this one.
  virtual Outcome start(const Invocation& invocation) = 0;
  /// In a process of its own, unless it has a calling shell.
  virtual Outcome follow(GivenCode code) = 0;

  // These two start a child of the scope, and return its standard output.
  Value run_program(const std::vector<Value>& words, const std::optional<Value>& input, const Scope& scope);
  Value run_shell(const Value& code, const std::optional<Value>& input, const Scope& scope);
};

/// As CallState::look_behind, up to the size that the language allows. Throws LimitExceeded past it.
std::optional<DiskFile> look_behind_code(const Value& source, Language language, const CallState& state);

bool is_wholly_unknown(const Value& code);
/// Records that the code runs, without following it.
void record_eval(const GivenCode& code, Flow from, CallState& state);
/// Records the `eval`, and hands the code to `read` with the text of any file that it stands for.
/// Code that cannot be seen is recorded as such.
Outcome open_code(GivenCode code, CallState& state, const std::function<Outcome(GivenCode)>& read);

}  // namespace seatbelt
