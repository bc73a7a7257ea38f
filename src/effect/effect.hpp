// One thing that a call would do, and the command that causes it. Rules judge effects, one at a time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/enums.hpp"
#include "base/strings.hpp"
#include "effect/shared.hpp"
#include "effect/value.hpp"

namespace seatbelt {

/// From the most lenient to the strictest. `pass` means that no rule matched.
enum class Decision : std::uint8_t { pass, allow, review, ask, deny };

inline constexpr auto kDecisions = vocabulary<Decision>({{Decision::pass, "pass"},
                                                         {Decision::allow, "allow"},
                                                         {Decision::review, "review"},
                                                         {Decision::ask, "ask"},
                                                         {Decision::deny, "deny"}});

constexpr std::string_view name_of(Decision decision) { return kDecisions.word(decision); }

// A started program with its arguments parsed: what command patterns are matched against.

/// An index into Analysis::commands.
using CommandId = std::uint32_t;
inline constexpr CommandId kNoCommand = ~CommandId{0};

/// The exported variables that the call has changed up to some point; see Analysis::variable.
enum class Environment : std::uint32_t { inherited = 0 };

struct Option {
  /// Every declared spelling, separated by spaces ("-f --force"), or the typed one if it is undeclared.
  std::string names;
  std::optional<Value> value;
  bool declared = false;
  /// For an undeclared option: the operand that follows it, which may be its value.
  std::optional<std::uint32_t> next_operand;
};

/// What a command discards that git has not committed or merged.
struct Stakes {
  /// With `unknown` it may be more than `files`.
  enum class Extent : std::uint8_t { undeclared, known, unknown };

  Extent extent = Extent::undeclared;
  std::vector<std::string> files;

  void add(bool is_known) { extent = std::max(extent, is_known ? Extent::known : Extent::unknown); }
};

/// Where something happens, other than in this machine's files: a host, a cluster, an account.
struct Place {
  struct Name {
    /// Such as `context` or `server`. Several names of one kind are alternatives.
    std::string kind;
    /// A hole if it is not known.
    std::string text;
    /// For people: the option, variable or file that gave it. Empty for a default.
    std::string origin;
  };
  std::vector<Name> names;
};

struct Command {
  /// The program's base name as typed, then its other declared names, separated by spaces.
  /// Holds a hole if the name is unknown.
  std::string names;
  /// Started by a path outside the system's program folders, as in `./git`: no loosening pattern
  /// matches it unless the pattern spells that path.
  std::optional<std::string> foreign_path;
  /// The declared subcommands, outermost first, each as its names separated by spaces.
  std::vector<std::string> subcommands;
  std::vector<Option> options;
  std::vector<Value> operands;
  /// Operands from this index on were not parsed for options, as the words after `sudo`.
  std::optional<std::uint32_t> unparsed_from;
  /// The first operand stands where a subcommand belongs, but is not a declared one.
  bool undeclared_subcommand = false;
  bool declared = false;
  /// It only shows help, or what it would do.
  bool dry_run = false;
  /// The command that encloses it, for `under`.
  CommandId parent = kNoCommand;
  /// Absolute, or starting with a hole.
  Shared<Value> folder;
  /// The branch that an earlier command of the call checked out there, if any.
  Shared<Value> branch;
  Environment environment = Environment::inherited;
  /// It runs on another machine or in a container.
  bool remote = false;
  /// It may write files that no effect names.
  bool is_opaque = false;
  Span span;
  /// What is known of its standard input.
  SharedText input;
  /// For a search: the option which, with a name after it, leaves that file out.
  SharedText exclusion;
  Stakes stakes;
  /// Its own, without those of the commands around it.
  std::vector<Place> places;
  /// The program and its arguments, expanded and in order.
  std::vector<Value> words;
};

enum class EffectKind : std::uint8_t {
  run,
  read,
  write,
  remove,
  connect,
  send,
  push,
  sql,
  getenv,
  print,
  eval,
  tool
};

inline constexpr auto kEffects = vocabulary<EffectKind>({{EffectKind::run, "run"},
                                                         {EffectKind::read, "read"},
                                                         {EffectKind::write, "write"},
                                                         {EffectKind::remove, "delete"},
                                                         {EffectKind::connect, "connect"},
                                                         {EffectKind::send, "send"},
                                                         {EffectKind::push, "push"},
                                                         {EffectKind::sql, "sql"},
                                                         {EffectKind::getenv, "getenv"},
                                                         {EffectKind::print, "print"},
                                                         {EffectKind::eval, "eval"},
                                                         {EffectKind::tool, "tool"}});

constexpr std::string_view name_of(EffectKind kind) { return kEffects.word(kind); }

struct Effect {
  EffectKind kind = EffectKind::run;
  /// read, write, delete: a normalised path, absolute or starting with a hole.
  /// connect, send: a host in lower case, or an address in its standard form. Every send comes
  ///   with a connect of its own.
  /// sql: one statement in lower case, without comments, its tokens one space apart.
  /// eval: the language, or a hole for code that cannot be seen.
  /// getenv: the name, or `*` for the whole environment.  push: the branch.  tool: its name.
  /// run: the program's name; patterns match `command`.  print: empty.
  Value target;
  /// The path with its links resolved, if that differs.
  SharedText resolved;
  /// For a write that copies a file or a tree unchanged: the source, absolute.
  SharedText copy_of;
  /// For a send whose method and URL are known, and which carries no file's data: a digest of those two.
  std::uint64_t request = 0;
  /// For a statement that a library runs: the host of its database, if it has one.
  SharedText server;
  /// 0 if unknown.
  std::uint16_t port = 0;
  /// It applies to the whole tree at the target or, with a selection, at each selected path.
  bool recursive = false;
  /// A write that keeps what the file holds: appending, `touch`, `mkdir`, `chmod`.
  bool appends = false;
  /// A delete whose files live on under another name.
  bool moves = false;
  /// A delete of files that the call does not name one by one.
  bool sweeps = false;
  /// A write that changes a part of the file.
  bool edits = false;
  /// A read that copies a file to the same place in another work tree of its repository.
  bool to_worktree = false;
  /// The path is on another machine or in a container, so the local disk says nothing about it.
  bool remote = false;
  /// Found in a script on disk: `unknown` does not match it, and doubt does not restrict it.
  bool in_disk_script = false;
  /// A read whose lines go to a filter. What that leaves of them is a read of its own.
  bool is_filtered = false;
  /// It touches only the selected paths. The target is then `root/` and a hole, standing for any
  /// of them, and `unknown` does not match it.
  std::shared_ptr<const Selection> selection;
  /// A read of which only so much goes on.
  std::shared_ptr<const LineFilters> filters;
  /// The data that reaches it.
  Flow from = Flow::none;
  /// The command that causes it; for `run`, the command itself.
  CommandId command = kNoCommand;
  /// The part of the call's command text that causes it; empty for other tools.
  Span span;
  /// For people: the script that it was found in, or why code cannot be seen.
  SharedText note;
};

}  // namespace seatbelt
