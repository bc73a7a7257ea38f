// The bounds on the work of judging one call. docs/limits.md lists them for users.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace seatbelt {

inline constexpr std::size_t kMaxPayloadBytes = 16U << 20U;
inline constexpr std::size_t kMaxCommandBytes = 2U << 20U;
inline constexpr std::size_t kMaxScriptBytes = 1U << 20U;
/// The `configure` of GNU coreutils has 2 MB.
inline constexpr std::size_t kMaxShellScriptBytes = 4U << 20U;
/// A script in another language than the shell's.
inline constexpr std::size_t kMaxProgramBytes = 16U << 20U;
inline constexpr std::size_t kMaxPolicyBytes = 4U << 20U;
/// A file whose lines are told apart by what they give away.
inline constexpr std::size_t kMaxSettingsBytes = 1U << 20U;
/// Text that one call searches for credentials. A file past it counts as holding one.
inline constexpr std::size_t kMaxSearchedBytes = 256U << 20U;

/// Syntax inside syntax, and commands that run commands.
inline constexpr std::size_t kMaxNesting = 200;
/// Words that one word may become through braces or globs.
inline constexpr std::size_t kMaxExpansion = 20'000;
/// Values that one variable or word may be known to have; more become one unknown value.
inline constexpr std::size_t kMaxAlternatives = 64;
inline constexpr std::size_t kMaxScripts = 2'000;
inline constexpr std::size_t kMaxEffects = 200'000;
/// Of one folder that is listed whole. Host::patience bounds the walk of a tree.
inline constexpr std::size_t kMaxTreeEntries = 2'000'000;

/// Ends the analysis of a call, which then gets at least `ask`. The message names the limit.
struct LimitExceeded : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Counts one level of syntax while it lives. Throws LimitExceeded past kMaxNesting.
class Nesting {
 public:
  explicit Nesting(unsigned& depth) : depth_(depth) {
    if (depth >= kMaxNesting)
      throw LimitExceeded("The code is nested more than " + std::to_string(kMaxNesting) + " levels deep.");
    ++depth;
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  unsigned& depth_;
};

/// Bounds the text that loops, calls and variables make of a short source.
class Budget {
 public:
  /// Counts a step that handles so many bytes. Throws LimitExceeded when too much has been counted.
  void spend(std::size_t bytes) {
    spent_ += kStepBytes + bytes;
    if (spent_ > kBytes) throw LimitExceeded("The code takes too many steps to follow.");
  }
  /// Time to stop repeating loops, so that the rest of the code can still be followed.
  bool is_low() const { return spent_ > kBytes / 16; }

 private:
  static constexpr std::size_t kStepBytes = 128, kBytes = 256U << 20U;
  std::size_t spent_ = 0;
};

}  // namespace seatbelt
