// What the policies say about one call. Nothing here writes, asks the classifier or counts denials.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "effect/analysis.hpp"
#include "effect/call.hpp"
#include "engine/judge.hpp"
#include "guard/layers.hpp"
#include "host/host.hpp"

namespace seatbelt {

/// It points into the Layers that it was made with.
struct Assessment {
  enum class Cause : std::uint8_t { rule, limit, broken_policy };

  /// As the verdict, with two differences. A limit or a broken policy raises it to `ask`. And it is
  /// `allow` only if `set approve on` lets the call skip the agent's prompt; otherwise that is `pass`.
  Decision decision = Decision::pass;
  Cause cause = Cause::rule;
  /// Those of the stage that decided. The verdict's traces are those of all stages.
  Analysis analysis;
  Verdict verdict;
  /// Filled if `Detail::meetings` was asked for.
  std::vector<Meeting> meetings;
  /// The untrusted file that made the verdict stricter, or the one that would have loosened it.
  std::string tightened_by, not_loosened_by;
  /// The effects from this one on follow a read that is stopped. Their targets may hold what it
  /// read, so they are never shown or stored.
  EffectId first_hidden = ~EffectId{0};

  /// The effect that decided, and its ruling.
  const Effect& effect() const { return analysis.effects[verdict.effect]; }
  const Ruling& ruling() const { return verdict.rulings[verdict.effect]; }
  /// The rule behind the decision; null for `pass`, a limit or a broken policy.
  const Rule* rule() const {
    return cause == Cause::rule && decision != Decision::pass ? ruling().rule : nullptr;
  }
};

enum class Detail : std::uint8_t { verdict, meetings };

Assessment assess(const Call& call, const Layers& layers, const Host& host, const History& history,
                  Detail detail = Detail::verdict);

/// One list for each effect.
std::vector<std::vector<Meeting>> meetings_by_effect(const Assessment& assessment);

/// Whether the `read-only` pack would allow the call.
bool is_read_only(const Situation& situation);

/// A call of the shell tool, as the agent would send it from that folder.
Call shell_call(std::string command, const std::string& folder, Agent agent = Agent::claude);

}  // namespace seatbelt
