#include "agents/probe.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "agents/protocol.hpp"
#include "host/descriptor.hpp"
#include "host/process.hpp"
#include "text/strings.hpp"

namespace seatbelt::agents {
namespace {

/// Denied by a rule that nothing overrides, and harmless if it were ever run.
constexpr std::string_view kForbiddenCommand = "seatbelt approve doctors-test";
constexpr std::size_t kQuotedBytes = 200;

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "seatbelt-doctor-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw_system_error("make", path_);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

std::vector<std::string> arguments_of(const HookEntry& entry) {
  const auto command = entry.shell_command();
  if (!command) return {entry.program, "hook"};
  return {"/bin/sh", "-c", std::string(*command)};
}

/// Whether the result is the agent's form of a deny, for a reason that names the test call.
bool is_denial(const ProcessResult& result, const std::string& payload) {
  constexpr std::string_view kReason = "<reason>";
  const Reply wanted = reply_to(read_payload(payload), {Decision::deny, std::string(kReason)});
  const std::string opening = wanted.out.substr(0, wanted.out.find(kReason));
  return result.status == wanted.status && result.out.starts_with(opening) &&
         contains(wanted.out.empty() ? result.error : result.out, kForbiddenCommand);
}

}  // namespace

std::optional<std::string> probe_hook(Agent agent, const HookEntry& entry, const std::string& folder) {
  const TemporaryFolder state;
  ProcessRequest request{
      .arguments = arguments_of(entry),
      .input = fmt::format(fmt::runtime(setup_of(agent).shell_payload), json_quote(kForbiddenCommand),
                           json_quote(folder), json_quote(state.path())),
      .environment = inherited_variables("HOME PATH USER XDG_CONFIG_HOME"),
      .folder = folder,
      .time_limit = std::chrono::seconds(kHookTimeoutSeconds)};
  request.environment->push_back("XDG_STATE_HOME=" + state.path());
  const ProcessResult result = run_process(request);
  if (is_denial(result, request.input)) return std::nullopt;
  if (result.timed_out) return "it gave no answer in time";
  const std::string said = shorten(trim(result.error.empty() ? result.out : result.error), kQuotedBytes);
  return fmt::format("it ended with status {} and said {}", result.status,
                     said.empty() ? "nothing" : "`" + said + "`");
}

}  // namespace seatbelt::agents
