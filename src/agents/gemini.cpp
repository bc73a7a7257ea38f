// Gemini CLI.

#include <algorithm>
#include <array>
#include <utility>

#include "agents/adapter.hpp"
#include "agents/install/hook_file.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/host.hpp"

namespace seatbelt::agents {
namespace {

/// Besides the ASCII ones, what JavaScript counts as white space.
constexpr std::array<std::string_view, 21> kOtherSpaces{
    "\f",     "\v",     "\u00a0", "\u1680", "\u2000", "\u2001", "\u2002",
    "\u2003", "\u2004", "\u2005", "\u2006", "\u2007", "\u2008", "\u2009",
    "\u200a", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000", "\ufeff"};

/// Gemini decodes `%2E` in a path, and drops a leading `@` unless a file has that name.
std::vector<std::string> spellings(const std::string& path) {
  std::vector<std::string> found{path};
  if (path.starts_with('@'))
    found.push_back(path.substr(std::min(path.find_first_not_of("/\\", 1), path.size())));
  for (const std::string& spelling : std::vector(found)) {
    std::string decoded = percent_decode(spelling.starts_with("file://") ? spelling.substr(7) : spelling);
    if (contains(decoded, '\0')) throw UnreadablePayload("its path holds a NUL character");
    if (decoded != spelling) found.push_back(std::move(decoded));
  }
  return found;
}

template <class FileAction>
void touches(const Json& input, std::string_view keys, Call& call) {
  for (const std::string& path : spellings(required_text(input, keys))) add_path<FileAction>(path, call);
}

/// Each entry is a file, a folder or a glob.
void reads_many(const Json& input, std::string_view /*keys*/, Call& call) {
  std::vector<std::string> entries = text_list(input, "include");
  for (std::string& path : text_list(input, "paths")) entries.push_back(std::move(path));
  if (entries.empty()) throw UnreadablePayload("its `include` is missing");
  const bool skips_ignored = input["file_filtering_options"]["respect_git_ignore"].boolean() != false;
  for (const std::string& entry : entries) {
    action::Search search{.selection = {.type = Selection::Type::file, .skips_ignored = skips_ignored}};
    const std::size_t wildcard = entry.find_first_of("*?[{");
    const std::size_t root_size = wildcard == entry.npos ? entry.size() : entry.rfind('/', wildcard) + 1;
    if (wildcard != entry.npos) search.selection.include.push_back(entry.substr(root_size));
    add_search(search, {entry.substr(0, root_size)}, call);
  }
}

/// `case_sensitive` and `fixed_strings` count only where ripgrep is installed, so neither narrows this.
void greps(const Json& input, std::string_view keys, Call& call) {
  action::Search search = ripgrep_search(input, text_list(input, "include_pattern include"));
  search.selection.ignores_case = true;
  if (is_on(input["fixed_strings"])) search.selection.lines.clear();
  if (is_on(input["no_ignore"])) search.selection.skips_ignored = false;
  search.shows_lines = !is_on(input["names_only"]);
  add_search(search, spellings(optional_text(input, keys).value_or("")), call);
}

/// Every word of the prompt that holds a URL is fetched.
void fetches_from_prompt(const Json& input, std::string_view keys, Call& call) {
  if (input["url"]) fetches(input, "url", call);
  if (input["url"] && !input[keys]) return;
  std::string prompt = required_text(input, keys);
  for (const std::string_view space : kOtherSpaces) prompt = replace_all(prompt, space, " ");
  for (const std::string_view word : split_words(prompt)) {
    if (!contains(word, "://")) continue;
    const std::size_t start = lower(word).find("http");
    const std::string_view url = start < word.find("://") ? word.substr(start) : word;
    add_fetch(url.substr(0, url.find_last_not_of(".,;:!?)>\"'`") + 1), call);
  }
}

constexpr std::array<Tool, 10> kTools{{
    {"run_shell_command", "Bash", runs_shell, "command", "dir_path directory"},
    {"read_file", "Read", touches<action::Read>, "file_path absolute_path"},
    {"read_many_files", "Read", reads_many},
    {"write_file", "Write", touches<action::Write>, "file_path"},
    {"replace", "Edit", touches<action::Write>, "file_path"},
    {"grep_search search_file_content", "Grep", greps, "dir_path path"},
    {"glob list_directory", "Glob"},
    {"web_fetch", "WebFetch", fetches_from_prompt, "prompt"},
    {"google_web_search", "WebSearch"},
    {"invoke_agent", "Agent"},
}};

std::optional<Event> claim(const Json& document) {
  const std::string_view event = document["hook_event_name"].text().value_or("");
  if (!event.starts_with("Before") && !event.starts_with("After")) return std::nullopt;
  return named_event(document, "BeforeTool", "AfterTool");
}

void read(const Json& document, Payload& payload) {
  read_common_keys(document, payload);
  read_tool(kTools, document["tool_input"], payload.call);
  if (const Json mcp = document["mcp_context"]) {
    add_mcp_alias(required_text(mcp, "server_name"), required_text(mcp, "tool_name"), payload.call);
  }
}

Reply reply(const Payload& /*payload*/, const Answer& answer) {
  if (answer.decision != Decision::deny) return {};
  JsonObject reply = JsonObject().text("decision", "deny").text("reason", answer.reason);
  if (answer.halts) reply.boolean("continue", false).text("stopReason", answer.reason);
  return {reply.str() + '\n'};
}

Reply replace(std::string_view output) {
  return reply({}, {Decision::deny, result_as_reason(Json::parse(output)["llmContent"])});
}

std::string entry(const Installation& installation, bool /*guards*/) {
  JsonObject entry = JsonObject().text("type", "command");
  if (installation.owner == Owner::administrator) entry.text("name", installation.name);
  return entry.text("command", hook_command(installation))
      .number("timeout", 1000LL * kHookTimeoutSeconds)
      .str();
}

/// The system's `enabled` beats all others. A second key says that it goes when the hook does.
std::string require_hooks(const std::string& path, std::string text, bool is_wanted) {
  constexpr std::string_view kConfig = "hooksConfig", kMark = "enabledBy";
  const auto config = [&] { return Json::parse_or_nothing(text, Json::Comments::skipped)[kConfig]; };
  if (is_wanted ? config()["enabled"].is_true() : config()[kMark].text() != "seatbelt") return text;
  if (is_wanted && config() && (!config().is_object() || config()["enabled"]))
    throw UnusableSettings(path, "its `hooksConfig` forbids hooks; remove that setting");
  text = HookFile({Agent::gemini}, path, text).text();
  if (!config()) set_member(text, {kConfig}, "{}");
  set_member(text, {kConfig, "enabled"}, is_wanted ? "true" : "");
  set_member(text, {kConfig, kMark}, is_wanted ? R"("seatbelt")" : "");
  if (config().keys().empty()) set_member(text, {kConfig}, "");
  return text;
}

void check_hooks_config(const std::string& file, const Json& config, const HookEntry& entry, bool is_required,
                        Findings& findings) {
  const auto names_ours = [&](const Json& name) {
    return name.text() == entry.hook[entry.hook["name"] ? "name" : "command"].text();
  };
  if ((config["enabled"].boolean() == false && !is_required) ||
      std::ranges::any_of(config["disabled"].elements(), names_ours)) {
    findings.push_back(
        {.text = format_text("`hooksConfig` in {} switches the hook off", file),
         .fix = "Remove `\"enabled\": false` from it, and seatbelt from its `disabled` list."});
  }
}

/// In a folder that it does not trust, Gemini runs no hook at all. The longest matching rule decides.
void check_folder_trust(const Site& site, Findings& findings) {
  const Host& host = site.host;
  const auto forced = host.variable("GEMINI_CLI_TRUST_WORKSPACE");
  const Json settings = peek_settings(kGemini.setup.user_path(host), host);
  if (forced == "true" || settings["security"]["folderTrust"]["enabled"].boolean() == false) return;
  const std::string file = host.variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
                               .value_or(join_path(kGemini.setup.folder(host), "trustedFolders.json"));
  const Json rules = peek_settings(file, host);
  std::string nearest_rule;
  for (const std::string& rule : rules.keys()) {
    const std::string_view folder = rules[rule].text() == "TRUST_PARENT" ? parent_path(rule) : rule;
    if (rule.size() > nearest_rule.size() && is_within(site.folder, resolve_links(folder, host)))
      nearest_rule = rule;
  }
  const bool distrusts = forced == "false" || rules[nearest_rule].text() == "DO_NOT_TRUST";
  if (!distrusts && !nearest_rule.empty()) return;
  findings.push_back(
      {distrusts ? HealthFinding::Level::off : HealthFinding::Level::warning,
       format_text("it runs no hook in a folder that it does not trust, and {} {}", site.folder,
                   distrusts ? "is marked so" : "is not trusted yet"),
       "Start `gemini` there and trust the folder; `/permissions` changes an earlier answer."});
}

void check(const Registration& registration, const Site& site, Findings& findings) {
  std::vector<std::string> files = site.project_files(kGemini.setup.project_files);
  const Setup& setup = kGemini.setup;
  const std::string system =
      site.host.variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH").value_or(setup.managed_path(setup.managed_file));
  files.insert(files.end(), {setup.user_path(site.host), system,
                             site.host.variable("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
                                 .value_or(setup.managed_path("system-defaults.json"))});
  if (registration.is_managed() && registration.file != system) {
    findings.push_back(
        {.text = "GEMINI_CLI_SYSTEM_SETTINGS_PATH puts another file in place of " + registration.file,
         .fix = "Unset it, and take it out of your shell's start-up files."});
  }
  const bool is_required = peek_settings(system, site.host)["hooksConfig"]["enabled"].is_true();
  for (const std::string& file : files) {
    const Json config = peek_settings(file, site.host)["hooksConfig"];
    for (const HookEntry& entry : registration.entries)
      check_hooks_config(file, config, entry, is_required, findings);
  }
  check_variables("GEMINI_RESTRICTED_MODE", site.host, findings);
  check_folder_trust(site, findings);
}

constexpr Setup kSetup{
    .title = "Gemini CLI",
    .programs = "gemini",
    .variable = "GEMINI_CLI_HOME",
    .variable_suffix = "/.gemini",
    .home_folder = ".gemini",
    .user_file = "settings.json",
    .project_files = ".gemini/settings.json",
    .linux_folder = "/etc/gemini-cli",
    .macos_folder = "/Library/Application Support/GeminiCli",
    .managed_file = "settings.json",
    .enforcing_file = "settings.json",
    .events = "BeforeTool AfterTool",
    .groups_entries = true,
    .takes_comments = true,
    .merges_repeats = true,
    .entry = entry,
    .enforce = require_hooks,
    .check = check,
    .shell_payload = R"({{"hook_event_name":"BeforeTool","session_id":{2},"cwd":{1},)"
                     R"("tool_name":"run_shell_command","tool_input":{{"command":{0}}}}})",
};

}  // namespace

// Gemini has an `ask`, but waits for good on it when there is no terminal, and no payload tells.
constexpr Adapter kGemini{.claim = claim, .read = read, .reply = reply, .replace = replace, .setup = kSetup};

}  // namespace seatbelt::agents
