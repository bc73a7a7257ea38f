// A tool call, in terms that no longer depend on the agent that made it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/enums.hpp"
#include "base/json.hpp"
#include "effect/selection.hpp"

namespace seatbelt {

enum class Agent : std::uint8_t { claude, codex, copilot, gemini, opencode, cursor, vscode };

inline constexpr auto kAgents = vocabulary<Agent>({{Agent::claude, "claude"},
                                                   {Agent::codex, "codex"},
                                                   {Agent::copilot, "copilot"},
                                                   {Agent::gemini, "gemini"},
                                                   {Agent::opencode, "opencode"},
                                                   {Agent::cursor, "cursor"},
                                                   {Agent::vscode, "vscode"}});

constexpr std::string_view name_of(Agent agent) { return kAgents.word(agent); }
/// Whether its model can type into a running process without a hook seeing the text.
constexpr bool types_unseen(Agent agent) { return agent == Agent::codex || agent == Agent::cursor; }

/// What a tool does. Paths are as the agent sent them: absolute, under `~`, or relative to Call::folder.

namespace action {

struct Shell {
  std::string command;
};
/// Shows a file to the model.
struct Read {
  std::string path;
};
struct Write {
  std::string path;
};
struct Delete {
  std::string path;
};
struct Search {
  std::string path;
  /// `root` is left empty.
  Selection selection;
  /// False if it shows only names or counts.
  bool shows_lines = true;
  /// It shows lines around those that match, too.
  bool shows_context = false;
};
struct Fetch {
  std::string url;
};
/// In the format that starts `*** Begin Patch`.
struct Patch {
  std::string text;
};
/// Statements for a database. Only the logs of version 0.1 hold these.
struct Sql {
  std::string text;
};
/// Code in a language that seatbelt does not read, such as PowerShell.
struct OpaqueCode {
  std::string language;
};

}  // namespace action

using Action = std::variant<action::Shell, action::Read, action::Write, action::Delete, action::Search,
                            action::Fetch, action::Patch, action::Sql, action::OpaqueCode>;

struct Call {
  Agent agent = Agent::claude;
  /// The top conversation's id: a sub-agent's call has its parent's, where the payload links them.
  std::string conversation;
  /// Empty unless a sub-agent calls.
  std::string subagent;
  std::string transcript;
  /// Absolute: where the tool runs.
  std::string folder;
  /// Absolute: where the agent itself works. Differs from `folder` when the tool names its own.
  std::string workspace;
  /// The tool's name as sent.
  std::string tool;
  /// Other names that `tool` rules match, so that one rule serves every agent: `Bash`, `mcp__server__tool`.
  std::vector<std::string> tool_aliases;
  /// The tool's arguments, if any.
  Json input;
  /// Empty for a tool that only a declaration can describe.
  std::vector<Action> actions;
  /// The agent can later type into a process that this call starts, and no hook will see that.
  bool unchecked_input = false;

  /// What this tool returns reaches the model past any hook.
  bool unchecked_output = false;
  /// One of the agent's tools for files, shells, fetching and sub-agents: `actions` says all that it does.
  bool is_core = false;
  /// Absolute: the folders that an editor has open, if there are several.
  std::vector<std::string> roots;
  /// For the record: the fields of `input` that the tool's declarations name, each as a list of texts.
  Json declared_input;

  /// Whether a hook can replace what the tool returns.
  bool output_can_change() const {
    return agent != Agent::cursor && agent != Agent::vscode && !unchecked_output;
  }
  /// Whether its effects come from `tool` declarations.
  bool needs_declaration() const { return !is_core && actions.empty(); }
  /// Those whose policies apply to it, in a conversation that began in `first` if that is known.
  std::vector<std::string> policy_folders(const std::string& first) const;
  /// The shell command, if the call is one.
  const std::string* command() const;
  /// The agent's own, and not an MCP tool that also takes a command.
  bool is_shell_tool() const;
  /// The field of the input at a JSON pointer, as text; for an array, each element.
  std::vector<std::string> input_field(std::string_view pointer) const;
};

}  // namespace seatbelt
