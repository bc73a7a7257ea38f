// One-off approvals, for agents that cannot ask: the hook stores a request, `seatbelt approve` turns
// it into a grant, and the hook uses the grant up.
#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <vector>

#include "guard/storage.hpp"
#include "host/host.hpp"

namespace seatbelt {

inline constexpr std::time_t kRequestLifetime = kDay;
inline constexpr std::time_t kGrantLifetime = 10 * kMinute;

struct ApprovalRequest {
  /// A SHA-256 of the call, its folder and what it was stopped for.
  std::string key;
  std::string agent, folder;
  /// Both redacted.
  std::string call, reason;
  /// The refusal's entry in the log.
  std::string entry;
  /// What the user types: the start of the key.
  std::string code;
};

class Approvals {
 public:
  Approvals(const Host& host, std::time_t now);

  /// Returns the request's code, or nothing if it cannot be stored.
  std::optional<std::string> request(const ApprovalRequest& request) const;
  /// The newest first.
  std::vector<ApprovalRequest> waiting() const;
  /// Throws std::system_error.
  void grant(const ApprovalRequest& request) const;
  /// True for only one call, however many race for the grant.
  bool use_grant(const std::string& key) const;

 private:
  void expire() const;

  const Host& host_;
  std::string folder_;
  std::time_t now_;
};

}  // namespace seatbelt
