#include "agents/doors.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "agents/install/setup.hpp"
#include "base/hash.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/process.hpp"

namespace seatbelt::agents {
namespace {

/// Claude Code's script for a command ends `eval 'COMMAND' < /dev/null && pwd -P >| FILE`.
constexpr std::string_view kClaudeEnd = " && pwd -P >| ";

/// Those of sh that are also programs.
constexpr std::string_view kBuiltins =
    "[ cd command echo false kill printf pwd read test true type umask wait";

std::optional<std::string> command_in_claude_script(std::string_view script) {
  constexpr std::string_view kStart = "eval ", kNoInput = " < /dev/null";
  const std::size_t end = script.rfind(kClaudeEnd);
  if (end == script.npos) return std::nullopt;
  script = script.substr(0, end);
  if (script.ends_with(kNoInput)) script.remove_suffix(kNoInput.size());
  for (std::size_t at = script.find(kStart); at != script.npos; at = script.find(kStart, at + 1)) {
    const auto words = plain_words(script.substr(at + kStart.size()), Dollars::kept);
    if (words && words->size() == 1) return words->front();
  }
  return std::nullopt;
}

/// Codex first runs a script that restores the user's environment and ends `exec 'SHELL' -c 'COMMAND'`.
std::optional<std::string> command_in_codex_script(std::string_view script) {
  const std::size_t at = script.find("\nexec '");
  const auto words = at == script.npos ? std::nullopt : plain_words(script.substr(at + 1), Dollars::kept);
  return words && words->size() >= 4 ? std::optional((*words)[3]) : std::nullopt;
}

/// Gemini CLI puts the command in a subshell, after a trap.
std::optional<std::string> command_in_gemini_script(std::string_view script) {
  constexpr std::string_view kStart = "' EXIT\n";
  const std::size_t start = script.find(kStart), end = script.rfind("\n)\n__code=");
  if (start == script.npos || end == script.npos || end < start + kStart.size()) return std::nullopt;
  return std::string(script.substr(start + kStart.size(), end - start - kStart.size()));
}

/// Gemini CLI trims a command and takes it out of any `bash -c '...'`. This is the same before and after.
std::string without_wrapping(std::string_view command) {
  std::string bare = lower(command);
  std::erase_if(bare, [](char c) { return contains("'\"\\{}", c); });
  const std::vector<std::string_view> words = split_words(bare);
  auto word = words.begin();
  while (words.end() - word > 2 && has_word("sh bash zsh", base_name(*word)) && word[1] == "-c") word += 2;
  return join(std::ranges::subrange(word, words.end()), "");
}

/// Without a prefix an MCP server has no shell around it, which would keep signals and some variables from
/// it.
std::vector<std::string> hook_or_server(const std::string& script) {
  const auto words = plain_words(script, Dollars::refused);
  if (!words || words->empty()) return {"/bin/sh", "-c", script};
  const std::string& program = words->front();
  const bool is_file = contains(program, '/')
                           ? !contains(program, '=')
                           : !has_word(kBuiltins, program) && find_program(program).has_value();
  if (!is_file) return {"/bin/sh", "-c", script};
  return script.find_first_of("~*?[#") == script.npos
             ? *words
             : std::vector<std::string>{"/bin/sh", "-c", "exec " + script};
}

std::string name_for(Agent agent, std::string_view session, std::string_view command) {
  constexpr std::size_t kLength = 32;
  const std::string text = agent == Agent::gemini ? without_wrapping(command) : std::string(command);
  return sha256(std::string(name_of(agent)).append(" ").append(session) + '\0' + text).substr(0, kLength);
}

}  // namespace

bool has_door(Agent agent) {
  return agent == Agent::claude || agent == Agent::codex || agent == Agent::opencode || needs_run(agent);
}

std::string door_path(Agent agent, const Host& host) {
  return join_path(setup_of(agent).folder(host) + "/seatbelt",
                   agent == Agent::claude ? kPrefixLink : kStartUpFile);
}

bool starts_shell(const Call& call) { return call.is_shell_tool() && call.tool != "write_bash"; }

bool is_door_in_place(Agent agent, const Host& host) {
  if (agent == Agent::claude) return base_name(host.variable(kPrefixVariable).value_or("")) == kPrefixLink;
  if (needs_run(agent)) {
    return host.variable(kSessionVariable).value_or("").starts_with(name_of(agent)) &&
           base_name(host.variable("BASH_ENV").value_or("")) == kStartUpFile;
  }
  return has_door(agent) && host.kind(door_path(agent, host)) != FileKind::missing;
}

std::string ticket_name(const Payload& payload, const Host& host) {
  const Call& call = payload.call;
  std::string session = needs_run(call.agent)         ? host.variable(kSessionVariable).value_or("")
                        : call.agent == Agent::claude ? call.conversation
                                                      : payload.call_id;
  if (call.agent == Agent::opencode) session += call.subagent.empty() ? call.conversation : call.subagent;
  return name_for(call.agent, session, *call.command());
}

bool runs_in_background(const Call& call) {
  const Json& input = call.input;
  return call.tool == "Monitor" || input["run_in_background"].is_true() || input["is_background"].is_true() ||
         input["mode"].text() == "async";
}

bool ran_read_only(const Call& call, const Host& host) {
  constexpr std::string_view kKey = R"("sandbox_policy":{"type":")";
  constexpr std::size_t kPartBytes = 256U << 10U;
  struct stat status {};
  if (call.agent != Agent::codex || stat(call.transcript.c_str(), &status) != 0) return false;
  for (auto start = static_cast<std::size_t>(status.st_size); start > 0;) {
    start -= std::min(start, kPartBytes);
    const std::string part = host.read_part(call.transcript, start, kPartBytes + 2 * kKey.size());
    if (const std::size_t at = part.rfind(kKey); at != part.npos)
      return std::string_view(part).substr(at + kKey.size()).starts_with("read-only");
  }
  return false;
}

std::vector<std::string> ticket_names(Agent agent, std::string_view script, const Host& host) {
  const auto session = host.variable(agent == Agent::claude  ? "CLAUDE_CODE_SESSION_ID"
                                     : agent == Agent::codex ? "CODEX_TOOL_CALL_ID"
                                                             : kSessionVariable);
  if (!session) return {};
  const auto inner = agent == Agent::claude   ? command_in_claude_script(script)
                     : agent == Agent::codex  ? command_in_codex_script(script)
                     : agent == Agent::gemini ? command_in_gemini_script(script)
                                              : std::nullopt;
  std::vector<std::string> names;
  if (inner) names.push_back(name_for(agent, *session, *inner));
  if (agent != Agent::claude && agent != Agent::gemini) names.push_back(name_for(agent, *session, script));
  return names;
}

std::vector<std::string> claude_shell(const std::string& script, const Host& host) {
  for (const std::string_view origin : {kKept, kInherited}) {
    const std::string prefix = host.variable(std::string(origin).append(kPrefixVariable)).value_or("");
    if (prefix.empty()) continue;
    // Claude Code takes a prefix for one program, but for what follows its last ` -`.
    const std::size_t options = prefix.rfind(" -");
    if (options == prefix.npos) return {prefix, script};
    return {"/bin/sh", "-c",
            "exec " + shell_quote(prefix.substr(0, options)) + prefix.substr(options) + R"( "$0")", script};
  }
  if (!contains(script, kClaudeEnd)) return hook_or_server(script);
  const std::string_view snapshot = std::string_view(script).substr(0, script.find(" && "));
  const std::string_view kinds = contains(snapshot, "/snapshot-zsh-")    ? "zsh"
                                 : contains(snapshot, "/snapshot-bash-") ? "bash"
                                                                         : "bash zsh";
  for (const std::string_view variable : {"CLAUDE_CODE_SHELL", "SHELL"}) {
    const std::string shell = host.variable(variable).value_or("");
    for (const std::string_view kind : split_words(kinds)) {
      if (contains(base_name(shell), kind)) return {shell, "-c", script};
    }
  }
  return {std::string(split_words(kinds).front()), "-c", script};
}

std::string claude_folder_file(std::string_view script) {
  const std::size_t end = script.rfind(kClaudeEnd);
  if (end == script.npos) return {};
  const auto words = plain_words(script.substr(end + kClaudeEnd.size()), Dollars::kept);
  return words && words->size() == 1 ? words->front() : "";
}

}  // namespace seatbelt::agents
