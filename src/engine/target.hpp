// The targets of rules, sets and conditions, compiled.
#pragma once

#include <cstdint>

#include "engine/command_pattern.hpp"
#include "engine/flat.hpp"
#include "engine/index.hpp"
#include "lang/syntax.hpp"

namespace seatbelt {

/// In the order of syntax::kPredefinedSets.
enum class ComputedSet : std::uint8_t { project, new_paths, unsaved, binary, config, state, none };

struct Target {
  enum class Kind : std::uint8_t { any, unknown, set, command, path, host, network, name };
  /// What a path's glob starts from.
  enum class Anchor : std::uint8_t { root, home, policy_folder };

  Kind kind = Kind::any;
  Anchor anchor = Anchor::root;
  ComputedSet computed = ComputedSet::none;
  bool itself = false;
  bool folders_only = false;
  /// As in Domain.
  std::uint8_t bits = 0;
  std::uint16_t port = 0;
  /// A set's name, a glob, or a network's address.
  flat::Text text;
  CommandPattern pattern;
};

struct TargetList {
  flat::List<Target> targets;
  /// Empty if the list is short.
  Index index;
};

struct Targets {
  TargetList included, excepted;
  /// `unsaved` is included, so the exceptions are cheaper to try first.
  bool asks_git = false;
};

Targets compile_targets(const syntax::Targets& targets, syntax::Type type, flat::Arena& arena);

}  // namespace seatbelt
