// The bounds on the work of judging one call. docs/limits.md lists them for users.
#pragma once

#include <cstddef>
#include <stdexcept>

namespace seatbelt {

inline constexpr std::size_t kMaxPayloadBytes = 16U << 20U;
inline constexpr std::size_t kMaxCommandBytes = 2U << 20U;
inline constexpr std::size_t kMaxScriptBytes = 1U << 20U;
inline constexpr std::size_t kMaxPolicyBytes = 4U << 20U;
/// Syntax inside syntax, and commands that run commands.
inline constexpr std::size_t kMaxNesting = 200;
/// Words that one word may become through braces or globs.
inline constexpr std::size_t kMaxExpansion = 20'000;
/// Values that one variable or word may be known to have; more become one unknown value.
inline constexpr std::size_t kMaxAlternatives = 64;
inline constexpr std::size_t kMaxScripts = 2'000;
inline constexpr std::size_t kMaxEffects = 200'000;
/// Folder entries looked at below a recursive effect.
inline constexpr std::size_t kMaxTreeEntries = 20'000;

/// Ends the analysis of a call, which then gets at least `ask`. The message names the limit.
struct LimitExceeded : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace seatbelt
