#include "guard/approvals.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "base/format.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/files.hpp"
#include "host/places.hpp"

namespace seatbelt {
namespace {

using Access = SharedFile::Access;

constexpr std::string_view kRequestHeader = "seatbelt-request 1";
constexpr std::string_view kGrantText = "seatbelt-grant 1\n";
constexpr std::string_view kRequestSuffix = ".request";
constexpr std::string_view kGrantSuffix = ".grant";
constexpr std::size_t kMaxFiles = 10'000;

/// A request, and the nanosecond at which it was made, since several may come in one second.
using TimedRequest = std::pair<std::uint64_t, ApprovalRequest>;

std::string encode(const ApprovalRequest& request) {
  const std::chrono::nanoseconds time = std::chrono::system_clock::now().time_since_epoch();
  std::string text = format_text("{}\n{}", kRequestHeader, time.count());
  for (const std::string* field :
       {&request.key, &request.agent, &request.folder, &request.call, &request.reason, &request.entry}) {
    text.append("\n").append(escape_line(*field));
  }
  return text;
}

std::optional<TimedRequest> decode(const SharedFile& file) {
  constexpr std::size_t kLines = 8;
  const std::string text = file.read().value_or("");
  const auto lines = split(text, '\n');
  if (lines.size() != kLines || lines[0] != kRequestHeader ||
      !std::ranges::all_of(lines[2], is_identifier_char)) {
    return std::nullopt;
  }
  const auto field = [&](std::size_t at) { return percent_decode(lines[at]); };
  return TimedRequest{parse_unsigned(lines[1]), {field(2), field(3), field(4), field(5), field(6), field(7)}};
}

}  // namespace

Approvals::Approvals(const Host& host, std::time_t now)
    : host_(host), folder_(state_folder(host) + "/approvals"), now_(now) {}

void Approvals::expire() const { remove_files_before(now_ - kRequestLifetime + 1, folder_, host_); }

std::optional<std::string> Approvals::request(const ApprovalRequest& request) const {
  expire();
  // A code keeps its meaning, so another call whose key starts alike gets a longer one.
  for (const std::size_t length : {6, 12, 64}) {
    std::string code = request.key.substr(0, length);
    const SharedFile file(join_path(folder_, code).append(kRequestSuffix), Access::change);
    const auto earlier = decode(file);
    if (earlier && earlier->second.key != request.key) continue;
    if (file && file.overwrite(encode(request))) return code;
    break;
  }
  return std::nullopt;
}

std::vector<ApprovalRequest> Approvals::waiting() const {
  expire();
  std::vector<TimedRequest> found;
  for (const FolderEntry& entry : host_.list(folder_, kMaxFiles)) {
    if (!entry.name.ends_with(kRequestSuffix)) continue;
    if (auto timed = decode(SharedFile(join_path(folder_, entry.name), Access::read))) {
      timed->second.code = entry.name.substr(0, entry.name.size() - kRequestSuffix.size());
      found.push_back(std::move(*timed));
    }
  }
  std::ranges::sort(found, std::greater(), &TimedRequest::first);
  std::vector<ApprovalRequest> requests;
  requests.reserve(found.size());
  for (TimedRequest& timed : found) requests.push_back(std::move(timed.second));
  return requests;
}

void Approvals::grant(const ApprovalRequest& request) const {
  replace_file(join_path(folder_, request.key).append(kGrantSuffix), kGrantText, kPrivateFile);
  unlink(join_path(folder_, request.code).append(kRequestSuffix).c_str());
}

bool Approvals::use_grant(const std::string& key) const {
  const std::string path = join_path(folder_, key).append(kGrantSuffix);
  if (std::abs(now_ - time_written(path)) > kGrantLifetime) return false;
  const SharedFile file(path, Access::change);
  return file.read() == kGrantText && file.append("used\n");
}

}  // namespace seatbelt
