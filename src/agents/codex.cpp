// Codex.
#include <fcntl.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "agents/adapter.hpp"
#include "agents/install/setup.hpp"
#include "base/format.hpp"
#include "base/hash.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "base/toml.hpp"
#include "host/files.hpp"
#include "host/host.hpp"

namespace seatbelt::agents {
namespace {

constexpr std::string_view kDefaultTimeout = "600";

std::string config_path(const Host& host) { return join_path(kCodex.setup.folder(host), "config.toml"); }

toml::table parse_config(const std::string& path, std::string_view text) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const toml::source_position where = error.source().begin;
    throw UnusableSettings(
        path, format_text("it is not valid TOML at line {}, column {}", where.line, where.column));
  }
}

toml::table read_config(const std::string& path, const Host& host) {
  return parse_config(path, read_settings_text(path, host).value_or(""));
}

std::string snake_case(std::string_view name) {
  std::string spelled;
  for (const char c : name) {
    if (c != lower(c) && !spelled.empty()) spelled += '_';
    spelled += lower(c);
  }
  return spelled;
}

/// Codex resolves the links in CODEX_HOME, but not those in the default folder.
std::string path_as_codex_sees_it(const std::string& file, const Host& host) {
  const Setup& setup = kCodex.setup;
  if (file != setup.user_path(host) || host.variable(setup.variable).value_or("").empty()) return file;
  return join_path(resolve_links(setup.folder(host), host), setup.user_file);
}

std::string key_of(const std::string& file, const HookEntry& entry) {
  return format_text("{}:{}:{}:{}", file, snake_case(entry.event), entry.group, entry.index);
}

/// Of the entry with its defaults filled in, as compact JSON with sorted keys.
std::string hash_of(const HookEntry& entry) {
  std::map<std::string, std::string> fields{{"async", "false"}, {"timeout", std::string(kDefaultTimeout)}};
  for (const std::string& key : entry.hook.keys()) fields[key] = entry.hook[key].compact();
  JsonObject hook, group;
  for (const auto& [key, value] : fields) hook.json(key, value);
  group.text("event_name", snake_case(entry.event)).json("hooks", json_array({hook.str()}));
  if (entry.matcher) group.json("matcher", entry.matcher.compact());
  return "sha256:" + sha256(group.str());
}

bool is_trusted(const toml::table& config, const std::string& key, const std::string& hash) {
  const auto record = config["hooks"]["state"][key];
  return record["trusted_hash"].value<std::string>() == hash && record["enabled"].value_or(true);
}

/// What must happen to the records, by key.
struct TrustEdits {
  std::set<std::string> dropped;
  std::map<std::string, std::string> new_keys, new_hashes;
};

TrustEdits plan_edits(const toml::table& config, const std::string& file,
                      const std::vector<HookEntry>& before, const std::vector<HookEntry>& after) {
  TrustEdits edits;
  // Others' entries are the same ones before and after, in the same order.
  auto moved = after.begin();
  for (const HookEntry& entry : before) {
    if (entry.is_ours()) {
      edits.dropped.insert(key_of(file, entry));
      continue;
    }
    moved = std::ranges::find_if_not(moved, after.end(), &HookEntry::is_ours);
    const std::string new_key = key_of(file, *moved++);
    if (new_key == key_of(file, entry)) continue;
    edits.new_keys[key_of(file, entry)] = new_key;
    edits.dropped.insert(new_key);
  }
  for (const HookEntry& entry : after) {
    if (!entry.is_ours()) continue;
    const std::string key = key_of(file, entry);
    if (is_trusted(config, key, hash_of(entry)) && !edits.new_keys.contains(key)) {
      edits.dropped.erase(key);
    } else {
      edits.dropped.insert(key);
      edits.new_hashes[key] = hash_of(entry);
    }
  }
  for (const auto& [old_key, new_key] : edits.new_keys) edits.dropped.erase(old_key);
  return edits;
}

toml::table records_of(const toml::table& config) {
  const toml::table* records = config["hooks"]["state"].as_table();
  return records != nullptr ? *records : toml::table{};
}

/// The lines, counted from 0, that hold a record's header and its values.
std::set<std::size_t> lines_of(const toml::node& record) {
  std::set<std::size_t> lines{record.source().begin.line - 1};
  if (const toml::table* values = record.as_table()) {
    for (const auto& [name, value] : *values) lines.insert(value.source().begin.line - 1);
  }
  return lines;
}

/// The end of a key, which no quoting changes: `:pre_tool_use:0:0`.
std::string_view position_in(std::string_view key) {
  std::size_t start = key.size();
  for (int colons = 0; colons < 3; ++colons) start = key.rfind(':', start - 1);
  return key.substr(start);
}

std::string edit_text(std::string_view text, const toml::table& config, const TrustEdits& edits) {
  const std::string_view mark = text.starts_with(kByteOrderMark) ? kByteOrderMark : "";
  const std::string_view line_break = contains(text, "\r\n") ? "\r\n" : "\n";
  const bool ends_open = text.size() > mark.size() && !text.ends_with('\n');
  const std::string whole = format_text("{}{}", text.substr(mark.size()), ends_open ? line_break : "");
  std::vector<std::string> lines;
  for (const std::string_view line : split(whole, '\n')) lines.push_back(format_text("{}\n", line));
  lines.pop_back();

  const auto records = config["hooks"]["state"];
  for (const auto& [old_key, new_key] : edits.new_keys) {
    if (!records[old_key]) continue;
    for (const std::size_t line : lines_of(*records[old_key].node())) {
      lines.at(line) = replace_all(lines.at(line), position_in(old_key), position_in(new_key));
    }
  }
  for (const std::string& key : edits.dropped) {
    if (!records[key]) continue;
    const std::set<std::size_t> dropped = lines_of(*records[key].node());
    for (const std::size_t line : dropped) lines.at(line).clear();
    if (const std::size_t first = *dropped.begin(); first > 0 && lines[first - 1] == line_break)
      lines[first - 1].clear();
  }

  std::string edited = join(lines, "");
  for (const auto& [key, hash] : edits.new_hashes) {
    if (!edited.empty()) edited += line_break;
    edited += format_text("[hooks.state.{1}]{0}trusted_hash = \"{2}\"{0}", line_break, json_quote(key), hash);
  }
  if (ends_open && edited.ends_with(line_break)) edited.erase(edited.size() - line_break.size());
  return std::string(mark) + edited;
}

toml::table edit_records(const toml::table& records, const TrustEdits& edits) {
  toml::table edited;
  for (const auto& [key, record] : records) {
    const std::string name(key.str());
    if (!edits.dropped.contains(name))
      edited.insert(edits.new_keys.contains(name) ? edits.new_keys.at(name) : name, record);
  }
  for (const auto& [key, hash] : edits.new_hashes) edited.insert(key, toml::table{{"trusted_hash", hash}});
  return edited;
}

toml::table without_records(toml::table config) {
  if (toml::table* hooks = config["hooks"].as_table()) {
    hooks->erase("state");
    if (hooks->empty()) config.erase("hooks");
  }
  return config;
}

/// Editing by lines cannot serve every way to write TOML, so the result is read back.
bool means_as_planned(const std::string& edited, const toml::table& config, const TrustEdits& edits) {
  try {
    const toml::table result = toml::parse(edited);
    return records_of(result) == edit_records(records_of(config), edits) &&
           without_records(result) == without_records(config);
  } catch (const toml::parse_error&) {
    return false;
  }
}

void check_features(const toml::table& config, const std::string& path, Findings& findings) {
  for (const std::string_view name : {"hooks", "codex_hooks"}) {
    if (config["features"][name].value_or(true)) continue;
    findings.push_back(
        {.text = format_text("`{} = false` under `[features]` in {} switches the hook off", name, path),
         .fix = "Remove that line."});
  }
}

/// Trusts seatbelt's entries in `after`, forgets those that are gone, and moves others' records.
/// The rest of the text stays as it is. Throws UnusableSettings.
std::optional<FileChange> update_codex_trust(const std::string& file, const std::vector<HookEntry>& before,
                                             const std::vector<HookEntry>& after, const Host& host) {
  const std::string path = config_path(host);
  const std::string text = read_settings_text(path, host).value_or("");
  const toml::table config = parse_config(path, text);
  const TrustEdits edits = plan_edits(config, path_as_codex_sees_it(file, host), before, after);
  std::string edited = edit_text(text, config, edits);
  if (edited == text) return std::nullopt;
  if (!means_as_planned(edited, config, edits)) {
    throw UnusableSettings(path,
                           "its `hooks` or `hooks.state` is written inline; give each a [table] header");
  }
  const bool trusts = std::ranges::any_of(after, &HookEntry::is_ours);
  return FileChange{path, std::move(edited),
                    trusts ? "recorded that you trust the hook in" : "removed the hook's trust record from",
                    text};
}

/// A feature that the requirements set cannot be changed by any other file or flag.
std::string require_hooks(const std::string& path, std::string text, bool is_wanted) {
  const std::string line_break = contains(text, "\r\n") ? "\r\n" : "\n";
  const auto marked = [&](const std::string& line) { return line + " # Added by seatbelt." + line_break; };
  const std::string value = marked("hooks = true"), header = line_break + marked("[features]");
  if (!is_wanted) {
    if (!contains(text, value)) return text;
    const toml::table before = parse_config(path, text);
    const toml::table* const features = before["features"].as_table();
    return replace_all(text,
                       features != nullptr && features->size() == 1 && contains(text, header + value)
                           ? header + value
                           : value,
                       "");
  }
  const toml::table config = parse_config(path, text);
  if (config["features"]["hooks"].value_or(false)) return text;
  if (config["features"]["hooks"] || !config["features"]["codex_hooks"].value_or(true))
    throw UnusableSettings(path, "its `[features]` forbid hooks; remove that line");
  std::size_t at = text.size();
  if (const toml::node* const features = config.get("features")) {
    const auto header_line = features->source().begin.line;
    if (std::ranges::count(text, '\n') < header_line) text += line_break;
    at = 0;
    for (auto line = header_line; line > 0; --line) at = text.find('\n', at) + 1;
  }
  text.insert(at, config.contains("features") ? value : header + value);
  try {
    if (toml::parse(text)["features"]["hooks"].value_or(false)) return text;
  } catch (const toml::parse_error&) {
    // Reported below.
  }
  throw UnusableSettings(path, "its `features` has no [features] header; give it one");
}

void check_codex_config(const Registration& registration, const Site& site, Findings& findings) {
  const std::string path = config_path(site.host),
                    required = kCodex.setup.managed_path(kCodex.setup.enforcing_file);
  const toml::table requirements = read_config(required, site.host);
  if (!requirements["features"]["hooks"].value_or(false)) {
    std::vector<std::string> files = site.project_files(".codex/config.toml");
    files.insert(files.end(), {path, kCodex.setup.managed_path("config.toml"),
                               kCodex.setup.managed_path("managed_config.toml"), required});
    for (const std::string& file : files) check_features(read_config(file, site.host), file, findings);
  }
  // The administrator's hooks need no trust.
  if (registration.is_managed()) return;
  const toml::table config = read_config(path, site.host);
  if (requirements["allow_managed_hooks_only"].value_or(false))
    findings.push_back(managed_switch("allow_managed_hooks_only", required));
  if (registration.in_project() &&
      config["projects"][site.project]["trust_level"].value<std::string>() != "trusted") {
    findings.push_back({.text = "Codex does not trust this project, so it skips the project's hooks",
                        .fix = "Start `codex` here and trust the folder, or run `seatbelt install codex`."});
  }
  const std::string file = path_as_codex_sees_it(registration.file, site.host);
  for (const HookEntry& entry : registration.entries) {
    if (is_trusted(config, key_of(file, entry), hash_of(entry))) continue;
    findings.push_back(
        {entry.event == kCodex.setup.guarding_event() ? HealthFinding::Level::off
                                                      : HealthFinding::Level::warning,
         format_text("the {} hook is not trusted and enabled in {}, so Codex skips it", entry.event, path),
         reinstall_advice(Agent::codex, registration.owner)});
  }
}

constexpr std::array<Tool, 4> kTools{{
    {"Bash", "", runs_shell, "command"},
    {"apply_patch", "Edit Write", patches, "command"},
    {"view_image", "Read", reads, "path"},
    {"spawn_agent collaborationspawn_agent", "Agent"},
}};

std::optional<Event> claim(const Json& document) {
  return document["turn_id"] ? kClaude.claim(document) : std::nullopt;
}

/// `cwd` is wherever the model chose to run this command, which must not decide what the project is.
/// Codex starts hooks in the session's own folder; the transcript's first record confirms that it did.
std::string session_folder(const Call& call) {
  constexpr std::size_t kOpeningBytes = 4096;
  if (call.transcript.empty()) return call.folder;
  std::string own = working_folder();
  if (own == call.folder) return own;
  const Descriptor transcript = open_file(call.transcript, O_RDONLY);
  const std::string opening = transcript ? read_all(transcript.get(), kOpeningBytes).value_or("") : "";
  return contains(opening, R"("cwd":)" + json_quote(own)) ? own : call.folder;
}

void read(const Json& document, Payload& payload) {
  read_common_keys(document, payload);
  Call& call = payload.call;
  const auto workspace = optional_text(document, "workspace_cwd");
  call.workspace = workspace ? normalise_path(join_path(call.folder, *workspace)) : session_folder(call);
  read_tool(kTools, document["tool_input"], call);
}

/// Not JSON: the hook runs under the user's shell, and anything that its start-up files print would
/// void such a reply. Codex takes `allow` for a failure.
Reply reply(const Payload& /*payload*/, const Answer& answer) {
  return answer.decision == Decision::deny ? refusal_by_status(answer.reason) : Reply{};
}

Reply replace(std::string_view output) {
  const Json result = Json::parse(output);
  return refusal_by_status(result_as_reason(result["content"] ? result["content"] : result));
}

/// With `onFailure` after a call too, Codex withholds the output that the hook could not check.
std::string entry(const Installation& installation, bool /*guards*/) {
  return claude_entry(installation, true);
}

constexpr Setup kSetup{
    .title = "Codex",
    .programs = "codex",
    .variable = "CODEX_HOME",
    .home_folder = ".codex",
    .user_file = "hooks.json",
    .project_files = ".codex/hooks.json",
    .linux_folder = "/etc/codex",
    .macos_folder = "/etc/codex",
    .managed_file = "hooks.json",
    .enforcing_file = "requirements.toml",
    .events = "PreToolUse PostToolUse",
    .groups_entries = true,
    .entry = entry,
    .follow_up = update_codex_trust,
    .enforce = require_hooks,
    .check = check_codex_config,
    .shell_payload = R"({{"hook_event_name":"PreToolUse","session_id":{2},"turn_id":{2},"cwd":{1},)"
                     R"("tool_name":"Bash","tool_input":{{"command":{0}}}}})",
};

}  // namespace

constexpr Adapter kCodex{.claim = claim, .read = read, .reply = reply, .replace = replace, .setup = kSetup};

}  // namespace seatbelt::agents
