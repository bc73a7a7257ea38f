// Finds and loads the policies that apply in a folder, and says which of them the user trusts.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/strings.hpp"
#include "effect/analysis.hpp"
#include "guard/trust.hpp"
#include "host/host.hpp"
#include "policy/rules/policy.hpp"

namespace seatbelt {

class Listings;

enum class Trust : std::uint8_t {
  /// The administrator's or the user's own.
  implied,
  /// What it has gained since it was pinned, if anything, can only tighten.
  pinned,
  /// It was pinned, but has since changed in a way that could loosen more.
  changed,
  none,
};

/// One policy file that exists, with those that it uses.
struct PolicyFile {
  std::string path;
  Layer layer = Layer::project;
  unsigned nearness = 0;
  Trust trust = Trust::implied;
  Loaded loaded;

  bool is_trusted() const { return trust == Trust::implied || trust == Trust::pinned; }
  bool is_broken() const { return has_errors(loaded.diagnostics); }
  /// Whether it says what programs or functions do.
  bool declares() const;
};

/// To judge by one policy alone: `Layers{.stages = {{policy}}, .project = folder}`.
struct Layers {
  struct Stage {
    Policy policy;
    /// The file that this stage adds to the one before, or of which it adds what is not pinned.
    std::string untrusted;
    /// That file declares programs or functions, so the call must be analysed again.
    bool declares = false;
  };
  /// The first holds all that is trusted, and each later one an untrusted file more. A call gets the
  /// strictest of their verdicts, so an untrusted file loosens nothing, not even another one.
  std::vector<Stage> stages;
  /// The folder of the set `project`; empty if there is none.
  std::string project;
  /// In the order loaded, broken ones included.
  std::vector<PolicyFile> files;
  /// The policies of the folders that a call reaches into join them.
  bool are_open = false;

  /// The source of every setting.
  const Policy& trusted() const { return stages.front().policy; }
  /// Every rule that compiled, trusted or not.
  const Policy& all() const { return stages.back().policy; }
};

/// Loads the built-in, administrator's and user's policies, and the `.seatbelt` files in and above
/// each of `folders`. The first of those is where the conversation began, and gives the project.
Layers load_layers(const std::vector<std::string>& folders, const Host& host);

/// A policy of the user or a project.
struct NearerPolicy {
  LoadRequest request;
  bool needs_trust = true;
};

// The steps of `load_layers`. The fixed ones are the built-in and the administrator's.
Layers fixed_layers(const std::vector<std::string>& folders, const Host& host);
std::vector<NearerPolicy> nearer_policies(const std::vector<std::string>& folders, const Host& host);
void add_policies(Layers& layers, const std::vector<NearerPolicy>& policies, const Host& host);

/// The layers with the policies of the other folders in which the call touches a file or runs a command, each
/// for its folder alone. Null if there are none. Those in and above `folder` are loaded already.
std::shared_ptr<const Layers> with_folder_policies(const Layers& layers, const Analysis& analysis,
                                                   std::string_view folder, Listings& listings);

/// Removes the parts of that layer and nearness and all nearer ones, but no built-in part.
void drop_from(Policy& policy, Layer layer, unsigned nearness);
/// Under `set mode audit`: the layers without the file that says so and those nearer than it.
std::optional<Layers> enforced_layers(const Layers& layers);

/// The git root of the folder, or else the folder; empty in place of the home folder or one above it.
std::string project_of(const std::string& folder, const Host& host);
/// The `.seatbelt` files in and above the folders, from far to near, with links in their folders resolved.
std::vector<std::string> project_policies(const std::vector<std::string>& folders, const Host& host);

constexpr std::string_view name_of(Layer layer) {
  constexpr std::array<std::string_view, 4> kNames{"administrator", "built-in", "user", "project"};
  return kNames[static_cast<std::size_t>(layer)];
}

struct RuleInForce {
  const Rule* rule = nullptr;
  Layer layer = Layer::builtin;
  /// If not, it can only tighten.
  bool is_trusted = true;
  /// If not, `set mode audit` only logs it.
  bool is_enforced = true;
};

/// In the order loaded. The result points into the layers.
std::vector<RuleInForce> rules_in_force(const Layers& layers);

}  // namespace seatbelt
