// Why a call is stopped, in words for the model and the user. Never quotes a policy's source.
#pragma once

#include <string>

#include "effect/call.hpp"
#include "engine/unit.hpp"
#include "guard/assess.hpp"
#include "guard/layers.hpp"

namespace seatbelt {

/// `FILE:LINE`, printable.
std::string place_of(const Rule& rule);
/// The rule's name, or else its place.
std::string label_of(const Rule& rule);

/// Which part of the call, which rule in which file, why, and the safer way. Empty unless it is stopped.
std::string reason_for(const Call& call, const Assessment& assessment, const Layers& layers);

}  // namespace seatbelt
