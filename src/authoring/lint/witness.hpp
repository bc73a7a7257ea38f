// Typical effects for a target. Wildcards are filled with text that no policy names, so a rule that
// matches all witnesses of a target is taken to match whatever that target does.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "effect/effect.hpp"
#include "engine/judge.hpp"
#include "engine/policy.hpp"

namespace seatbelt::lint {

struct Witness {
  /// A command line, an absolute path, a host or a name.
  std::string text;
  std::uint16_t port = 0;
  bool is_folder = false;
};

struct Witnesses {
  std::vector<Witness> list;
  /// False if the target has members that the list does not stand for.
  bool is_complete = true;
};

/// `folder` is what the target's path is relative to.
Witnesses witnesses_of(const Target& target, syntax::Type type, const Policy& policy,
                       const std::string& folder);

struct Probe {
  Analysis analysis;
  /// The effect that the witness stands for. A command or a read may have others.
  EffectId effect = 0;
  Verdict verdict;
  std::vector<Meeting> meetings;
};

Probe probe(const Witness& witness, EffectKind kind, const Policy& policy, const std::string& folder);

}  // namespace seatbelt::lint
