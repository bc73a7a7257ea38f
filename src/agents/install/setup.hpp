// Where an agent keeps its hooks, what an entry looks like, and what can switch one off.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "effect/call.hpp"
#include "host/host.hpp"

namespace seatbelt::agents {

/// The classifier's time limit must fit inside it.
inline constexpr int kHookTimeoutSeconds = 30;

/// Whose settings hold an entry.
enum class Owner : std::uint8_t { user, project, administrator };

/// The entries of one agent in one owner's settings.
struct Installation {
  Agent agent = Agent::claude;
  Owner owner = Owner::user;
  /// The absolute path of seatbelt. A project's entries do not hold it.
  std::string program;
  /// The folder that stands for `/` in the paths of the administrator's files, if any.
  std::string root;
  /// What the administrator's entries are called where settings can switch hooks off by name.
  std::string name;

  /// The program that the entries start, and its arguments.
  std::vector<std::string> words() const;
  /// The same in JSON: the program as a string, and the arguments as an array.
  std::pair<std::string, std::string> words_in_json() const;
};

/// One thing that a health check has to say.
struct HealthFinding {
  enum class Level : std::uint8_t { fine, warning, off };
  Level level = Level::off;
  std::string text;
  std::string fix;
  /// If it says that a hook is on and denied a test call: whose that is.
  std::optional<Owner> proven;
};

using Findings = std::vector<HealthFinding>;

/// The machine, and the folder from which an agent would be started.
struct Site {
  const Host& host;
  std::string folder;
  /// The top of the project: that folder, or one above it.
  std::string project;

  /// The space-separated paths, in each folder from this one up to the project's top.
  std::vector<std::string> project_files(std::string_view paths) const;
};

/// An entry of a settings file's `hooks`.
struct HookEntry {
  std::string event;
  /// Where entries are not grouped, `group` is the entry's position and `index` is 0.
  std::size_t group = 0, index = 0;
  Json hook;
  /// What limits it to some tools, if anything.
  Json matcher;
  /// The seatbelt program that it starts, and its arguments; none for somebody else's entry.
  std::vector<std::string> words;

  bool is_ours() const { return !words.empty(); }
  /// What it hands to a shell; nothing if it starts its program directly.
  std::optional<std::string_view> shell_command() const {
    return hook["args"] ? std::nullopt : hook[hook["bash"] ? "bash" : "command"].text();
  }
  bool sees_every_tool() const { return !matcher || matcher.text() == "" || matcher.text() == "*"; }
};

/// seatbelt's entries in one file.
struct Registration {
  std::string file;
  Owner owner = Owner::user;
  std::vector<HookEntry> entries;

  bool in_project() const { return owner == Owner::project; }
  bool is_managed() const { return owner == Owner::administrator; }
};

struct FileChange {
  std::string path;
  /// Nothing to delete the file.
  std::optional<std::string> text;
  /// For people, as in "added the hook to". The path follows.
  std::string_view action;
  /// What the file held when this was planned; empty if there was none.
  std::string was;
};

/// A settings file that seatbelt will not change. The message names the file and the cause.
struct UnusableSettings : std::runtime_error {
  UnusableSettings(std::string_view path, std::string_view cause);
};

struct Setup {
  /// As its makers spell it.
  std::string_view title;
  /// Lists here have spaces between their items.
  std::string_view programs;
  /// The user's folder is `$variable` and `variable_suffix` if that is set, else `home_folder` in the home.
  std::string_view variable, variable_suffix, home_folder;
  /// If that folder is another agent's: the ones in the home that show that this agent is used.
  std::string_view own_folders;
  std::string_view user_file;
  /// `install --project` writes the first.
  std::string_view project_files;
  /// The administrator's folder on Linux and on macOS, and the file in it that `install --managed` writes.
  std::string_view linux_folder, macos_folder, managed_file;
  /// The file in that folder which `enforce` edits.
  std::string_view enforcing_file;
  /// The event before a call, then those after it.
  std::string_view events;
  /// The one among them that comes before a skill's command, if any.
  std::string_view skill_event;

  /// Entries stand in groups, as in `[{"hooks": [entry]}]`. Otherwise the file has `"version": 1`.
  bool groups_entries = false;
  /// Without these the agent skips the whole file, or does not start.
  bool takes_comments = false, takes_byte_order_mark = false;
  /// It runs a command once, however many files name it.
  bool merges_repeats = false;

  /// An entry, as JSON without spaces. `guards` is set for the event before a call.
  std::string (*entry)(const Installation& installation, bool guards) = nullptr;
  /// Instead of entries: the text of a plugin.
  std::string (*plugin)(const Installation& installation) = nullptr;
  /// What else must change when a file's entries do.
  std::optional<FileChange> (*follow_up)(const std::string& file, const std::vector<HookEntry>& before,
                                         const std::vector<HookEntry>& after, const Host& host) = nullptr;
  /// Adds to the text, or takes out of it, the setting that the administrator's entries need to hold for
  /// everyone. Throws UnusableSettings.
  std::string (*enforce)(const std::string& path, std::string text, bool is_wanted) = nullptr;
  /// The administrator's files that may hold entries, if `managed_file` is not the only one.
  std::vector<std::string> (*managed_files)(const Host& host) = nullptr;
  /// Adds the settings that keep a registered hook from running. May throw UnusableSettings.
  void (*check)(const Registration& registration, const Site& site, Findings& findings) = nullptr;
  /// The payload for a shell command; `{0}` is the command, `{1}` the folder and `{2}` the conversation.
  std::string_view shell_payload;

  std::string folder(const Host& host) const;
  std::string user_path(const Host& host) const;
  std::string managed_path(std::string_view file, std::string_view root = {}) const;
  std::string_view guarding_event() const { return events.substr(0, events.find(' ')); }
  bool guards(std::string_view event) const { return event == guarding_event() || event == skill_event; }
};

const Setup& setup_of(Agent agent);

/// The shell command that starts the hook.
std::string hook_command(const Installation& installation);
/// The words of the one command that such a text runs; none if it does more.
std::vector<std::string> words_of_hook_command(std::string_view command);
/// What a project's entries say where they find no seatbelt.
inline constexpr std::string_view kNotInstalled =
    "This project needs seatbelt 0.2 or later on the PATH. Ask the user to install its package, as with "
    "sudo apt install ./seatbelt_VERSION_ARCH.deb (see docs/install.md of seatbelt), and to restart you.";
/// An entry in Claude Code's format, which Codex shares.
std::string claude_entry(const Installation& installation, bool guards);
/// An entry in Copilot CLI's format, which VS Code shares.
std::string copilot_entry(const Installation& installation, bool guards);

/// Nothing if there is no such file. Throws UnusableSettings.
std::optional<std::string> read_settings_text(const std::string& path, const Host& host);
/// For looking up a switch: no value if the file is missing or cannot be read.
Json peek_settings(const std::string& path, const Host& host);
/// The `.json` files that are not hidden, sorted by name.
std::vector<std::string> json_files_in(const std::string& folder, const Host& host);
/// The finding for a key of an administrator's file.
HealthFinding managed_switch(std::string_view key, std::string_view file);
/// Adds a finding if the key is `true` in any of the files.
void check_switch(const std::vector<std::string>& files, std::string_view key, const Host& host,
                  Findings& findings);
/// Adds a finding for each of the space-separated variables that is set to something true.
void check_variables(std::string_view names, const Host& host, Findings& findings);
/// Whether a variable with this value counts as on.
bool is_true_word(std::string_view text);
/// The fix for most findings.
std::string reinstall_advice(Agent agent, Owner owner);

// The JavaScript plugin through which OpenCode calls seatbelt.

/// The program that a plugin of ours starts; nothing for any other text.
std::optional<std::string> plugin_program(std::string_view text);
/// Whether it is the unedited plugin of seatbelt 0.1, which does not hand over what a tool returned.
bool is_first_plugin(std::string_view text);

}  // namespace seatbelt::agents
