// `set requires`: the oldest seatbelt that a policy is written for.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>

#include "policy/syntax/diagnostic.hpp"

namespace seatbelt {

using Version = std::array<long long, 3>;

/// One to three numbers with dots between them, in double quotes or not.
std::optional<Version> parse_version(std::string_view typed);

/// Reports it if the file requires a later version than this one. It goes by tokens alone, since the rest
/// may follow a later grammar.
bool requires_newer(const std::shared_ptr<const Source>& source, Diagnostics& diagnostics);

}  // namespace seatbelt
