// One command while its effects are worked out. Each family of roles has a file that reads and adds to it.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "commands/arguments.hpp"
#include "commands/session.hpp"
#include "machine/devices.hpp"

namespace seatbelt {

/// Values in a role. Only roles that take a run of words, such as `run...`, have more than one.
struct Binding {
  Role role = Role::text;
  Flags<Refinement> refinements;
  std::vector<Argument> words;
  /// It comes from the environment or from `does`, so it is not the code that the command is given.
  bool implied = false;

  bool is(Refinement refinement) const { return refinements.has(refinement); }
  const Value& value() const { return words.front().value; }
};

struct Step {
  Session& session;
  Machine& machine;
  const Invocation& invocation;
  const ParsedArguments& arguments;
  /// Its command is this one, and its folder follows `chdir`.
  Scope scope;
  Value remote_folder;
  /// In the order of the command line, then the implied ones. No forms are left.
  std::vector<Binding> bindings;
  Output output = Output::unspecified;

  /// The data of its own `run` effect.
  Flow self = Flow::none;
  /// The text of the files that it reads, one after the other; nothing if it reads none.
  std::optional<Value> files;
  /// The data of the files that it copies, moves, links or uploads.
  Flow carried = Flow::none;
  /// The data of the answers that it gets and of the variables that it reads.
  Flow received = Flow::none;
  /// What a `list` or a `search` finds.
  std::vector<Argument> listed;
  /// The output of the commands and code that it starts; nothing if it starts none.
  std::optional<Outcome> started;

  bool is(Trait trait) const { return arguments.traits.has(trait); }
  bool has(Role role) const {
    return std::any_of(bindings.begin(), bindings.end(),
                       [&](const Binding& binding) { return binding.role == role; });
  }
  bool input_is(Role role) const {
    const auto slot = arguments.latest(&Behaviour::input);
    return !slot.empty() && slot[0].role == role;
  }
  Flow input_flow() const { return invocation.input ? invocation.input->flow : Flow::none; }
  Flow files_flow() const { return files ? files->flow : Flow::none; }
  bool is_recursive(const Binding& binding) const {
    return is(Trait::recursive) || binding.is(Refinement::recursive);
  }

  /// Where a binding has its effect: here, or on the other machine.
  Scope scope_of(const Binding& binding) const {
    Scope where = scope;
    if (is(Trait::remote) || binding.is(Refinement::remote)) {
      where.remote = true;
      where.folder = remote_folder;
    }
    return where;
  }
};

/// Whether a file name means standard input or output.
inline bool is_standard_stream(const Value& path) {
  return path.pattern == "-" || descriptor_named(path.pattern) == 0;
}

}  // namespace seatbelt
