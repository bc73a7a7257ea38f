// Why the model gave no verdict.
#pragma once

#include <chrono>
#include <stdexcept>
#include <string>

namespace seatbelt::classifier {

/// How long a service that failed is left alone, unless it names a time itself.
inline constexpr std::chrono::seconds kOutagePause{60};

/// The message completes "The classifier is unavailable for this call: ...".
struct Failure : std::runtime_error {
  explicit Failure(const std::string& cause, std::chrono::seconds pause = {})
      : runtime_error(cause), pause(pause) {}

  /// Zero if the cause lies in this call or its answer, so that the next call may fare better.
  std::chrono::seconds pause;
};

}  // namespace seatbelt::classifier
