// Whether an agent really consults seatbelt.
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <system_error>

#include "agents/install/install.hpp"
#include "agents/install/setup.hpp"
#include "agents/protocol.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/call.hpp"
#include "host/files.hpp"
#include "host/host.hpp"
#include "host/process.hpp"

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
  if (!command) return entry.words;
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

/// What went wrong, unless the hook denied the call in a form that the agent honours. The hook gets
/// a state folder of its own, so the call reaches no conversation, count or log.
std::optional<std::string> probe_hook(Agent agent, const HookEntry& entry, const std::string& folder) {
  const TemporaryFolder state;
  ProcessRequest request{
      .arguments = arguments_of(entry),
      .input = format_text(fmt::runtime(setup_of(agent).shell_payload), json_quote(kForbiddenCommand),
                           json_quote(folder), json_quote(state.path())),
      .environment = inherited_variables("HOME PATH USER XDG_CONFIG_HOME"),
      .folder = folder,
      .time_limit = std::chrono::seconds(kHookTimeoutSeconds)};
  request.environment->push_back("XDG_STATE_HOME=" + state.path());
  const ProcessResult result = run_process(request);
  if (is_denial(result, request.input)) return std::nullopt;
  if (result.timed_out) return "it gave no answer in time";
  const std::string said = shorten(trim(result.error.empty() ? result.out : result.error), kQuotedBytes);
  return format_text("it ended with status {} and said {}", result.status,
                     said.empty() ? "nothing" : "`" + said + "`");
}

using enum HealthFinding::Level;

bool is_off(const Findings& findings) { return std::ranges::count(findings, off, &HealthFinding::level) > 0; }

void check_entry(Agent agent, const HookEntry& entry, const std::string& fix, Findings& findings) {
  if (!entry.sees_every_tool()) findings.push_back({off, "a `matcher` hides some tools from the hook", fix});
  if (entry.hook["async"].is_true() || entry.hook["if"]) {
    findings.push_back({off, "`async` or `if` in the entry lets calls run unchecked", fix});
  }
  const Setup& setup = setup_of(agent);
  if (setup.entry == nullptr) return;
  const Json wanted = Json::parse(setup.entry({agent}, true));
  for (const std::string_view key : {"onFailure", "failClosed"}) {
    if (!wanted[key] || wanted[key].compact() == entry.hook[key].compact()) continue;
    findings.push_back(
        {warning, format_text("without `{}` in the entry, a call runs if the hook fails", key), fix});
  }
}

/// A repository could name any program `seatbelt`, and a health check must not start that.
bool may_start(const std::string& program, const Site& site) {
  const std::string found = program == "seatbelt" ? find_program(program).value_or("") : program;
  if (!found.starts_with('/')) return false;
  const std::string real = resolve_links(found, site.host);
  return real == resolve_links(site.host.own_program(), site.host) ||
         (program == "seatbelt" && !is_within(real, resolve_links(site.project, site.host)));
}

HealthFinding probe_entry(Agent agent, const HookEntry& entry, const Registration& registration,
                          const Site& site) {
  const std::string fix = reinstall_advice(agent, registration.owner);
  const std::string& program = entry.words.front();
  if (program == "seatbelt" && !find_program(program)) {
    return {off, registration.file + " finds no seatbelt on your PATH, so every call is refused",
            "Install seatbelt's package, or add its folder to your PATH."};
  }
  if (registration.in_project() && !may_start(program, site)) {
    return {
        off,
        format_text("{} starts {}, which is not this seatbelt and was not tried", registration.file, program),
        fix};
  }
  if (const auto failure = probe_hook(agent, entry, site.folder)) {
    return {off, format_text("the hook in {} did not deny a test call: {}", registration.file, *failure),
            fix};
  }
  return {fine, format_text("the hook in {} denied a test call", registration.file), "", registration.owner};
}

/// What lets a user get round the administrator's entries, or keeps them from working for one.
void check_enforcement(Agent agent, const Registration& registration, const Host& host, Findings& findings) {
  const Setup& setup = setup_of(agent);
  if (const auto fault = sharing_fault(registration.file, S_IROTH, host)) {
    findings.push_back(
        {off, *fault + ", so the agent may skip the managed hook",
         "Have your administrator give it to root, writable by root alone and readable by all."});
  }
  if (const auto fault = sharing_fault(registration.entries.front().words.front(), S_IXOTH, host)) {
    findings.push_back({warning, "the managed hook does not hold for everyone: " + *fault,
                        "Put seatbelt where only root can write, as its package does. " +
                            reinstall_advice(agent, registration.owner)});
  }
  if (setup.enforce == nullptr) return;
  const std::string path = setup.managed_path(setup.enforcing_file),
                    text = read_settings_text(path, host).value_or("");
  if (setup.enforce(path, text, true) == text) return;
  const bool is_loaded = setup.plugin == nullptr;
  findings.push_back({is_loaded ? warning : off,
                      format_text("{} does not require the hook, so {}", path,
                                  is_loaded ? "a user or a project can switch it off" : "it is not loaded"),
                      reinstall_advice(agent, registration.owner)});
}

Findings check_registration(Agent agent, const Registration& registration, const Site& site,
                            Probing probing) {
  const Setup& setup = setup_of(agent);
  const std::string fix = reinstall_advice(agent, registration.owner);
  Findings findings;
  for (const std::string_view event : split_words(setup.events)) {
    const auto entry = std::ranges::find(registration.entries, event, &HookEntry::event);
    const bool guards = event == setup.guarding_event();
    if (entry == registration.entries.end() && event == setup.skill_event) {
      findings.push_back({warning,
                          format_text("{} has no {} hook, so the commands in skills run unchecked",
                                      registration.file, event),
                          fix});
    } else if (entry == registration.entries.end()) {
      findings.push_back({guards ? off : warning,
                          format_text("{} has no {} hook, so {}", registration.file, event,
                                      guards ? "no call is checked"
                                             : "secrets in output are not hidden, nor approvals noted"),
                          fix});
    } else if (setup.guards(event)) {
      check_entry(agent, *entry, fix, findings);
      if (guards && probing == Probing::yes)
        findings.push_back(probe_entry(agent, *entry, registration, site));
    } else if (setup.entry != nullptr && Json::parse(setup.entry({agent}, false))["onFailure"] &&
               !entry->hook["onFailure"]) {
      findings.push_back(
          {warning,
           format_text("without `onFailure` in the {} entry, output is shown unchecked if the hook fails",
                       event),
           fix});
    }
  }
  if (registration.is_managed()) check_enforcement(agent, registration, site.host, findings);
  if (setup.check != nullptr) setup.check(registration, site, findings);
  return findings;
}

/// The user's first, and the administrator's last.
std::vector<Registration> files_to_check(const Setup& setup, const Site& site) {
  std::vector<Registration> files{{setup.user_path(site.host), Owner::user}};
  for (std::string& file : site.project_files(setup.project_files)) {
    if (file != files.front().file) files.push_back({std::move(file), Owner::project});
  }
  if (setup.managed_files != nullptr) {
    for (std::string& file : setup.managed_files(site.host))
      files.push_back({std::move(file), Owner::administrator});
  } else if (!setup.managed_file.empty()) {
    files.push_back({setup.managed_path(setup.managed_file), Owner::administrator});
  }
  return files;
}

/// Fills in the file's entries. No findings if it has none, and is sound.
Findings check_file(Agent agent, Registration& registration, const Site& site, Probing probing) {
  try {
    registration.entries = registered_entries({agent, registration.owner, site.host.own_program()},
                                              registration.file, site.host);
    return registration.entries.empty() ? Findings() : check_registration(agent, registration, site, probing);
  } catch (const UnusableSettings& error) {
    if (registration.is_managed()) return {{off, error.what(), "Tell your administrator."}};
    return {
        {off, error.what(), "Repair the file or remove it. " + reinstall_advice(agent, registration.owner)}};
  }
}

}  // namespace

Findings check_agent(Agent agent, const Site& site, Probing probing) {
  const Setup& setup = setup_of(agent);
  Findings all;
  // The last arguments of the entries that work. Those that differ share one answer for each call.
  std::set<std::string> working;
  for (Registration& registration : files_to_check(setup, site)) {
    Findings findings = check_file(agent, registration, site, probing);
    const bool works = !registration.entries.empty() && !is_off(findings);
    if (works && !working.insert(registration.entries.front().words.back()).second && !setup.merges_repeats) {
      findings.push_back({warning, "the hook is installed twice, which upsets approvals and counts",
                          reinstall_advice(agent, registration.owner)});
    }
    for (HealthFinding& finding : findings) {
      if (!works) finding.proven.reset();
      if (std::ranges::count(all, finding.text, &HealthFinding::text) == 0) all.push_back(std::move(finding));
    }
  }
  // One hook that works is protection, whatever is wrong with another.
  for (HealthFinding& finding : all) {
    if (!working.empty() && finding.level == off) finding.level = warning;
  }
  return all;
}

}  // namespace seatbelt::agents
