// `install`, `uninstall` and `doctor`.
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "agents/install/install.hpp"
#include "analysis/analyse.hpp"
#include "audit/log.hpp"
#include "audit/reader.hpp"
#include "base/display.hpp"
#include "base/format.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "classifier/classifier.hpp"
#include "cli/launch.hpp"
#include "cli/subcommand.hpp"
#include "effect/limits.hpp"
#include "guard/layers.hpp"
#include "guard/pipeline.hpp"
#include "host/files.hpp"
#include "host/host.hpp"
#include "host/places.hpp"
#include "host/process.hpp"
#include "host/system_host.hpp"
#include "undo/store.hpp"

namespace seatbelt {
namespace {

// What `install`, `uninstall` and `doctor` share.

using SettingsPlanner = std::vector<agents::FileChange> (*)(const agents::Installation&, const agents::Site&);

CliParameter agents_operand(std::string_view help) {
  return {.name = "AGENT", .help = help, .count = CliParameter::Count::many, .choices = kAgents.words()};
}

/// The parameters of `install` and `uninstall`.
std::vector<CliParameter> setup_parameters(std::string_view agents_help) {
  return {agents_operand(agents_help),
          {.name = "--project", .help = "Change this project's settings instead of your own"},
          {.name = "--managed",
           .help = "Change the administrator's settings, which hold for every user and project"},
          {"--root", "With --managed: change the files below this folder, for an image or a package", "DIR"},
          {.name = "--dry-run", .help = "Say what would change, and change nothing"}};
}

std::vector<Agent> all_agents() {
  std::vector<Agent> all(kAgents.terms.size());
  for (std::size_t index = 0; index < all.size(); ++index) all[index] = static_cast<Agent>(index);
  return all;
}

/// The agents that the operands name, each once.
std::vector<Agent> named_agents(const CommandLine& arguments) {
  const std::vector<std::string> names = arguments.all("AGENT");
  std::vector<Agent> named = all_agents();
  std::erase_if(named, [&](Agent agent) { return std::ranges::count(names, name_of(agent)) == 0; });
  return named;
}

std::vector<Agent> present_agents(const Host& host) {
  std::vector<Agent> present = all_agents();
  std::erase_if(present, [&](Agent agent) { return !agents::is_present(agent, host); });
  return present;
}

agents::Site current_site(const Host& host) {
  const std::string folder = working_folder();
  const std::string project = project_of(folder, host);
  return {host, folder, project.empty() ? folder : project};
}

/// What the options of `install` or `uninstall` say of every agent's entries.
agents::Installation chosen_installation(const CommandLine& arguments) {
  using enum agents::Owner;
  const SystemHost host;
  const bool is_managed = arguments.has("--managed");
  if (is_managed && arguments.has("--project")) throw std::runtime_error("choose --managed or --project");
  if (!is_managed && (arguments.has("--root") || arguments.has("--program")))
    throw std::runtime_error("--root and --program need --managed");
  agents::Installation chosen{.owner = is_managed                   ? administrator
                                       : arguments.has("--project") ? project
                                                                    : user,
                              .program = agents::lasting_program(host)};
  if (const auto root = arguments.value("--root")) {
    if (root->empty()) throw std::runtime_error("--root needs a folder");
    chosen.root = absolute_path(*root);
    constexpr std::string_view kFromSource = "/usr/local/bin/seatbelt";
    chosen.program = host.kind(chosen.root + std::string(kFromSource)) != FileKind::missing
                         ? kFromSource
                         : "/usr/bin/seatbelt";
  }
  chosen.program = arguments.value("--program").value_or(chosen.program);
  if (!chosen.program.starts_with('/') ||
      (arguments.has("--program") && base_name(chosen.program) != "seatbelt"))
    throw std::runtime_error("--program takes an absolute path that ends in /seatbelt");
  // Every user's agent must read these files, and some skip one that others may write.
  if (is_managed) umask(S_IWGRP | S_IWOTH);
  return chosen;
}

/// Those that are named, or else `usual`. For the administrator, the usual ones are all that have such
/// settings.
std::vector<Agent> chosen_agents(const CommandLine& arguments, std::vector<Agent> usual) {
  std::vector<Agent> named = named_agents(arguments);
  if (!arguments.has("--managed")) return named.empty() ? usual : named;
  const auto has_none = [](Agent agent) { return agents::setup_of(agent).managed_file.empty(); };
  if (const auto other = std::ranges::find_if(named, has_none); other != named.end())
    throw std::runtime_error(
        format_text("{} has no managed file for hooks; use --project", agents::setup_of(*other).title));
  usual = all_agents();
  std::erase_if(usual, has_none);
  return named.empty() ? usual : named;
}

/// As in `Codex: text`.
void print_about(Agent agent, std::string_view text) {
  print_out(format_text("{}: {}\n", agents::setup_of(agent).title, printable(text)));
}

/// Makes the changes for one agent, unless this is a dry run, and prints each. Returns how many
/// there were, or nothing if it failed, which it has then reported.
std::optional<std::size_t> change_settings(Agent agent, agents::Installation installation,
                                           SettingsPlanner plan, const CommandLine& arguments) {
  const SystemHost host;
  installation.agent = agent;
  const bool is_dry_run = arguments.has("--dry-run");
  constexpr int kMaxAttempts = 20;
  std::size_t doors = 0;
  const auto change_door = [&](auto change) {
    const auto done = installation.owner == agents::Owner::user ? change(agent, is_dry_run) : std::nullopt;
    if (done) print_about(agent, *done);
    doors += done ? 1 : 0;
  };
  try {
    // In the opposite order, so that a file with both gets its old bytes back.
    if (plan == agents::plan_uninstall) change_door(uninstall_door);
    // A running agent may save its settings at any moment.
    for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
      const auto changes = plan(installation, current_site(host));
      if (!is_dry_run && !agents::apply(changes)) continue;
      for (const agents::FileChange& change : changes)
        print_about(agent,
                    format_text("{}{} {}", is_dry_run ? "would have " : "", change.action, change.path));
      if (plan == agents::plan_install) change_door(install_door);
      return changes.size() + doors;
    }
    throw std::runtime_error("its settings keep changing, so they were left alone; close it and try again");
  } catch (const std::runtime_error& error) {
    print_error(format_text("seatbelt: {}: {}\n", agents::setup_of(agent).title, printable(error.what())));
    return std::nullopt;
  }
}

void print_finding(std::string_view subject, const agents::HealthFinding& finding) {
  constexpr std::array<std::string_view, 3> kLabels{"ok", "warning", "OFF"};
  print_out(format_text("{:<8} {}: {}\n", kLabels[static_cast<std::size_t>(finding.level)], subject,
                        printable(finding.text)));
  if (!finding.fix.empty()) print_out(format_text("{:<8} fix: {}\n", "", printable(finding.fix)));
}

/// An entry that some other setting switches off must not pass for protection.
void print_obstacles(Agent agent) {
  const SystemHost host;
  for (const agents::HealthFinding& finding :
       agents::check_agent(agent, current_site(host), agents::Probing::no)) {
    print_finding(agents::setup_of(agent).title, finding);
  }
}

int install(const CommandLine& arguments) {
  const agents::Installation installation = chosen_installation(arguments);
  const std::vector<Agent> chosen = chosen_agents(arguments, present_agents(SystemHost()));
  const bool is_managed = arguments.has("--managed"), is_staged = arguments.has("--root");
  if (chosen.empty())
    throw std::runtime_error("no agent was found; name one of " + join(kAgents.words(), ", "));
  // Where the entries cannot start it, every agent of that user refuses every call.
  if (is_managed && !is_staged) {
    const auto fault = access(installation.program.c_str(), X_OK) != 0
                           ? "there is no program " + installation.program
                           : agents::sharing_fault(installation.program, S_IXOTH, SystemHost());
    if (fault)
      throw std::runtime_error(
          printable(*fault) +
          "; install seatbelt where only root can write, as its package does, and run that one");
  }
  int status = 0;
  bool has_changed = false;
  for (const Agent agent : chosen) {
    const auto changes = change_settings(agent, installation, agents::plan_install, arguments);
    if (!changes) status = 1;
    if (changes == 0U) print_about(agent, "the hook is already installed");
    if (!changes || arguments.has("--dry-run")) continue;
    has_changed = has_changed || *changes > 0;
    if (!is_managed) print_obstacles(agent);
  }
  if (is_managed) print_out(format_text("The entries start {}.\n", printable(installation.program)));
  if (arguments.has("--project") && !find_program("seatbelt"))
    print_finding("PATH", {.text = "it has no seatbelt, so these entries refuse every call",
                           .fix = "Add its folder to your PATH."});
  if (has_changed && !is_staged)
    print_out("Restart any agent that is running. `seatbelt doctor` tests the hooks.\n");
  return status;
}

int uninstall(const CommandLine& arguments) {
  const agents::Installation installation = chosen_installation(arguments);
  int status = 0;
  std::size_t total = 0;
  for (const Agent agent : chosen_agents(arguments, all_agents())) {
    const auto changes = change_settings(agent, installation, agents::plan_uninstall, arguments);
    if (!changes) status = 1;
    total += changes.value_or(0);
  }
  if (total == 0 && status == 0) {
    print_out(arguments.has("--project") ? "This project's settings have no such hook to remove.\n"
              : arguments.has("--managed")
                  ? "The administrator's settings have no such hook to remove.\n"
                  : "Your settings have no such hook to remove. For others, add --project or --managed.\n");
  }
  return status;
}

using agents::Findings;
using agents::HealthFinding;
using enum HealthFinding::Level;

/// Prints findings or keeps them as JSON, and remembers the worst.
class Checkup {
 public:
  explicit Checkup(bool as_json) : as_json_(as_json) {}

  void add(std::string_view subject, const Findings& findings) { add(subject, subject, findings); }
  void add(Agent agent, const Findings& findings) {
    constexpr std::array<std::string_view, 3> kOwners{"user", "project", "managed"};
    add(agents::setup_of(agent).title, name_of(agent), findings);
    std::vector<std::string> owners;
    for (const HealthFinding& finding : findings) {
      if (finding.proven) owners.push_back(json_quote(kOwners[static_cast<std::size_t>(*finding.proven)]));
    }
    if (!findings.empty()) hooks_.json(name_of(agent), json_array(owners));
  }
  bool is_on() const { return worst_ != off; }
  /// docs/agents.md describes the format.
  std::string json(const agents::Site& site, const Layers& layers) const {
    std::vector<std::string> files;
    for (const PolicyFile& file : layers.files) {
      JsonObject one = JsonObject().text("path", file.path).text("layer", name_of(file.layer));
      if (!file.loaded.files.empty())
        one.text("sha256", sha256(site.host.read(file.path, kMaxPolicyBytes).text));
      files.push_back(one.boolean("trusted", file.is_trusted()).boolean("compiles", !file.is_broken()).str());
    }
    JsonObject all;
    all.number("version", 1).text("time", format_log_time(log_time_now())).boolean("protected", is_on());
    all.text("user", user_name()).text("machine", machine_name()).text("seatbelt", program_version());
    all.text("folder", site.folder)
        .text("policies", digest_of(layers))
        .json("policy_files", json_array(files));
    return ascii_json(all.object("hooks", hooks_).json("findings", json_array(findings_)).str()) + "\n";
  }

 private:
  void add(std::string_view title, std::string_view subject, const Findings& findings) {
    constexpr std::array<std::string_view, 3> kLevels{"ok", "warning", "off"};
    for (const HealthFinding& finding : findings) {
      if (!as_json_) print_finding(title, finding);
      JsonObject one = JsonObject()
                           .text("subject", subject)
                           .text("level", kLevels[static_cast<std::size_t>(finding.level)]);
      one.text("text", finding.text);
      findings_.push_back((finding.fix.empty() ? one : one.text("fix", finding.fix)).str());
      worst_ = std::max(worst_, finding.level);
    }
  }

  bool as_json_;
  HealthFinding::Level worst_ = fine;
  JsonObject hooks_;
  std::vector<std::string> findings_;
};

void check_agents(const std::vector<Agent>& named, const agents::Site& site, Checkup& checkup) {
  bool has_checked = false;
  for (const Agent agent : named.empty() ? all_agents() : named) {
    const agents::Setup& setup = agents::setup_of(agent);
    Findings findings = agents::check_agent(agent, site, agents::Probing::yes);
    const bool is_unused = !agents::has_settings(agent, site.host);
    // A file that it shares with another agent does not show that it is used.
    const auto is_fault = [](const HealthFinding& finding) { return finding.level != fine; };
    if (named.empty() && is_unused && !setup.own_folders.empty() && std::ranges::any_of(findings, is_fault))
      findings.clear();
    if (findings.empty() && named.empty() && is_unused) {
      if (!agents::is_present(agent, site.host)) continue;
      findings = {{warning, "it is on your PATH, but has no settings yet and no hook",
                   agents::reinstall_advice(agent, agents::Owner::user)}};
    } else {
      has_checked = true;
      if (findings.empty()) {
        findings = {{off, "the hook is not installed", agents::reinstall_advice(agent, agents::Owner::user)}};
      } else if (!named.empty() || agents::is_present(agent, site.host)) {
        std::ranges::move(check_door(agent, site), std::back_inserter(findings));
      }
    }
    checkup.add(agent, findings);
  }
  if (!has_checked) checkup.add("agents", {{off, "no agent has the hook", "Run `seatbelt install`."}});
}

HealthFinding check_policy(const PolicyFile& file, const Layers& layers) {
  if (file.is_broken()) {
    const auto& diagnostics = file.loaded.diagnostics;
    const Diagnostic& first = *std::ranges::find(diagnostics, Severity::error, &Diagnostic::severity);
    return {off, summarise(first) + "; until it compiles its rules are not applied, and calls ask",
            format_text("Run `seatbelt lint {}` and correct what it shows.", shell_quote(file.path))};
  }
  const auto is_own_part = [&](const Policy::Part& part) {
    return part.layer == file.layer && part.nearness == file.nearness;
  };
  if (const auto enforced = enforced_layers(layers);
      enforced && std::ranges::none_of(enforced->all().parts, is_own_part)) {
    return {warning, file.path + " is not enforced: under `set mode audit` its verdicts are only logged",
            "Remove `set mode audit` when `seatbelt log` shows the verdicts that you want."};
  }
  Policy outer = layers.all();
  drop_from(outer, file.layer, file.nearness);
  if (file.is_trusted() || loosenings(file.loaded, outer).empty()) return {fine, file.path + " is in force"};
  return {warning,
          format_text("{} {}, so it can only tighten the rules", file.path,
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
    return Findings{{warning, format_text("{} cannot be written, so {}", path, loss),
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

Findings check_tools(const Layers& layers, const Host& host) {
  constexpr std::size_t kLongestList = 2000;
  const auto log = log_settings(layers.trusted(), host);
  std::vector<std::string> names;
  for (const Call& call : log ? undeclared_calls(log->folder) : std::vector<Call>()) {
    if (!with_declared_input(call, layers.all()).declared_input) names.push_back(call.tool);
  }
  if (names.empty()) return {};
  return {
      {warning,
       "these have no declaration, and are judged by name alone: " + shorten(join(names, ", "), kLongestList),
       "Declare in a policy what each does with its arguments; `tool NAME {}` says that it does nothing."}};
}

Findings check_undo(const Policy& policy, const Host& host) {
  const undo::Settings settings = undo::settings_of(policy, host);
  if (!settings.is_on) return {{fine, "it is switched off by `set undo off`"}};
  if (!is_writable(settings.folder, FileKind::folder, host)) {
    return {
        {warning,
         settings.folder +
             " cannot be written, so nothing is saved, and calls that destroy the only copy of a file ask",
         "Free some space on its disk, make it writable for your account, or move it away."}};
  }
  Findings findings;
  if (struct stat status{};
      stat(settings.folder.c_str(), &status) == 0 && (status.st_mode & (S_IRWXG | S_IRWXO)) != 0)
    findings.push_back({warning, "other users can look into " + settings.folder,
                        format_text("Run `chmod 700 {}`.", shell_quote(settings.folder))});
  const std::vector<undo::Entry> entries = undo::entries_in(settings.folder);
  std::uint64_t bytes = 0;
  for (const undo::Entry& entry : entries) {
    bytes += entry.size;
    try {
      undo::EntryReader(entry).items();
    } catch (const std::runtime_error& error) {
      findings.push_back({warning, error.what(), "That call cannot be undone. Delete the file."});
    }
  }
  findings.push_back(
      {fine, format_text("{} holds {}, in {} of {} MB", settings.folder, counted(entries.size(), "call"),
                         bytes >> 20U, settings.bytes >> 20U)});
  return findings;
}

Findings check_model(const Policy& policy, const Host& host) {
  const auto settings = classifier_settings(policy);
  if (!settings) return {};
  const auto problem = check_classifier(*settings, host);
  if (!problem) return {{fine, "its model answered a test request"}};
  return {{warning, *problem + ", so every `review` asks",
           "Check the `set classifier` lines of your policy, and the key."}};
}

int doctor(const CommandLine& arguments) {
  const SystemHost host;
  const agents::Site site = current_site(host);
  Checkup checkup(arguments.has("--json"));
  check_agents(named_agents(arguments), site, checkup);
  const Layers layers = load_layers({site.folder}, host);
  for (const PolicyFile& file : layers.files) checkup.add("policy", {check_policy(file, layers)});
  checkup.add("log", check_storage(layers.trusted(), host));
  checkup.add("tools", check_tools(layers, host));
  checkup.add("undo", check_undo(layers.trusted(), host));
  checkup.add("confinement", check_confinement(layers));
  checkup.add("classifier", check_model(layers.trusted(), host));
  print_out(arguments.has("--json") ? checkup.json(site, layers)
            : checkup.is_on()       ? "\nProtection is on.\n"
                                    : "\nProtection is off where marked.\n");
  return checkup.is_on() ? 0 : 1;
}

}  // namespace

Subcommand install_subcommand() {
  std::vector<CliParameter> parameters =
      setup_parameters("By default, each agent that is found; with --managed, all");
  parameters.push_back(
      {"--program", "With --managed: the path of seatbelt where the entries will run", "FILE"});
  return {.name = "install",
          .summary = "Put the hook into your agents' settings",
          .description =
              "Everything else in a settings file stays as it is, and a file that cannot be read is left "
              "alone. For Codex, this also records that you trust the hook. A project's entries can be "
              "committed: they find seatbelt on the PATH, and refuse each call without it.\n"
              "Exit status: 0 installed, 1 a settings file was refused, 2 wrong use or no agent found.",
          .parameters = std::move(parameters),
          .run = install};
}

Subcommand uninstall_subcommand() {
  return {.name = "uninstall",
          .summary = "Take the hook out of your agents' settings",
          .description =
              "Other settings, your policies and the log stay.\n"
              "Exit status: 0 removed or not there, 1 a settings file was refused, 2 wrong use.",
          .parameters = setup_parameters("By default, every agent"),
          .run = uninstall};
}

Subcommand doctor_subcommand() {
  return {
      .name = "doctor",
      .summary = "Check that your agents really consult seatbelt",
      .description =
          "For the working folder, it reads each agent's user, project and managed settings, and sends the\n"
          "registered command a call that must be denied. It also checks the policies, the log, the\n"
          "saved files and the classifier. Each finding comes with its fix.\n"
          "Exit status: 0 protection is on, 1 it is off somewhere, 2 wrong use.",
      .parameters = {agents_operand("By default, each agent that is found"),
                     {"--json", "Print one JSON object"}},
      .run = doctor};
}

}  // namespace seatbelt
