// Counts a conversation's denials, and decides when the user must step in.
#pragma once

#include <array>
#include <cstdint>
#include <ctime>
#include <string_view>
#include <vector>

#include "guard/assess.hpp"
#include "policy/rules/policy.hpp"

namespace seatbelt {

/// Why every call that is not read-only asks.
enum class Pause : std::uint8_t { none, row, total, secrets, damage };

/// Completes "paused after ...".
constexpr std::string_view describe(Pause pause) {
  constexpr std::array<std::string_view, 5> kPhrases{"", "several denials in a row", "many denials",
                                                     "repeated attempts on secrets",
                                                     "damage to its stored state"};
  return kPhrases[static_cast<std::size_t>(pause)];
}

/// A threshold of 0 is never reached.
struct Thresholds {
  long long row = 3;
  long long total = 20;
  long long secret_minutes = 5;
};

Thresholds thresholds_of(const Policy& policy);

struct Denial {
  /// Digests of what the call was after, the same for every tool and spelling.
  std::vector<std::uint64_t> targets;
  bool is_on_secrets = false;
};

/// Also for a call that the classifier denied.
Denial denial_of(const Assessment& assessment);

struct Escalation {
  struct Attempt {
    std::uint64_t target = 0;
    /// The length of the row when it was last denied. A retry takes the row up from there.
    long long row = 0;
    long long calls_since = 0;
  };
  /// A call that goes through sets it to 0.
  long long row = 0;
  long long total = 0;
  /// Of the last denied attempt on secrets; 0 if there was none.
  std::time_t secrets_time = 0;
  /// The most recent last.
  std::vector<Attempt> attempts;
  Pause pause = Pause::none;

  /// Returns the threshold that this denial reaches, if any, and pauses for it.
  Pause count(const Denial& denial, const Thresholds& thresholds, std::time_t now);
  /// Notes a call that is not denied. An attempt is forgotten five calls after its denial.
  void count_call();
};

}  // namespace seatbelt
