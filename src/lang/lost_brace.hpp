// Finds a missing or a stray brace. Parsing notices one only much later, often at the end of the file.
#pragma once

#include <memory>
#include <optional>

#include "lang/diagnostic.hpp"

namespace seatbelt {

/// If the file's braces do not pair up: the first place where they disagree with its indentation.
std::optional<Diagnostic> find_lost_brace(const std::shared_ptr<const Source>& source);

}  // namespace seatbelt
