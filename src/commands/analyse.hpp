#pragma once

#include "effect/analysis.hpp"
#include "effect/call.hpp"
#include "engine/policy.hpp"
#include "host/host.hpp"

namespace seatbelt {

/// Everything that the call would do, by the policy's declarations. Runs no part of it.
/// The first effect is always the `tool` effect.
Analysis analyse(const Call& call, const Policy& policy, const Host& host);

}  // namespace seatbelt
