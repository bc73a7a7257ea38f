#include "tests/support/scripted_server.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "base/format.hpp"
#include "base/strings.hpp"

namespace seatbelt::testing {
namespace {

ReceivedRequest receive(int connection) {
  std::string text;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = read(connection, buffer.data(), buffer.size())) > 0;) {
    text.append(buffer.data(), static_cast<std::size_t>(count));
    const auto end = text.find("\r\n\r\n");
    if (end == text.npos) continue;
    constexpr std::string_view kLength = "content-length:";
    const std::string head = lower(text.substr(0, end));
    const std::size_t length =
        contains(head, kLength) ? std::stoul(head.substr(head.find(kLength) + kLength.size())) : 0;
    if (text.size() >= end + 4 + length) return {text.substr(0, end), text.substr(end + 4)};
  }
  return {text};
}

}  // namespace

ScriptedServer::ScriptedServer(std::vector<ScriptedReply> replies)
    : replies_(std::move(replies)), listener_(socket(AF_INET, SOCK_STREAM, 0)) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (fcntl(listener_.get(), F_SETFD, FD_CLOEXEC) != 0 || bind(listener_.get(), generic, size) != 0 ||
      listen(listener_.get(), SOMAXCONN) != 0 || getsockname(listener_.get(), generic, &size) != 0) {
    throw_system_error("listen on", "loopback");
  }
  url_ = format_text("http://127.0.0.1:{}", ntohs(address.sin_port));
  thread_ = std::thread([this] { serve(); });
}

ScriptedServer::~ScriptedServer() {
  stops_ = true;
  thread_.join();
}

std::vector<ReceivedRequest> ScriptedServer::requests() const {
  const std::lock_guard lock(mutex_);
  return requests_;
}

void ScriptedServer::serve() {
  std::vector<Descriptor> unanswered;
  for (std::size_t served = 0; !stops_;) {
    pollfd waiting{listener_.get(), POLLIN, 0};
    if (poll(&waiting, 1, 20) <= 0) continue;
    Descriptor connection(accept(listener_.get(), nullptr, nullptr));
    ReceivedRequest request = receive(connection.get());
    const std::lock_guard lock(mutex_);
    requests_.push_back(std::move(request));
    const ScriptedReply& reply = replies_[served++ % replies_.size()];
    if (reply.status == ScriptedReply::kNeverAnswer) {
      unanswered.push_back(std::move(connection));
    } else if (reply.status != ScriptedReply::kHangUp) {
      write_all(connection.get(), format_text("HTTP/1.1 {} Scripted\r\n{}Content-Length: {}\r\n\r\n{}",
                                              reply.status, reply.headers, reply.body.size(), reply.body));
    }
  }
}

}  // namespace seatbelt::testing
