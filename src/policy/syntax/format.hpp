// The one layout of a policy. Only blanks change: of the author's, single empty lines are kept.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "policy/syntax/diagnostic.hpp"

namespace seatbelt {

/// Nothing if the text has syntax errors. The result keeps a byte-order mark and CRLF line ends.
/// Throws std::logic_error if it would not read back as the same tokens and comments.
std::optional<std::string> format_policy(const std::shared_ptr<const Source>& source,
                                         Diagnostics& diagnostics);

}  // namespace seatbelt
