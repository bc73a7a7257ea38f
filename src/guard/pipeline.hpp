// One event of an agent, from the payload to the answer, with everything that it stores.
#pragma once

#include <chrono>
#include <ctime>
#include <functional>

#include "agents/protocol.hpp"
#include "host/host.hpp"

namespace seatbelt {

struct Timing {
  std::time_t now = std::time(nullptr);
  /// When the hook began.
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  /// Told before the classifier is asked, so that the hook can put off its deadline.
  std::function<void()> before_classifier;
};

/// `host` must be the real machine. The answer is never an `ask` for an agent that cannot ask.
Answer answer_event(const Payload& payload, const Host& host, const Timing& timing = {});

}  // namespace seatbelt
