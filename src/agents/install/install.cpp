#include "agents/install/install.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "agents/install/hook_file.hpp"
#include "base/hash.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/files.hpp"
#include "host/host.hpp"
#include "host/process.hpp"

namespace seatbelt::agents {
namespace {

constexpr std::string_view kAdd = "added the hook to";
constexpr std::string_view kRemove = "removed the hook from";

std::string managed_path(const Installation& installation, std::string_view file, const Host& host) {
  std::string path = setup_of(installation.agent).managed_path(file, installation.root);
  if (!installation.root.empty() &&
      !is_within(resolve_links(path, host), resolve_links(installation.root, host)))
    throw UnusableSettings(path, "a link leads out of " + installation.root);
  return path;
}

/// The first is where the hook is installed.
std::vector<std::string> files_of(const Installation& installation, const Site& site) {
  const Setup& setup = setup_of(installation.agent);
  if (installation.owner == Owner::user) return {setup.user_path(site.host)};
  if (installation.owner == Owner::administrator)
    return {managed_path(installation, setup.managed_file, site.host)};
  return Site{site.host, site.project, site.project}.project_files(setup.project_files);
}

/// An emptied file goes, but not a link to one, which is the user's own arrangement.
FileChange discard(const std::string& path, const std::string& text, std::string emptied, const Host& host) {
  if (host.kind(path) == FileKind::link) return {path, std::move(emptied), kRemove, text};
  return {path, std::nullopt, "deleted", text};
}

bool apply_one(const FileChange& change) {
  const auto is_unchanged = [&] {
    const FileText now = read_file(change.path, change.was.size() + 1);
    return (now || now.problem == FileText::Problem::missing) && now.text == change.was;
  };
  if (change.text) return replace_file(change.path, *change.text, kOrdinaryFile, is_unchanged);
  if (!is_unchanged()) return false;
  if (unlink(change.path.c_str()) != 0) throw_system_error("delete", change.path);
  return true;
}

void enforce(const Installation& installation, bool is_wanted, const Host& host,
             std::vector<FileChange>& changes) {
  const Setup& setup = setup_of(installation.agent);
  if (installation.owner != Owner::administrator || setup.enforce == nullptr) return;
  const std::string path = managed_path(installation, setup.enforcing_file, host);
  if (!changes.empty() && changes.back().path == path) {
    changes.back().text = setup.enforce(path, changes.back().text.value_or(""), is_wanted);
    return;
  }
  const std::string text = read_settings_text(path, host).value_or("");
  if (std::string edited = setup.enforce(path, text, is_wanted); edited != text)
    changes.push_back({path, std::move(edited),
                       is_wanted ? "required the hook in" : "stopped requiring the hook in", text});
}

void follow_up(const Installation& installation, const std::string& path,
               const std::vector<HookEntry>& before, const HookFile& after, const Host& host,
               std::vector<FileChange>& changes) {
  const Setup& setup = setup_of(installation.agent);
  if (setup.follow_up == nullptr || installation.owner == Owner::administrator) return;
  if (auto change = setup.follow_up(path, before, after.entries(), host))
    changes.push_back(std::move(*change));
}

/// The entries keep their name, or get one that no repository can know.
Installation with_name(Installation installation, const std::vector<HookEntry>& entries) {
  constexpr std::size_t kDigits = 12;
  const auto named =
      std::ranges::find_if(entries, [](auto& entry) { return entry.is_ours() && entry.hook["name"].text(); });
  installation.name = named != entries.end()
                          ? named->hook["name"].text_or_empty()
                          : "seatbelt-" + sha256(std::to_string(time_now())).substr(0, kDigits);
  return installation;
}

void plan_removal(const Installation& installation, const std::string& path, const Host& host,
                  std::vector<FileChange>& changes) {
  const Setup& setup = setup_of(installation.agent);
  const auto text = read_settings_text(path, host);
  if (!text) return;
  if (setup.plugin != nullptr) {
    if (plugin_program(*text)) changes.push_back(discard(path, *text, "", host));
    return;
  }
  HookFile file(installation, path, *text);
  const std::vector<HookEntry> before = file.entries();
  if (std::ranges::none_of(before, &HookEntry::is_ours)) return;
  file.remove_ours();
  const bool is_spent = base_name(path) == "seatbelt.json" && file.holds_nothing();
  changes.push_back(is_spent ? discard(path, *text, file.text(), host)
                             : FileChange{path, file.text(), kRemove, *text});
  follow_up(installation, path, before, file, host, changes);
}

}  // namespace

bool has_settings(Agent agent, const Host& host) {
  const Setup& setup = setup_of(agent);
  if (setup.own_folders.empty()) return host.kind(setup.folder(host)) != FileKind::missing;
  return std::ranges::any_of(split_words(setup.own_folders), [&](std::string_view folder) {
    return host.kind(join_path(host.home(), folder)) != FileKind::missing;
  });
}

bool is_present(Agent agent, const Host& host) {
  return has_settings(agent, host) ||
         std::ranges::any_of(split_words(setup_of(agent).programs),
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
    std::string plugin = setup.plugin(installation);
    if (plugin != replace_all(text, "\r\n", "\n"))
      changes.push_back({path, std::move(plugin), "added the plugin", text});
  } else {
    const std::vector<HookEntry> before = HookFile(installation, path, text).entries();
    HookFile file(with_name(installation, before), path, text);
    file.add_ours();
    if (file.text() != text) changes.push_back({path, file.text(), kAdd, text});
    follow_up(installation, path, before, file, site.host, changes);
  }
  enforce(installation, true, site.host, changes);
  return changes;
}

std::vector<FileChange> plan_uninstall(const Installation& installation, const Site& site) {
  std::vector<FileChange> changes;
  for (const std::string& path : files_of(installation, site))
    plan_removal(installation, path, site.host, changes);
  enforce(installation, false, site.host, changes);
  return changes;
}

bool apply(const std::vector<FileChange>& changes) {
  const auto stale = std::ranges::find_if_not(changes, apply_one);
  if (stale == changes.end()) return true;
  // A later change may depend on what an earlier file held, so the next plan must start from that again.
  for (auto made = changes.begin(); made != stale; ++made)
    apply_one({.path = made->path, .text = made->was, .was = made->text.value_or("")});
  return false;
}

std::optional<std::string> sharing_fault(const std::string& path, unsigned rights, const Host& host) {
  for (const std::string& start : {path, resolve_links(path, host)}) {
    for (std::string at = start; at.size() > 1; at = std::string(parent_path(at))) {
      struct stat status {};
      if (stat(at.c_str(), &status) != 0) break;
      const unsigned needed = at == start ? rights : S_IXOTH;
      const bool is_sticky = S_ISDIR(status.st_mode) && (status.st_mode & S_ISVTX) != 0;
      if (status.st_uid != 0 || (!is_sticky && (status.st_mode & (S_IWGRP | S_IWOTH)) != 0))
        return "others than root can change " + at;
      if ((status.st_mode & needed) != needed) return "not every user can use " + at;
    }
  }
  return std::nullopt;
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
    const Installation written{installation.agent, installation.owner, *program};
    const std::string plain = replace_all(*text, "\r\n", "\n");
    if (is_first_plugin(plain))
      return {{.event = std::string(setup.guarding_event()), .words = {*program, "hook"}}};
    if (setup.plugin(written) != plain) {
      throw UnusableSettings(file, "it has been edited, or another version of seatbelt wrote it");
    }
    for (const std::string_view event : split_words(setup.events)) {
      ours.push_back({.event = std::string(event), .words = written.words()});
    }
    return ours;
  }
  const HookFile hooks(installation, file, *text);
  ours = hooks.entries();
  std::erase_if(ours, [](const HookEntry& entry) { return !entry.is_ours(); });
  if (!ours.empty()) hooks.require_loadable();
  return ours;
}

}  // namespace seatbelt::agents
