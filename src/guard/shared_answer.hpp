// One judgement for a call, however many hook entries an agent runs for it.
#pragma once

#include <ctime>
#include <optional>
#include <string>

#include "agents/protocol.hpp"
#include "host/host.hpp"
#include "host/shared_file.hpp"

namespace seatbelt {

/// The user, a project and the administrator may each have registered the hook. The process that comes first
/// judges, counts, saves and logs; the others wait for it, and repeat its answer.
class SharedAnswer {
 public:
  /// Waits while another process holds the same call. For a user who has only ever had one entry, this costs
  /// one system call and shares nothing.
  SharedAnswer(const Payload& payload, const Host& host);

  /// The answer that another entry gave just now, unless this one has had it, which makes this a new call.
  std::optional<Answer> take(std::time_t now) const;
  void give(const Answer& answer) const;
  /// The call has run. False if another entry has said so already.
  bool end() const;

 private:
  const Payload& payload_;
  std::string path_, digest_;
  std::optional<SharedFile> file_;
};

/// Removes the answers about calls that never ran.
void expire_answers(const Host& host, std::time_t now);

}  // namespace seatbelt
