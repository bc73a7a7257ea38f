// The targets of rules, sets and conditions, compiled.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/flat.hpp"
#include "policy/catalog/command_pattern.hpp"
#include "policy/rules/index.hpp"
#include "policy/syntax/syntax.hpp"

namespace seatbelt {

/// Targets of `connect` and `send`: `example.com`, `*.example.com` or `10.0.0.0/8`, with an optional port.
struct Domain {
  /// A glob in lower case or, for a network, the 16 bytes of its address as IPv6.
  std::string host;
  /// For a network: how many leading bits count.
  std::optional<std::uint8_t> bits;
  /// 0 for any.
  std::uint16_t port = 0;
};

Domain parse_domain(std::string_view text);
/// Whether `host` is an address whose first `bits` are those of `network`.
bool is_in_network(const std::string& host, std::string_view network, unsigned bits);

using syntax::ComputedSet;

struct Target {
  enum class Kind : std::uint8_t { any, unknown, set, command, path, host, network, name };
  /// What a path's glob starts from.
  enum class Anchor : std::uint8_t { root, home, policy_folder };

  Kind kind = Kind::any;
  Anchor anchor = Anchor::root;
  /// For a set. A policy's own set may hide the computed one; see Policy::computed_set.
  syntax::Type type = syntax::Type::paths;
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

// Chooses the keys under which the targets of one index are filed.

/// A path goes under its last segment until that is crowded, as by "a/src", "b/src" and many more.
/// Then an earlier segment serves, so that a lookup does not return them all.
class KeyPicker {
 public:
  /// Whatever the target matches has one of the added keys.
  void add_keys(const Target& target, Keys& keys);

 private:
  std::unordered_map<Key, std::uint32_t> loads_;
};

}  // namespace seatbelt
