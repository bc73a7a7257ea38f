// An HTTP server on loopback that gives prepared replies and keeps the requests.
#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "host/files.hpp"

namespace seatbelt::testing {

struct ScriptedReply {
  static constexpr int kHangUp = -1;
  static constexpr int kNeverAnswer = -2;

  int status = 200;
  std::string body;
  /// Each ends in CRLF.
  std::string headers;
};

struct ReceivedRequest {
  /// The request line and the headers.
  std::string head;
  std::string body;
};

class ScriptedServer {
 public:
  /// The replies are given in turn, and then again from the first.
  explicit ScriptedServer(std::vector<ScriptedReply> replies);
  ScriptedServer(const ScriptedServer&) = delete;
  ScriptedServer& operator=(const ScriptedServer&) = delete;
  ~ScriptedServer();

  const std::string& url() const { return url_; }
  std::vector<ReceivedRequest> requests() const;

 private:
  void serve();

  std::vector<ScriptedReply> replies_;
  Descriptor listener_;
  std::string url_;
  mutable std::mutex mutex_;
  std::vector<ReceivedRequest> requests_;
  std::atomic<bool> stops_ = false;
  std::thread thread_;
};

}  // namespace seatbelt::testing
