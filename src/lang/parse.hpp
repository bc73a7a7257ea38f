#pragma once

#include <memory>

#include "lang/diagnostic.hpp"
#include "lang/syntax.hpp"

namespace seatbelt {

/// After a syntax error it goes on with the next item, so the tree holds the items that are whole.
syntax::File parse_policy(std::shared_ptr<const Source> source, Diagnostics& diagnostics);

}  // namespace seatbelt
