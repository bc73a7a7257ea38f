#include "agents/health.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "agents/install.hpp"
#include "agents/probe.hpp"
#include "host/links.hpp"
#include "host/process.hpp"
#include "text/strings.hpp"

namespace seatbelt::agents {
namespace {

using enum Finding::Level;

bool is_off(const Findings& findings) { return std::ranges::count(findings, off, &Finding::level) > 0; }

void check_entry(Agent agent, const HookEntry& entry, const std::string& fix, Findings& findings) {
  if (!entry.sees_every_tool()) findings.push_back({off, "a `matcher` hides some tools from the hook", fix});
  if (entry.hook["async"].is_true() || entry.hook["if"]) {
    findings.push_back({off, "`async` or `if` in the entry lets calls run unchecked", fix});
  }
  const Setup& setup = setup_of(agent);
  if (setup.entry == nullptr) return;
  const Json wanted = Json::parse(setup.entry(entry.program, true));
  for (const std::string_view key : {"onFailure", "failClosed"}) {
    if (!wanted[key] || wanted[key].compact() == entry.hook[key].compact()) continue;
    findings.push_back(
        {warning, fmt::format("without `{}` in the entry, a call runs if the hook fails", key), fix});
  }
}

/// A repository could name any program `seatbelt`, and a health check must not start that.
bool may_start(const HookEntry& entry, const Registration& registration, const Host& host) {
  if (!registration.in_project) return true;
  const std::string program =
      entry.program == "seatbelt" ? find_program(entry.program).value_or("") : entry.program;
  return program.starts_with('/') && resolve_links(program, host) == resolve_links(host.own_program(), host);
}

Finding probe_entry(Agent agent, const HookEntry& entry, const Registration& registration, const Site& site) {
  const std::string fix = reinstall_advice(agent, registration.in_project);
  if (!may_start(entry, registration, site.host)) {
    return {off,
            fmt::format("{} starts {}, which is not this seatbelt and was not tried", registration.file,
                        entry.program),
            fix};
  }
  if (const auto failure = probe_hook(agent, entry, site.folder)) {
    return {off, fmt::format("the hook in {} did not deny a test call: {}", registration.file, *failure),
            fix};
  }
  return {fine, fmt::format("the hook in {} denied a test call", registration.file)};
}

Findings check_registration(Agent agent, const Registration& registration, const Site& site,
                            Probing probing) {
  const Setup& setup = setup_of(agent);
  const std::string fix = reinstall_advice(agent, registration.in_project);
  Findings findings;
  for (const std::string_view event : split_words(setup.events)) {
    const auto entry = std::ranges::find(registration.entries, event, &HookEntry::event);
    const bool guards = event == setup.guarding_event();
    if (entry == registration.entries.end()) {
      findings.push_back(
          {guards ? off : warning,
           fmt::format("{} has no {} hook, so {}", registration.file, event,
                       guards ? "no call is checked" : "seatbelt cannot learn what you approved"),
           fix});
    } else if (guards) {
      check_entry(agent, *entry, fix, findings);
      if (probing == Probing::yes) findings.push_back(probe_entry(agent, *entry, registration, site));
    }
  }
  if (setup.check != nullptr) setup.check(registration, site, findings);
  return findings;
}

/// None if seatbelt is not in the file, and the file is sound.
std::optional<Findings> check_file(const Installation& installation, const std::string& file,
                                   const Site& site, Probing probing) {
  try {
    const Registration registration{file, installation.in_project,
                                    registered_entries(installation, file, site.host)};
    if (registration.entries.empty()) return std::nullopt;
    return check_registration(installation.agent, registration, site, probing);
  } catch (const UnusableSettings& error) {
    const std::string then = reinstall_advice(installation.agent, installation.in_project);
    return Findings{{off, error.what(), "Repair the file or remove it. " + then}};
  }
}

}  // namespace

Findings check_agent(Agent agent, const Site& site, Probing probing) {
  const Setup& setup = setup_of(agent);
  const std::string user_file = setup.user_path(site.host);
  std::vector<std::string> files = site.project_files(setup.project_files);
  std::erase(files, user_file);
  files.insert(files.begin(), user_file);

  Findings all;
  std::size_t working = 0;
  for (const std::string& file : files) {
    const auto findings =
        check_file({agent, file != user_file, site.host.own_program()}, file, site, probing);
    if (!findings) continue;
    if (!is_off(*findings)) ++working;
    std::ranges::copy_if(*findings, std::back_inserter(all), [&](const Finding& finding) {
      return std::ranges::count(all, finding.text, &Finding::text) == 0;
    });
  }
  if (working > 1 && !setup.merges_repeats) {
    all.push_back({warning, "the hook is installed twice, which upsets approvals and counts",
                   fmt::format("Run `seatbelt uninstall {} --project`.", name_of(agent))});
  }
  // One hook that works is protection, whatever is wrong with another.
  for (Finding& finding : all) {
    if (working > 0 && finding.level == off) finding.level = warning;
  }
  return all;
}

}  // namespace seatbelt::agents
