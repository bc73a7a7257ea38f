#include "classifier/http.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <thread>

#include "agents/json.hpp"
#include "classifier/failure.hpp"
#include "host/descriptor.hpp"
#include "host/process.hpp"
#include "machine/address.hpp"
#include "text/strings.hpp"

namespace seatbelt::classifier {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr unsigned kRetries = 2;
constexpr milliseconds kFirstRetryDelay{500};
constexpr seconds kLongestPause{600};
constexpr std::size_t kReplyBytes = 1U << 20U;
constexpr std::string_view kTimedOut = "it did not answer in time";
constexpr std::string_view kAuthorityVariables = "CURL_CA_BUNDLE SSL_CERT_FILE SSL_CERT_DIR";
constexpr std::string_view kProxyVariables = "https_proxy HTTPS_PROXY all_proxy ALL_PROXY no_proxy NO_PROXY";

struct Reply {
  /// 0 if the connection broke.
  long long status = 0;
  /// By names in lower case.
  std::map<std::string, std::string> headers;
  std::string body;

  std::string header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
};

/// From curl's `--include` output, in which interim replies come first.
Reply parse_reply(std::string_view text) {
  Reply reply;
  while (reply.status < 200 && contains(text, "\r\n\r\n")) {
    const auto lines = split_words(text.substr(0, text.find("\r\n\r\n")), "\r\n");
    text.remove_prefix(text.find("\r\n\r\n") + 4);
    const auto status_line = split_words(lines.empty() ? "" : lines.front());
    reply.status = status_line.size() > 1 ? parse_integer(status_line[1]).value_or(0) : 0;
    for (const std::string_view line : lines)
      reply.headers[lower(line.substr(0, line.find(':')))] = trim(line.substr(line.find(':') + 1));
  }
  reply.body = text;
  return reply;
}

/// The reading end of a pipe that holds the text, for a child to inherit.
Descriptor pipe_of(std::string_view text) {
  std::array<int, 2> ends{-1, -1};
  const bool is_open = pipe(ends.data()) == 0;
  Descriptor reading(ends[0]);
  const Descriptor writing(ends[1]);
  if (!is_open || !write_all(writing.get(), text)) throw Failure("no pipe to curl could be made");
  return reading;
}

Reply send(const HttpRequest& request, Deadline deadline) {
  const Descriptor headers = pipe_of("content-type: application/json\naccept: application/json\nexpect:\n" +
                                     join(request.headers, "\n"));
  // --disable, which must come first, keeps a .curlrc from turning off the checks of TLS.
  const ProcessResult curl =
      run_process({.arguments = {"curl", "--disable", "--silent", "--show-error", "--globoff", "--include",
                                 "--suppress-connect-headers", "--proto", "=http,https", "--user-agent",
                                 "seatbelt", "--header", fmt::format("@/dev/fd/{}", headers.get()),
                                 "--data-binary", "@-", "--url", request.url},
                   .input = request.body,
                   .environment = inherited_variables(fmt::format(
                       "{} {}", kAuthorityVariables, is_loopback(request.url) ? "" : kProxyVariables)),
                   .time_limit = time_until(deadline),
                   .max_output_bytes = kReplyBytes});
  if (curl.timed_out) throw Failure(std::string(kTimedOut), kOutagePause);
  if (curl.status == 127) throw Failure("curl, which sends its requests, is not installed");
  // curl's statuses for a reply that is cut short or empty, and a connection that is reset.
  if (has_word("18 52 55 56", std::to_string(curl.status))) return {};
  if (!curl.succeeded())
    throw Failure(fmt::format("it cannot be reached ({})", trim(curl.error.substr(0, curl.error.find('\n')))),
                  kOutagePause);
  return parse_reply(curl.out);
}

/// Both APIs describe a failure in an `error` object.
std::string error_field(const Reply& reply, std::string_view name) {
  return Json::parse_or_nothing(reply.body)["error"][name].text_or_empty();
}

bool is_out_of_credit(const Reply& reply) {
  return reply.status == 402 || error_field(reply, "code") == "insufficient_quota";
}

bool is_transient(const Reply& reply) {
  if (const std::string advice = reply.header("x-should-retry"); has_word("true false", advice))
    return advice == "true";
  return reply.status >= 500 ||
         (has_word("0 408 409 429", std::to_string(reply.status)) && !is_out_of_credit(reply));
}

/// Zero if the reply names no time, or names a date.
milliseconds requested_wait(const Reply& reply) {
  const auto number = [&](const std::string& name) {
    return std::strtod(reply.header(name).c_str(), nullptr);
  };
  const double wait = number("retry-after-ms") > 0 ? number("retry-after-ms") : number("retry-after") * 1000;
  return wait > 0 ? milliseconds(
                        static_cast<long long>(std::min<double>(wait, milliseconds(kLongestPause).count())))
                  : milliseconds();
}

Failure failure_of(const Reply& reply) {
  if (reply.status == 0) return Failure("the connection broke", kOutagePause);
  const auto failure = [&](std::string_view cause, seconds pause) {
    return Failure(fmt::format("{} (HTTP {})", cause, reply.status), pause);
  };
  const seconds wait = std::chrono::ceil<seconds>(requested_wait(reply));
  const seconds pause = wait > seconds() ? wait : kOutagePause;
  // The text of these errors is not shown, since it may quote the key.
  if (reply.status == 401 || reply.status == 403) return failure("the service refused the key", pause);
  if (is_out_of_credit(reply)) return failure("the account has no credit left", pause);
  if (reply.status == 429) return failure("the service's rate limit is reached", pause);
  if (reply.status == 404) return failure("the service knows no such URL or model", pause);
  if (is_transient(reply) || reply.status >= 500)
    return failure("the service is overloaded or failing", pause);
  const std::string message = error_field(reply, "message");
  return failure("the service rejected the request" + (message.empty() ? "" : ": " + message), {});
}

}  // namespace

milliseconds time_until(Deadline deadline) {
  const auto left = std::chrono::ceil<milliseconds>(deadline - std::chrono::steady_clock::now());
  if (left <= milliseconds()) throw Failure(std::string(kTimedOut), kOutagePause);
  return left;
}

bool is_loopback(const std::string& url) {
  const std::string host = parse_address(url).host;
  return host == "localhost" || host == "::1" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == host.npos);
}

std::string post_json(const HttpRequest& request, Deadline deadline) {
  for (unsigned retry = 0;; ++retry) {
    Reply reply = send(request, deadline);
    if (reply.status >= 200 && reply.status < 300) return std::move(reply.body);
    const milliseconds wait =
        requested_wait(reply) > milliseconds() ? requested_wait(reply) : kFirstRetryDelay * (1U << retry);
    if (retry == kRetries || !is_transient(reply) || std::chrono::steady_clock::now() + wait >= deadline)
      throw failure_of(reply);
    std::this_thread::sleep_for(wait);
  }
}

}  // namespace seatbelt::classifier
