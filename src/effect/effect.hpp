// One thing that a call would do. Rules judge effects, one at a time.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "effect/command.hpp"
#include "effect/selection.hpp"
#include "effect/value.hpp"
#include "text/span.hpp"

namespace seatbelt {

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

/// As policies spell them, in the order of EffectKind.
inline constexpr std::array<std::string_view, 12> kEffectNames{
    "run", "read", "write", "delete", "connect", "send", "push", "sql", "getenv", "print", "eval", "tool"};

constexpr std::string_view name_of(EffectKind kind) { return kEffectNames[static_cast<std::size_t>(kind)]; }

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
  std::string resolved;
  /// For a write that copies a file or a tree unchanged: the source, absolute.
  std::string copy_of;
  /// 0 if unknown.
  std::uint16_t port = 0;
  /// It applies to the whole tree at the target or, with a selection, at each selected path.
  bool recursive = false;
  /// A write that keeps what the file holds: appending, `touch`, `mkdir`, `chmod`.
  bool appends = false;
  /// The path is on another machine or in a container, so the local disk says nothing about it.
  bool remote = false;
  /// Found in a script on disk: `unknown` does not match it, and doubt does not restrict it.
  bool definite_only = false;
  /// It touches only the selected paths. The target is then `root/` and a hole, standing for any
  /// of them, and `unknown` does not match it.
  std::shared_ptr<const Selection> selection;
  /// The data that reaches it.
  Flow from = Flow::none;
  /// The command that causes it; for `run`, the command itself.
  CommandId command = kNoCommand;
  /// The part of the call's command text that causes it; empty for other tools.
  Span span;
  /// For people: the script that it was found in, or why code cannot be seen.
  std::string note;
};

}  // namespace seatbelt
