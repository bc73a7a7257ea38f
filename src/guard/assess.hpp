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

  /// The effect that decided, and its ruling.
  const Effect& effect() const { return analysis.effects[verdict.effect]; }
  const Ruling& ruling() const { return verdict.rulings[verdict.effect]; }
};

enum class Detail : std::uint8_t { verdict, meetings };

Assessment assess(const Call& call, const Layers& layers, const Host& host, const History& history,
                  Detail detail = Detail::verdict);

/// A call of the shell tool, as the agent would send it from that folder.
Call shell_call(std::string command, const std::string& folder, Agent agent = Agent::claude);

}  // namespace seatbelt
