// Text that may be only partly known, and where its data came from.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "text/glob.hpp"

namespace seatbelt {

/// A node of the call's data-flow graph (effect/flow.hpp).
enum class Flow : std::uint32_t { none = 0 };

struct Value {
  /// The text, with kHole for each run that is unknown.
  std::string pattern;
  Flow flow = Flow::none;
  /// A hole comes from a variable that may be unset or empty.
  bool may_vanish = false;

  static Value unknown(Flow flow = Flow::none) { return {std::string(1, kHole), flow}; }

  bool is_known() const { return pattern.find(kHole) == std::string::npos; }
  /// Whether none of it is known.
  bool is_hole() const { return pattern.size() == 1 && pattern[0] == kHole; }
  /// The text, if all of it is known.
  std::optional<std::string_view> known() const {
    return is_known() ? std::optional<std::string_view>(pattern) : std::nullopt;
  }
  /// Other text from the same origin.
  Value with(std::string_view text) const { return {std::string(text), flow, may_vanish}; }
  /// Unknown text from the same origin.
  Value blurred() const { return with({&kHole, 1}); }
  bool operator==(const Value&) const = default;
};

}  // namespace seatbelt
