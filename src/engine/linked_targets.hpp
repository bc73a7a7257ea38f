// The path targets that name a symbolic link, or a path behind one. A restriction on such a target
// also covers the place that the link leads to.
#pragma once

#include <map>
#include <string>

#include "engine/facts.hpp"

namespace seatbelt {

/// For each such target, its absolute glob with the links before the first wildcard resolved.
using LinkedTargets = std::map<const Target*, std::string>;

/// Looks at the disk for each target, and so leaves out the many that are shipped.
LinkedTargets find_linked_targets(const Facts& facts);

}  // namespace seatbelt
