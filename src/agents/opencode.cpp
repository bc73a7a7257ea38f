// OpenCode, which has no command hook: a plugin of ours starts seatbelt and defines the format.
// The payload holds the `input` and `output` of the plugin's handler, `cwd`, `conversation`, the plugin's
// `format` and, after a call, `tool_response`.

#include <algorithm>
#include <array>

#include "agents/adapter.hpp"
#include "agents/install/hook_file.hpp"
#include "agents/install/setup.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/strings.hpp"
#include "embedded.hpp"

namespace seatbelt::agents {
namespace {

constexpr std::string_view kProgramLine = "const SEATBELT = ";

void greps(const Json& input, std::string_view keys, Call& call) {
  add_search(ripgrep_search(input, text_list(input, "include")), text_list(input, keys), call);
}

constexpr std::array<Tool, 10> kTools{{
    {"bash", "Bash", runs_shell, "command", "workdir"},
    {"read", "Read", reads, "filePath"},
    {"write", "Write", writes, "filePath"},
    {"edit multiedit", "Edit", writes, "filePath"},
    {"apply_patch patch", "Edit Write", patches, "patchText"},
    {"grep", "Grep", greps, "path"},
    {"glob list", "Glob"},
    {"webfetch", "WebFetch", fetches, "url"},
    {"websearch", "WebSearch"},
    {"task", "Agent"},
}};

std::optional<Event> claim(const Json& document) {
  const Json input = document["input"];
  if (!input["sessionID"]) return std::nullopt;
  if (input["args"]) return Event::after_tool;
  return input["tool"] || document["output"]["args"] ? Event::before_tool : Event::other;
}

void read(const Json& document, Payload& payload) {
  const Json input = document["input"];
  payload.call_id = optional_text(input, "callID").value_or("");
  Call& call = payload.call;
  const std::string session = required_text(input, "sessionID");
  call.conversation = optional_text(document, "conversation").value_or(session);
  if (call.conversation != session) call.subagent = session;
  call.tool = required_text(input, "tool");
  // The first plugin did not hand over what a tool returned.
  call.unchecked_output = document["format"].integer().value_or(1) < 2;
  work_in(optional_text(document, "cwd").value_or(""), call);
  const Json arguments = (payload.event == Event::after_tool ? input : document["output"])["args"];
  if (!read_tool(kTools, arguments, call)) add_mcp_aliases(call.tool, '_', call);
}

Reply reply(const Payload& /*payload*/, const Answer& answer) {
  if (answer.decision != Decision::deny) return {};
  Reply refusal = refusal_by_status(answer.reason);
  if (answer.halts) refusal.out = "halt\n";
  return refusal;
}

Reply replace(std::string_view output) { return {std::string(output) + '\n'}; }

std::string plugin_text(const Installation& installation) {
  const auto [program, arguments] = installation.words_in_json();
  std::string text =
      replace_all(embedded::kOpenCodePlugin, "MILLISECONDS", std::to_string(kHookTimeoutSeconds * 1000));
  text = replace_all(text, "\"WORDS\"", arguments);
  text =
      replace_all(text, "\"ADVICE\"", json_quote(installation.owner == Owner::project ? kNotInstalled : ""));
  return replace_all(text, "\"PROGRAM\"", program);
}

/// It loads only those plugins of the administrator's folder that the settings there list.
std::string list_plugin(const std::string& path, std::string text, bool is_wanted) {
  const std::string plugin = "./" + std::string(kOpenCode.setup.managed_file);
  if (!is_wanted && !contains(text, plugin)) return text;
  text = HookFile({Agent::opencode}, path, text).text();
  if (const Json listed = Json::parse(text, Json::Comments::skipped)["plugin"]; listed && !listed.is_array())
    throw UnusableSettings(path, "its `plugin` is not an array");
  set_listed(text, "plugin", plugin, is_wanted);
  return text;
}

void check(const Registration& /*registration*/, const Site& site, Findings& findings) {
  check_variables("OPENCODE_PURE", site.host, findings);
}

constexpr Setup kSetup{
    .title = "OpenCode",
    .programs = "opencode",
    .variable = "XDG_CONFIG_HOME",
    .variable_suffix = "/opencode",
    .home_folder = ".config/opencode",
    .user_file = "plugins/seatbelt.js",
    .project_files = ".opencode/plugins/seatbelt.js",
    .linux_folder = "/etc/opencode",
    .macos_folder = "/Library/Application Support/opencode",
    .managed_file = "plugins/seatbelt.js",
    .enforcing_file = "opencode.json",
    .events = "tool.execute.before tool.execute.after",
    .plugin = plugin_text,
    .enforce = list_plugin,
    .check = check,
    .shell_payload =
        R"({{"input":{{"tool":"bash","sessionID":{2}}},"output":{{"args":{{"command":{0}}}}},"cwd":{1}}})",
};

}  // namespace

bool is_first_plugin(std::string_view text) {
  return sha256(replace_all(text, json_quote(plugin_program(text).value_or("")), "")) ==
         "d8490612d72c06caa80730b21e45c6fa50b0cad94dd299fcc737e19e90c91771";
}

std::optional<std::string> plugin_program(std::string_view text) {
  const std::size_t line = text.find(kProgramLine);
  if (line == text.npos || !contains(text, "seatbelt install opencode")) return std::nullopt;
  const std::string_view rest = text.substr(line + kProgramLine.size());
  return Json::parse_or_nothing(rest.substr(0, rest.find_first_of("\r\n"))).text_or_empty();
}

constexpr Adapter kOpenCode{
    .claim = claim, .read = read, .reply = reply, .replace = replace, .setup = kSetup};

}  // namespace seatbelt::agents
