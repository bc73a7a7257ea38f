#include "agents/install/door_settings.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>

#include "agents/doors.hpp"
#include "agents/install/hook_file.hpp"
#include "agents/install/install.hpp"
#include "base/format.hpp"
#include "base/glob.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "base/toml.hpp"
#include "embedded.hpp"
#include "host/files.hpp"

namespace seatbelt::agents {
namespace {

using Variables = std::vector<std::pair<std::string, std::string>>;

bool is_door(std::string_view path) {
  return base_name(path) == kPrefixLink || path.ends_with(join_path("/seatbelt", kStartUpFile));
}

/// A variable of our environment, unless a door has set it.
std::string users_own(std::string_view name, const Host& host) {
  const std::string value = host.variable(name).value_or("");
  return is_door(value) || is_door(join_path(value, kStartUpFile)) ? "" : value;
}

/// bash expands BASH_ENV, and skips it in a first shell that it takes for a remote one, as in a sandbox.
Variables start_up_variables(const std::string& door) {
  return {{"BASH_ENV", escape(door, "\\$`")}, {"SHLVL", "2"}, {"ZDOTDIR", std::string(parent_path(door))}};
}

std::string start_up_text(Agent agent, const std::string& program, const Host& host) {
  // Codex's settings replace what it inherits, so only now can that be seen.
  const auto inherited = [&](std::string_view name) {
    return agent == Agent::codex ? users_own(name, host) : "";
  };
  const std::map<std::string_view, std::string> values{
      {"AGENT", std::string(name_of(agent))},
      {"PROGRAM", program},
      {"FOLDER", std::string(parent_path(door_path(agent, host)))},
      {"BASH_ENV", inherited("BASH_ENV")},
      {"ZDOTDIR", inherited("ZDOTDIR")}};
  std::string text;
  for (const std::string_view part : split(embedded::kDoorScript, '%')) {
    text += values.contains(part) ? shell_quote(values.at(part)) : std::string(part);
  }
  return text;
}

// Claude Code: a variable in the `env` of settings.json.

/// As it is written; empty if it is not there.
std::string env_value(const std::string& text, std::string_view name) {
  return std::string(json_member(json_member(without_byte_order_mark(text), "env"), name));
}

Json env_of(const std::string& text) { return Json::parse_or_nothing(text, Json::Comments::skipped)["env"]; }

std::string with_prefix(std::string text, const std::string& path, const std::string& door,
                        const Host& host) {
  const Json env = env_of(text);
  if (env && !env.is_object()) throw UnusableSettings(path, "its `env` is not an object");
  if (contains(door, " -")) throw UnusableSettings(door, "Claude Code would split this path at ` -`");
  const std::string own = env[kPrefixVariable].text_or_empty(), inherited = users_own(kPrefixVariable, host);
  const std::string kept = std::string(kKept).append(kPrefixVariable);
  if (own == door) return text;
  if (!env) set_member(text, {"env"}, "{}");
  if (!own.empty() && !is_door(own)) {
    set_member(text, {"env", kept}, env_value(text, kPrefixVariable));
  } else if (own.empty()) {
    // An empty value says that the `env` was there before.
    if (env && env.keys().empty()) set_member(text, {"env", kept}, R"("")");
    if (!inherited.empty())
      set_member(text, {"env", std::string(kInherited).append(kPrefixVariable)}, json_quote(inherited));
  }
  set_member(text, {"env", kPrefixVariable}, json_quote(door));
  return text;
}

std::string without_prefix(std::string text) {
  if (!is_door(env_of(text)[kPrefixVariable].text_or_empty())) return text;
  const std::string kept = std::string(kKept).append(kPrefixVariable), own = env_value(text, kept);
  set_member(text, {"env", kPrefixVariable}, own == R"("")" ? "" : own);
  set_member(text, {"env", std::string(kInherited).append(kPrefixVariable)}, "");
  set_member(text, {"env", kept}, "");
  if (own.empty() && env_of(text).keys().empty()) set_member(text, {"env"}, "");
  return text;
}

// Codex: variables in `shell_environment_policy.set` of config.toml, which is edited as text.

constexpr std::string_view kOwnHeader = "[shell_environment_policy.set] # Added by seatbelt.";

std::optional<toml::table> parsed(std::string_view text) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error&) {
    return std::nullopt;
  }
}

/// Empty if there is none.
toml::table variables_set_in(std::string_view text) {
  const toml::table config = parsed(text).value_or(toml::table());
  const toml::table* const set = config["shell_environment_policy"]["set"].as_table();
  return set != nullptr ? *set : toml::table();
}

bool sets_all(std::string_view text, const Variables& variables) {
  const toml::table set = variables_set_in(text);
  return std::ranges::all_of(variables, [&](const auto& one) { return set[one.first] == one.second; });
}

/// At or before the place, since its column counts characters.
std::size_t offset_of(const toml::source_region& place, std::string_view text) {
  std::size_t line = 0;
  for (std::size_t number = 1; number < place.begin.line; ++number) line = text.find('\n', line) + 1;
  return line + place.begin.column - 1;
}

std::string line_break_of(std::string_view text) { return contains(text, "\r\n") ? "\r\n" : "\n"; }

std::string without_variables(std::string text, const std::string& path) {
  const toml::table set = variables_set_in(text);
  if (!is_door(set["BASH_ENV"].value_or(""))) return text;
  const std::string line_break = line_break_of(text);
  std::size_t at = 0;
  for (const auto& [name, ours] : start_up_variables("/")) {
    const std::string entry = name + " = " + json_quote(set[name].value_or(""));
    const std::size_t start = text.find(entry, at);
    if (start == text.npos) break;
    const std::size_t end = start + entry.size();
    const bool is_line = end == text.size() || contains("\r\n", text[end]);
    at = is_line ? text.rfind(line_break, start) : start;
    if (at == text.npos) break;
    text.erase(at, end - at + (text.compare(end, 2, ", ") == 0 ? 2 : 0));
  }
  text = replace_all(text, kKept, "");
  if (variables_set_in(text).empty())
    text = replace_all(text, (line_break + line_break).append(kOwnHeader), "");
  const toml::table left = variables_set_in(text);
  if (!parsed(text) || is_door(left["BASH_ENV"].value_or("")) ||
      is_door(join_path(left["ZDOTDIR"].value_or(""), kStartUpFile))) {
    throw UnusableSettings(path, "seatbelt's BASH_ENV, SHLVL and ZDOTDIR were edited; delete them by hand");
  }
  return text;
}

/// A table can be written in several ways. Each is tried, and the one that reads back right is taken.
std::string with_variables(std::string text, const std::string& path, const Variables& variables) {
  if (sets_all(text, variables)) return text;
  text = without_variables(text, path);
  const auto place_of = [&](std::string_view key) -> std::optional<std::size_t> {
    const auto config = parsed(text);
    const toml::table* const set = config ? (*config)["shell_environment_policy"]["set"].as_table() : nullptr;
    if (set == nullptr || (!key.empty() && !set->contains(key))) return std::nullopt;
    return offset_of(key.empty() ? set->source() : set->find(key)->first.source(), text);
  };
  std::vector<std::string> entries;
  for (const auto& [name, value] : variables) {
    if (const auto own = place_of(name)) text.insert(std::min(text.find(name, *own), text.size()), kKept);
    entries.push_back(name + " = " + json_quote(value));
  }
  const std::string line_break = line_break_of(text);
  const auto lines = [&](std::string_view table) {
    const std::string start = std::string(line_break).append(table);
    return start + join(entries, start);
  };
  std::vector<std::pair<std::size_t, std::string>> ways;
  if (const auto table = place_of("")) {
    const std::size_t line_end = std::min(text.find(line_break, *table), text.size());
    for (const char* const path_to_set : {"", "set.", "shell_environment_policy.set."})
      ways.emplace_back(line_end, lines(path_to_set));
    for (const char* const comma : {", ", ""})
      ways.emplace_back(text.find('{', *table) + 1, join(entries, ", ") + comma);
  }
  ways.emplace_back(text.size() - (text.ends_with(line_break) ? line_break.size() : 0),
                    (line_break + line_break).append(kOwnHeader) + lines(""));
  for (const auto& [at, added] : ways) {
    if (std::string edited = std::string(text).insert(at, added); sets_all(edited, variables)) return edited;
  }
  throw UnusableSettings(path, "its `shell_environment_policy` is written inline; give it a [table] header");
}

// Copilot CLI: `bashEnv` in settings.json. A note beside the door holds what that was before.

std::string note_path(const std::string& door) { return join_path(parent_path(door), "bash-env-before"); }

constexpr std::string_view kNoteVersion = "seatbelt-setting 1\n";

/// Empty for an agent whose door needs no setting.
std::string settings_path(Agent agent, const Host& host) {
  if (agent != Agent::claude && agent != Agent::codex && agent != Agent::copilot) return {};
  return join_path(setup_of(agent).folder(host), agent == Agent::codex ? "config.toml" : "settings.json");
}

std::string settings_text(const std::string& path, const Host& host) {
  return path.empty() ? "" : read_settings_text(path, host).value_or("");
}

/// False if a running agent has saved the file meanwhile.
bool save(const std::string& path, const std::string& before, const std::string& after) {
  return after == before || agents::apply({{.path = path, .text = after, .was = before}});
}

void make_link(const std::string& path, const std::string& target) {
  const std::string draft = path + ".new";
  unlink(draft.c_str());
  if (!make_folders(std::string(parent_path(path))) || symlink(target.c_str(), draft.c_str()) != 0 ||
      rename(draft.c_str(), path.c_str()) != 0)
    throw_system_error("make the link", path);
}

}  // namespace

std::optional<std::string> add_door(Agent agent, const std::string& program, const Host& host,
                                    DryRun dry_run) {
  const std::string door = door_path(agent, host), path = settings_path(agent, host);
  const std::string before = settings_text(path, host);
  std::string after = before;
  if (agent == Agent::codex) {
    after = with_variables(before, path, start_up_variables(door));
  } else if (!path.empty()) {
    after = HookFile({agent}, path, before).text();
    if (agent == Agent::claude) after = with_prefix(after, path, door, host);
    if (agent == Agent::copilot) set_member(after, {"bashEnv"}, "true");
  }
  const std::string script = start_up_text(agent, program, host);
  const bool is_current =
      agent == Agent::claude ? host.link_target(door) == program : settings_text(door, host) == script;
  if (is_current && after == before) return std::nullopt;
  if (dry_run == DryRun::no) {
    // The door comes first, since a setting that names a missing one would stop every command.
    if (!is_current && agent == Agent::claude) make_link(door, program);
    if (!is_current && agent != Agent::claude) replace_file(door, script);
    if (after != before && agent == Agent::copilot)
      replace_file(note_path(door),
                   std::string(kNoteVersion).append(peek_settings(path, host)["bashEnv"] ? "false" : ""));
    if (!save(path, before, after)) return add_door(agent, program, host, dry_run);
  }
  return after != before ? path : door;
}

std::optional<std::string> remove_door(Agent agent, const Host& host, DryRun dry_run) {
  if (!has_door(agent)) return std::nullopt;
  const std::string door = door_path(agent, host), path = settings_path(agent, host);
  const std::string before = settings_text(path, host), note = settings_text(note_path(door), host);
  std::string after = agent == Agent::claude  ? without_prefix(before)
                      : agent == Agent::codex ? without_variables(before, path)
                                              : before;
  if (note.starts_with(kNoteVersion) && peek_settings(path, host)["bashEnv"].is_true())
    set_member(after, {"bashEnv"}, note.substr(kNoteVersion.size()));
  if (after == before && host.kind(door) == FileKind::missing) return std::nullopt;
  if (agent == Agent::claude && contains(after, kPrefixLink))
    throw UnusableSettings(
        path, "it names seatbelt's door but cannot be edited; repair it, or delete that setting");
  if (dry_run == DryRun::no) {
    if (!save(path, before, after)) return remove_door(agent, host, dry_run);
    unlink(note_path(door).c_str());
    unlink(door.c_str());
    rmdir(std::string(parent_path(door)).c_str());
  }
  return after != before ? path : door;
}

Variables door_variables(Agent agent, const Host& host) {
  Variables variables = start_up_variables(door_path(agent, host));
  // These agents start no zsh.
  variables.pop_back();
  if (const std::string own = users_own("BASH_ENV", host); !own.empty())
    variables.emplace_back(std::string(kKept) + "BASH_ENV", own);
  variables.emplace_back(kSessionVariable, format_text("{}-{}-{}", name_of(agent), getpid(), time_now()));
  return variables;
}

std::optional<std::string> door_fault(Agent agent, const Host& host) {
  const std::string door = door_path(agent, host), path = settings_path(agent, host);
  if (host.kind(resolve_links(door, host)) != FileKind::file) return door + " is missing";
  if (agent == Agent::claude && peek_settings(path, host)["env"][kPrefixVariable].text() != door)
    return format_text("{} does not set {} to it", path, kPrefixVariable);
  if (agent == Agent::copilot && !peek_settings(path, host)["bashEnv"].is_true())
    return path + " does not set `bashEnv`";
  if (agent != Agent::codex) return std::nullopt;
  const std::string text = settings_text(path, host);
  if (!sets_all(text, start_up_variables(door)))
    return path + " does not set BASH_ENV, SHLVL and ZDOTDIR for it";
  const toml::table config = parsed(text).value_or(toml::table());
  const toml::array* const only = config["shell_environment_policy"]["include_only"].as_array();
  for (const auto& [name, value] :
       only == nullptr || only->empty() ? Variables() : start_up_variables(door)) {
    const auto admits = [&, &wanted = name](const toml::node& glob) {
      return glob_match(lower(glob.value_or("")), lower(wanted));
    };
    if (std::ranges::none_of(*only, admits))
      return format_text("`include_only` in {} leaves out {}", path, name);
  }
  return std::nullopt;
}

std::string door_advice(Agent agent) {
  if (!has_door(agent)) return "Use another agent, or put `set confine off` in your own policy.";
  return needs_run(agent) ? format_text("Start it with `seatbelt run -- {}`.", name_of(agent))
                          : format_text("Run `seatbelt install {}`, and restart it.", name_of(agent));
}

}  // namespace seatbelt::agents
