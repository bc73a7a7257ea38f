// What the operators of `${name...}` do to one value. Of a value with holes they keep what they can.
#pragma once

#include <optional>
#include <string_view>

#include "effect/value.hpp"

namespace seatbelt::bash {

/// `#`, `##`, `%` and `%%`.
Value strip(const Value& value, std::string_view operation, std::string_view pattern);
/// `/`, `//`, `/#` and `/%`. The replacement is escaped as a pattern is; a bare `&` in it is the match.
Value replace(const Value& value, std::string_view operation, std::string_view pattern,
              std::string_view replacement);
/// `^`, `^^`, `,`, `,,`, `~` and `~~`.
Value change_case(Value value, std::string_view operation, std::string_view pattern = {});
Value substring(const Value& value, long long offset, std::optional<long long> length);

}  // namespace seatbelt::bash
