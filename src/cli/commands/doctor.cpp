#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <string>

#include <csignal>
#include <cstdlib>
#include "agents/health.hpp"
#include "audit/log_files.hpp"
#include "classifier/classifier.hpp"
#include "cli/agent_setup.hpp"
#include "cli/subcommand.hpp"
#include "guard/layers.hpp"
#include "guard/logbook.hpp"
#include "host/descriptor.hpp"
#include "host/links.hpp"
#include "host/places.hpp"
#include "host/system_host.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

using agents::Finding;
using agents::Findings;
using enum Finding::Level;

/// Prints findings, and remembers the worst.
class Checkup {
 public:
  void add(std::string_view subject, const Findings& findings) {
    for (const Finding& finding : findings) {
      print_finding(subject, finding);
      worst_ = std::max(worst_, finding.level);
    }
  }
  Finding::Level worst() const { return worst_; }

 private:
  Finding::Level worst_ = fine;
};

void check_agents(const std::vector<Agent>& named, const agents::Site& site, Checkup& checkup) {
  bool has_checked = false;
  for (const Agent agent : named.empty() ? all_agents() : named) {
    const agents::Setup& setup = agents::setup_of(agent);
    Findings findings = agents::check_agent(agent, site, agents::Probing::yes);
    const bool is_unused = site.host.kind(setup.folder(site.host)) == FileKind::missing;
    if (findings.empty() && named.empty() && is_unused) {
      if (!agents::is_present(agent, site.host)) continue;
      findings = {{warning, "it is on your PATH, but has no settings yet and no hook",
                   agents::reinstall_advice(agent, false)}};
    } else {
      has_checked = true;
      if (findings.empty())
        findings = {{off, "the hook is not installed", agents::reinstall_advice(agent, false)}};
    }
    checkup.add(setup.title, findings);
  }
  if (!has_checked) checkup.add("agents", {{off, "no agent has the hook", "Run `seatbelt install`."}});
}

Finding check_policy(const PolicyFile& file) {
  if (file.is_broken()) {
    const auto& diagnostics = file.loaded.diagnostics;
    const Diagnostic& first = *std::ranges::find(diagnostics, Severity::error, &Diagnostic::severity);
    return {off, summarise(first) + "; until it compiles its rules are not applied, and calls ask",
            fmt::format("Run `seatbelt lint {}` and correct what it shows.", shell_quote(file.path))};
  }
  if (file.is_trusted()) return {fine, file.path + " is in force"};
  return {warning,
          fmt::format("{} {}, so it can only tighten the rules", file.path,
                      file.trust == Trust::changed ? "has changed since you trusted it" : "is not trusted"),
          "Read it, then run `seatbelt trust`."};
}

/// Permissions say nothing of a full disk or a quota, so this writes a file and removes it again.
bool takes_data(const std::string& folder) {
  std::signal(SIGXFSZ, SIG_IGN);
  std::string path = join_path(folder, ".seatbelt-doctor-XXXXXX");
  const Descriptor file(mkstemp(path.data()));
  if (!file) return false;
  unlink(path.c_str());
  return write_all(file.get(), "test\n");
}

/// Whether the file or folder could be written, or made. Nothing is left behind.
bool is_writable(const std::string& path, FileKind wanted, const Host& host) {
  const std::string real = resolve_links(path, host);
  if (host.kind(real) == FileKind::missing)
    return is_writable(std::string(parent_path(real)), FileKind::folder, host);
  if (host.kind(real) != wanted) return false;
  return wanted == FileKind::folder ? takes_data(real) : access(real.c_str(), W_OK) == 0;
}

Findings check_storage(const Policy& policy, const Host& host) {
  const auto unwritable = [](const std::string& path, std::string_view loss) {
    return Findings{{warning, fmt::format("{} cannot be written, so {}", path, loss),
                     "Free some space on its disk, make it writable for your account, or move it away."}};
  };
  if (const std::string state = state_folder(host); !is_writable(state, FileKind::folder, host)) {
    return unwritable(state, "nothing is logged, and approvals and escalation do not work");
  }
  const auto log = log_settings(policy, host);
  if (!log) return {{fine, "it is switched off by `set log off`"}};
  if (!is_writable(log->folder, FileKind::folder, host)) return unwritable(log->folder, "nothing is logged");
  const std::vector<std::string> files = log_files(log->folder);
  if (!files.empty() && !is_writable(files.back(), FileKind::file, host)) {
    return unwritable(files.back(), "entries are lost");
  }
  return {{fine, log->folder + " can be written"}};
}

Findings check_model(const Policy& policy, const Host& host) {
  const auto settings = classifier_settings(policy);
  if (!settings) return {};
  const auto problem = check_classifier(*settings, host);
  if (!problem) return {{fine, "its model answered a test request"}};
  return {{warning, *problem + ", so every `review` asks",
           "Check the `set classifier` lines of your policy, and the key."}};
}

int doctor(const Arguments& arguments) {
  const SystemHost host;
  const agents::Site site = current_site(host);
  Checkup checkup;
  check_agents(named_agents(arguments), site, checkup);
  const Layers layers = load_layers({site.folder}, host);
  for (const PolicyFile& file : layers.files) checkup.add("policy", {check_policy(file)});
  checkup.add("log", check_storage(layers.trusted(), host));
  checkup.add("classifier", check_model(layers.trusted(), host));
  print_out(checkup.worst() == off ? "\nProtection is off where marked.\n" : "\nProtection is on.\n");
  return checkup.worst() == off ? 1 : 0;
}

}  // namespace

Subcommand doctor_subcommand() {
  return {.name = "doctor",
          .summary = "Check that your agents really consult seatbelt",
          .description =
              "For the working folder, it reads each agent's user and project settings, and sends the\n"
              "registered command a call that must be denied. It also checks the policies, the log and\n"
              "the classifier. Each finding comes with its fix.\n"
              "Exit status: 0 protection is on, 1 it is off somewhere, 2 wrong use.",
          .parameters = {agents_operand("By default, each agent that is found")},
          .run = doctor};
}

}  // namespace seatbelt
