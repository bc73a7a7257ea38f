#include "agents/install/install.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "agents/install/hook_file.hpp"
#include "base/strings.hpp"
#include "host/files.hpp"
#include "host/host.hpp"
#include "host/process.hpp"

namespace seatbelt::agents {
namespace {

constexpr std::string_view kAdd = "added the hook to";
constexpr std::string_view kRemove = "removed the hook from";

/// The first is where the hook is installed.
std::vector<std::string> files_of(const Installation& installation, const Site& site) {
  const Setup& setup = setup_of(installation.agent);
  if (!installation.in_project) return {setup.user_path(site.host)};
  return Site{site.host, site.project, site.project}.project_files(setup.project_files);
}

/// An emptied file goes, but not a link to one, which is the user's own arrangement.
FileChange discard(const std::string& path, std::string emptied, const Host& host) {
  if (host.kind(path) == FileKind::link) return {path, std::move(emptied), kRemove};
  return {path, std::nullopt, "deleted"};
}

void follow_up(const Setup& setup, const std::string& path, const std::vector<HookEntry>& before,
               const HookFile& after, const Host& host, std::vector<FileChange>& changes) {
  if (setup.follow_up == nullptr) return;
  if (auto change = setup.follow_up(path, before, after.entries(), host))
    changes.push_back(std::move(*change));
}

void plan_removal(const Installation& installation, const std::string& path, const Host& host,
                  std::vector<FileChange>& changes) {
  const Setup& setup = setup_of(installation.agent);
  const auto text = read_settings_text(path, host);
  if (!text) return;
  if (setup.plugin != nullptr) {
    if (plugin_program(*text)) changes.push_back(discard(path, "", host));
    return;
  }
  HookFile file(setup, path, *text, installation.program);
  const std::vector<HookEntry> before = file.entries();
  if (std::ranges::none_of(before, &HookEntry::is_ours)) return;
  file.remove_ours();
  const bool is_spent = setup.is_own_file && file.entries().empty();
  changes.push_back(is_spent ? discard(path, file.text(), host) : FileChange{path, file.text(), kRemove});
  follow_up(setup, path, before, file, host, changes);
}

}  // namespace

bool is_present(Agent agent, const Host& host) {
  const Setup& setup = setup_of(agent);
  return host.kind(setup.folder(host)) != FileKind::missing ||
         std::ranges::any_of(split_words(setup.programs),
                             [](auto name) { return find_program(name).has_value(); });
}

std::string lasting_program(const Host& host) {
  const std::string running = host.own_program();
  const auto on_path = find_program("seatbelt");
  return on_path && resolve_links(*on_path, host) == resolve_links(running, host) ? *on_path : running;
}

std::vector<FileChange> plan_install(const Installation& installation, const Site& site) {
  const Setup& setup = setup_of(installation.agent);
  if (Json::parse(json_quote(installation.program)).text() != installation.program) {
    throw UnusableSettings(installation.program, "settings cannot hold a path that is not UTF-8");
  }
  const std::string path = files_of(installation, site).front();
  const std::string text = read_settings_text(path, site.host).value_or("");
  std::vector<FileChange> changes;
  if (setup.plugin != nullptr) {
    if (!text.empty() && !plugin_program(text)) throw UnusableSettings(path, "seatbelt did not write it");
    std::string plugin = setup.plugin(installation.program);
    if (plugin != replace_all(text, "\r\n", "\n"))
      changes.push_back({path, std::move(plugin), "added the plugin"});
    return changes;
  }
  HookFile file(setup, path, text, installation.program);
  const std::vector<HookEntry> before = file.entries();
  file.add_ours();
  if (file.text() != text) changes.push_back({path, file.text(), kAdd});
  follow_up(setup, path, before, file, site.host, changes);
  return changes;
}

std::vector<FileChange> plan_uninstall(const Installation& installation, const Site& site) {
  std::vector<FileChange> changes;
  for (const std::string& path : files_of(installation, site))
    plan_removal(installation, path, site.host, changes);
  return changes;
}

void apply(const FileChange& change) {
  if (change.text) {
    replace_file(change.path, *change.text);
  } else if (unlink(change.path.c_str()) != 0) {
    throw_system_error("delete", change.path);
  }
}

std::vector<HookEntry> registered_entries(const Installation& installation, const std::string& file,
                                          const Host& host) {
  const Setup& setup = setup_of(installation.agent);
  const auto text = read_settings_text(file, host);
  if (!text) return {};
  std::vector<HookEntry> ours;
  if (setup.plugin != nullptr) {
    const auto program = plugin_program(*text);
    if (!program) return {};
    if (setup.plugin(*program) != replace_all(*text, "\r\n", "\n")) {
      throw UnusableSettings(file, "it has been edited, or another version of seatbelt wrote it");
    }
    for (const std::string_view event : split_words(setup.events)) {
      ours.push_back({.event = std::string(event), .program = *program});
    }
    return ours;
  }
  const HookFile hooks(setup, file, *text, installation.program);
  ours = hooks.entries();
  std::erase_if(ours, [](const HookEntry& entry) { return !entry.is_ours(); });
  if (!ours.empty()) hooks.require_loadable();
  return ours;
}

}  // namespace seatbelt::agents
