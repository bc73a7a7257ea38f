// One shell while its code is being followed: what every part of the interpreter shares.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "analysis/bash/interpreter/state.hpp"
#include "analysis/bash/syntax/ast.hpp"
#include "analysis/state/operations.hpp"
#include "base/hash.hpp"
#include "base/override.hpp"
#include "effect/limits.hpp"

namespace seatbelt::bash {

/// Runs through the combinations of values that one command may see. The command is followed once for
/// each, and asks `pick` wherever it meets several possibilities.
class Choices {
 public:
  /// Past `most` combinations, one run takes the last possibility of every fork, then each fork goes through
  /// its own alone, and a last run widens them all. With 0 there is only that last run.
  explicit Choices(std::size_t most) : most_(most), phase_(most == 0 ? Phase::widened : Phase::combining) {}

  /// Which of `count` possibilities this run takes; nothing if it must stand for them all.
  std::optional<std::size_t> pick(std::size_t count);
  /// Moves to the next run, if there is one.
  bool advance();
  bool is_first_run() const { return run_ == 0; }

 private:
  enum class Phase : std::uint8_t { combining, together, alone, widened };
  struct Fork {
    std::size_t taken = 0;
    std::size_t count = 0;
  };

  bool next_combination();
  bool next_alone();

  std::size_t most_;
  Phase phase_;
  /// The forks that this run has met, then those of the run before that it is to meet again.
  std::vector<Fork> forks_;
  std::size_t next_fork_ = 0;
  std::size_t run_ = 0;
  /// For each different fork, the way on which it was first met. It is the last on that way.
  std::vector<std::vector<Fork>> ways_;
  std::size_t next_way_ = 0;
};

/// The slots that every shell has. An option is on if its slot holds text.
enum FixedSlot : std::uint8_t {
  kFolder,
  kFolderStack,
  kParameters,
  kOptionLetter,
  kErrExit,
  kNoUnset,
  kNoGlob,
  kAllExport,
  kXTrace,
  kDotGlob,
  kExtGlob,
  kGlobStar,
  kNoCaseGlob,
  kNoCaseMatch,
  kLastPipe,
  /// The shell is zsh. It has both values where that is not known.
  kZsh,
  /// An associative array of code, by signal.
  kTraps,
  kFirstNamedSlot
};

/// Each has names of its own.
enum class SlotKind : std::uint8_t { variable, function, alias, input };

/// Where the code that is being followed came from.
struct Origin {
  /// What the holes in it stand for.
  Value holes;
  /// Its spans are those of the call's text.
  bool is_call_text = false;
  bool in_disk_script = false;
  std::string_view script;
};

struct ShellFunction {
  const Statement* body = nullptr;
  Origin origin;
};

struct CallFrame {
  const Statement* body = nullptr;
  /// Those of the shell when it was called.
  unsigned forks = 0;
  unsigned chained = 0;
  std::uint32_t doubts = 0;
  /// What its local variables hide.
  std::unordered_map<SlotId, Alternatives> hidden;
};

struct Loop {
  JoinPoint breaks;
  JoinPoint continues;
  bool is_outside_subshell = false;
};

/// Where `return` or `exit` leads.
struct Ending {
  JoinPoint successes;
  JoinPoint failures;

  void add(Exits exits, const Joiner& joiner) {
    successes.add(std::move(exits.success), joiner);
    failures.add(std::move(exits.failure), joiner);
  }
  Exits take(const Joiner& joiner) { return {successes.take(joiner), failures.take(joiner)}; }
};

/// A shell or subshell.
struct ShellProcess {
  Ending exits;
  /// Kept apart, so that a trap sees only the values that exist once it is set.
  Ending trapped_exits;
  Ending* returns = nullptr;
  /// It is a subshell inside a function, so `return` ends it.
  bool is_in_function = false;
  std::vector<Loop*> loops;
};

/// What a descriptor is open on.
struct OpenFile {
  enum class Kind : std::uint8_t { terminal, nothing, capture, file, text };
  Kind kind = Kind::terminal;
  Transcript::Capture capture = 0;
  /// Holds the contents, if they can be read.
  std::optional<SlotId> input;
  Value path;
  bool appends = false;
  /// The file is yet to be created or emptied.
  bool untouched = false;
};

/// One number has several streams after an `exec` that may not have run.
struct OpenDescriptor {
  int number = 0;
  std::size_t stream = 0;
};

/// A `>(...)`, which is followed once it is known what was written to it.
struct Consumer {
  const List* statements = nullptr;
  Value path;
  State state;
  Origin origin;
  std::vector<OpenDescriptor> descriptors;
};

/// The environment as of `seen`, so that only later changes need binding.
struct ExportCache {
  Slots seen;
  Environment environment = Environment::inherited;
  std::unordered_set<SlotId> bound;
  /// Exported variables with several values, which are bound for each command.
  std::vector<SlotId> varying;
};

/// The names of the slots.
class SlotNames {
 public:
  SlotId slot_of(std::string_view name, SlotKind kind = SlotKind::variable);
  /// Nothing if the shell has never used the name.
  std::optional<SlotId> find(std::string_view name, SlotKind kind) const;
  std::string_view name_of(SlotId slot) const { return names_[slot - kFirstNamedSlot].first; }
  SlotKind kind_of(SlotId slot) const { return names_[slot - kFirstNamedSlot].second; }
  bool is_variable(SlotId slot) const {
    return slot >= kFirstNamedSlot && kind_of(slot) == SlotKind::variable && is_identifier(name_of(slot));
  }
  std::size_t size() const { return names_.size(); }

 private:
  struct Hash {
    std::size_t operator()(std::string_view name) const { return quick_hash(name); }
  };

  std::forward_list<std::string> texts_;
  /// By kind.
  std::array<std::unordered_map<std::string_view, SlotId, Hash>, 4> ids_;
  std::vector<std::pair<std::string_view, SlotKind>> names_;
};

/// Every function that some path has defined, numbered from 1.
class FunctionTable {
 public:
  std::size_t define(const Statement& body, const Origin& origin);
  const ShellFunction& at(std::size_t number) const { return all_[number - 1]; }
  std::size_t size() const { return all_.size(); }

 private:
  std::vector<ShellFunction> all_;
  std::unordered_map<const Statement*, std::size_t> numbers_;
};

/// The functions and aliases that are running.
struct CallStack {
  std::vector<CallFrame> frames;
  std::vector<SlotId> aliases;
  /// How often each function has been called with the same words while widening.
  std::unordered_map<std::string, unsigned> widened;
};

/// What the descriptors are open on.
struct FileTable {
  std::vector<OpenFile> streams;
  /// How many streams must outlast their commands, because of `exec`.
  std::size_t kept_streams = 0;
  std::vector<OpenDescriptor> descriptors;
  std::vector<Consumer> consumers;
};

/// What encloses the command at hand. Each is changed through an Override.
struct Context {
  /// How many enclosing commands test the status, which turns `set -e` off.
  unsigned tested = 0;
  /// How many follow `&&` or `||`.
  unsigned chained = 0;
  /// How many are pipelines or in the background.
  unsigned forks = 0;
  unsigned arithmetic_depth = 0;
  /// How its last substitution ended.
  std::optional<Truth> substitution_status;
  /// The words at hand are those of a test, which can show that a variable is not empty.
  bool in_test = false;
  /// Recursion has been cut short, so no test is certain.
  bool distrusts_tests = false;
  /// Inside a substitution that is being followed again, for other values of its command.
  bool in_repeated_substitution = false;
  /// The statement has been followed before, past the exact budget.
  bool is_revisited = false;
  /// The variable that is being assigned. It does not recall its own forgotten values, which would double
  /// them.
  std::string_view assigned;
};

/// What loops and branches have done.
struct Progress {
  /// How many commands may have skipped what follows.
  std::size_t jumps = 0;
  /// The words that each costly `for` has had while widening.
  std::set<std::pair<const Statement*, std::string>> items;
  /// The further runs that programs with several values have had while widening.
  std::size_t skimmed_runs = 0;
  /// The data of inputs that were too long to follow line by line.
  Flow unread = Flow::none;
};

/// The code that the shell was given.
struct ShellProgram {
  /// `$0`, and the file that it names.
  Value name{"bash"};
  std::string_view file;
  std::forward_list<Ast> trees;
  bool uses_last_argument = false;
  /// It has used `enable -n`, so no builtin can be relied on.
  bool lacks_builtins = false;
};

/// Bounds the work of following one shell.
class StepBudget {
 public:
  /// Throws LimitExceeded past the limit.
  void charge(std::size_t steps = 1);
  void charge_bytes(std::size_t bytes);
  /// Long code may take a step for each of its bytes, so that length alone never meets the limit.
  void charge_parsing(std::size_t bytes);
  std::size_t steps() const { return steps_; }

 private:
  std::size_t steps_ = 0;
  std::size_t longest_code_ = 0;
};

struct Interpreter {
  Interpreter(CallState& of_call, Launcher& of_launcher, const Scope& in_scope);

  CallState& call_state;
  Launcher& launcher;
  FlowGraph& flows;
  Transcript transcript;
  Joiner joiner{flows, transcript};

  State state{.reach = Reach::possible};
  /// Of the statement at hand, but with the folder and environment that the shell started with.
  Scope scope;
  Origin origin;
  Context context;
  Choices* choices = nullptr;
  ShellProcess* process = nullptr;

  ShellProgram program;
  SlotNames names;
  FunctionTable functions;
  CallStack calls;
  FileTable files;
  ExportCache exports;
  Progress progress;
  StepBudget budget;
};

/// Which of `count` possibilities this run of the command takes; see Choices.
std::optional<std::size_t> pick(Interpreter& shell, std::size_t count);
Value pick_value(Interpreter& shell, std::vector<Value> values);
/// One of the slot's possibilities, to which the rest of this run keeps.
Binding choose(Interpreter& shell, SlotId slot);
bool is_on(Interpreter& shell, FixedSlot option);
bool is_surely_on(const Interpreter& shell, FixedSlot option);
bool may_be_zsh(const Interpreter& shell);
/// Where the shell is not known this follows the command as both, so ask only where they differ.
bool is_zsh(Interpreter& shell);
/// From here on the shell may be either.
void doubt_dialect(Interpreter& shell);

/// The current state as the end of a command.
Exits finish(const Interpreter& shell, Truth succeeds = Truth::yes);
/// The same, but outside scripts on disk the other outcome is still judged.
Exits finish_supposing(const Interpreter& shell, Truth succeeds);
State supposed(const Interpreter& shell, State state);
Truth status_of(const Exits& exits);
/// Sends the paths to the end of the shell or subshell.
void leave_process(Interpreter& shell, Exits exits);

/// So much has been done that loops and choices are followed less exactly.
bool is_past_exact_budget(const Interpreter& shell);
/// In a script on disk, that also widens every choice, and the text that is written to files.
inline bool is_widening(const Interpreter& shell) {
  return shell.origin.in_disk_script && is_past_exact_budget(shell);
}
/// The tree lasts as long as the shell.
const List& parse_code(Interpreter& shell, std::string code, Grammar grammar = Grammar::script);

/// See Scope::uncertain.
bool is_uncertain(const Interpreter& shell);
/// The scope of an effect that happens now. Without `exports` it lacks the shell's own environment.
Scope current_scope(Interpreter& shell, bool exports = true);

/// Follows `run`, which gives Exits, once for each combination of the values that it asks for.
/// If it `starts_program`, each value is taken even in a script that is skimmed.
template <class Run>
Exits for_each_combination(Interpreter& shell, const Run& run, bool starts_program = false) {
  constexpr std::size_t kMostInScripts = 8;
  // Substitutions inside substitutions would multiply the runs. The first has seen each of their values.
  std::size_t most = shell.origin.in_disk_script ? kMostInScripts : kMaxAlternatives;
  if (is_widening(shell)) most = starts_program ? 1 : 0;
  if (shell.context.in_repeated_substitution && is_past_exact_budget(shell)) most = 0;
  Choices choices(most);
  const Override active(shell.choices, &choices);
  const State before = shell.state;
  Exits all = run();
  for (std::size_t runs = 1; choices.advance(); ++runs) {
    // Joining costs more with each run that has left values of its own, until they are widened.
    shell.budget.charge(1 + (runs <= kMaxAlternatives ? runs / 4 : 1));
    shell.state = before;
    all = shell.joiner.join(all, run());
  }
  return all;
}

}  // namespace seatbelt::bash
