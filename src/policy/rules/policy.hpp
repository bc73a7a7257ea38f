// The rules in force: compiled units in their layers, and how a policy file joins them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/host.hpp"
#include "policy/rules/unit.hpp"
#include "policy/syntax/syntax.hpp"

namespace seatbelt {

/// Rules of `administrator` cannot be overridden; the rest run from far to near.
enum class Layer : std::uint8_t { administrator, builtin, user, project };

/// Cheap to copy, so a call can be judged with and without some of its parts.
struct Policy {
  struct Part {
    const Unit* unit = nullptr;
    Layer layer = Layer::builtin;
    /// Among project files, higher is nearer. A pack shares the layer and nearness of its user.
    unsigned nearness = 0;
    /// What relative paths are relative to; empty for the current project.
    std::string folder;
    /// Keeps `unit` alive; null for a unit that is embedded in the binary.
    std::shared_ptr<flat::Arena> arena;
    bool is_trusted = true;
    /// For the policy of a folder that the call only reaches into: that folder. The part's rules judge only
    /// what happens there, and its settings do not count.
    std::string governed;

    /// The built-in layer, or a pack.
    bool is_shipped() const { return layer == Layer::builtin || !unit->pack.empty(); }
  };

  /// In the order loaded: built-in, administrator, user, then projects from far to near.
  std::vector<Part> parts;
  /// The packs that `use` can name.
  std::vector<const Unit*> packs;

  /// The value that wins among the parts up to the `nearest` layer: the administrator's, else the nearest.
  std::optional<std::string_view> setting(std::string_view name, Layer nearest = Layer::project) const;
  // A name means the nearest definition up to its user, who is one of the parts. So a new built-in name
  // changes no policy. But a definition hides a built-in one only within its own layer, and never from
  // a built-in rule or a pack.

  /// The part whose `let` is meant; null for a built-in set.
  const Part* owner_of_set(std::string_view name, const Part& user) const;
  ComputedSet computed_set(const Target& set, const Part& user) const;
  /// Calls `visit(part, targets)` for the set's `let` and for each of its `+=` items.
  template <class Visit>
  void for_each_definition(const Target& set, const Part& user, const Visit& visit) const {
    const Part* const owner = owner_of_set(set.text, user);
    for (const Part& part : parts) {
      for (const NamedSet& item : part.unit->sets_named(set.text)) {
        // The type can differ once the part that defined the set has been left out.
        if (item.type == set.type && owner_of_set(set.text, part) == owner) visit(part, item.targets);
      }
    }
  }
  /// The literal members of a built-in set, with what policies add to it. Exceptions are not applied.
  std::vector<const Target*> members_of(std::string_view builtin_set) const;
  bool has_name(std::string_view builtin_set, std::string_view name) const;
  /// Whether the user's policies have a rule of their own by that name, which it then means.
  bool hides_builtin_rule(std::string_view name, const Part& user) const;

  /// Of all the parts, in their order. If it has none, those of its name in lower case and without `.exe`.
  std::vector<const Declaration*> declarations_of(std::string_view program) const;
};

/// The built-in layer alone, with every pack ready for `use`.
Policy builtin_policy();

/// Reads a policy file and those that it uses, checks them, and adds them to a policy.
struct LoadRequest {
  std::string path;
  Layer layer = Layer::project;
  unsigned nearness = 0;
  /// If set, only regular `.seatbelt` files inside this folder may be read.
  std::optional<std::string> confined_to;
  /// Stands in for the file at `path`.
  std::optional<std::string> text;
  /// Receives the compiled policy; null for an arena of its own.
  std::shared_ptr<flat::Arena> arena;
};

struct Loaded {
  /// The file and every file that it uses, as far as they could be read.
  std::vector<syntax::File> files;
  Diagnostics diagnostics;
  /// A quick hash of their texts.
  std::uint64_t digest = 0;
};

/// Checks and compiles files that are parsed already, and adds them as `part`, after the packs that they
/// use. If `diagnostics` holds errors, it returns null and leaves `policy` as it was.
const Unit* add_unit(Policy& policy, std::span<const syntax::File> files, Policy::Part part,
                     flat::Arena& arena, Diagnostics& diagnostics);

/// Reads and parses the file and those that it uses. No later step of loading looks at the host.
Loaded read_policy(const LoadRequest& request, const Host& host);
/// Compiles what was read into the last part of `policy`. Otherwise it adds the errors and returns false.
bool add_policy(Policy& policy, Loaded& loaded, const LoadRequest& request);
/// Both steps. Leaves `policy` as it was if there are errors.
Loaded load(Policy& policy, const LoadRequest& request, const Host& host);

}  // namespace seatbelt
