// HTTP through the system's curl, which keeps TLS out of the hook's own binary.
#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace seatbelt::classifier {

using Deadline = std::chrono::steady_clock::time_point;

/// Throws Failure if the deadline has passed.
std::chrono::milliseconds time_until(Deadline deadline);

struct HttpRequest {
  std::string url;
  /// Each as `name: value`. They reach curl through a pipe, never by its arguments or variables.
  std::vector<std::string> headers;
  std::string body;
};

/// Whether the URL's host is this machine.
bool is_loopback(const std::string& url);

/// Posts JSON and returns the body of a successful reply. It retries what the makers' own clients
/// retry, as far as the deadline allows, and follows no redirect. Throws Failure.
std::string post_json(const HttpRequest& request, Deadline deadline);

}  // namespace seatbelt::classifier
