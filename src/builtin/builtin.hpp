// stdlib/ and policies/, compiled at build time and used in place.
#pragma once

#include "engine/policy.hpp"

namespace seatbelt {

/// The built-in layer alone, with every pack ready for `use`.
Policy builtin_policy();

}  // namespace seatbelt
