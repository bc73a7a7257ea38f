// Why a call is stopped, in words for the model and the user. Never quotes a policy's source.
#pragma once

#include <string>
#include <vector>

#include "effect/call.hpp"
#include "engine/unit.hpp"
#include "guard/assess.hpp"
#include "guard/layers.hpp"

namespace seatbelt {

/// `FILE:LINE`, printable.
std::string place_of(const Rule& rule);
/// The rule's name, or else its place.
std::string label_of(const Rule& rule);
/// Its name and its place.
std::string cite(const Rule& rule);
/// As the rule is written, such as `default ask`.
std::string decision_of(const Rule& rule);

/// An effect with where it was found and what lies below it, printable and redacted.
std::string describe(const Call& call, const Assessment& assessment, EffectId id);
/// The text of the command that causes the effect, or else the tool's name; short, printable and redacted.
std::string part_of(const Call& call, const Effect& effect);
std::string note_on_broken(const PolicyFile& file);
/// A sentence for each limit, broken policy and untrusted policy that bears on the decision.
std::vector<std::string> notes_on(const Assessment& assessment, const Layers& layers);

/// Which part of the call, which rule in which file, why, and the safer way. Empty unless it is stopped.
std::string reason_for(const Call& call, const Assessment& assessment, const Layers& layers);

}  // namespace seatbelt
