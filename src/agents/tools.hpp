// From a tool's arguments to its actions: the table that each agent fills, and the shared readers.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <utility>
#include "agents/json.hpp"
#include "effect/call.hpp"

namespace seatbelt::agents {

/// Adds a tool's actions to the call. `keys` names the argument that matters, as in agents/fields.hpp.
using ToolReader = void (*)(const Json& input, std::string_view keys, Call& call);

struct Tool {
  /// With spaces between them, as are the aliases.
  std::string_view names;
  /// Claude Code's names for tools that do the same.
  std::string_view aliases;
  /// Null for a tool that touches nothing, or only lists names.
  ToolReader read = nullptr;
  std::string_view keys;
  /// The argument that names the folder in which it runs, if it has one.
  std::string_view folder_keys;
};

/// Sets the input, aliases and actions of a call whose tool and folder are set. Returns whether the
/// tool is in the table; any other is taken for an MCP server's.
bool read_tool(std::span<const Tool> tools, const Json& input, Call& call);

/// Runs the call in the folder that an argument names, if it is given.
void move_into(const Json& input, std::string_view keys, Call& call);
/// The files that a path argument may name: as the kernel reads it, and with `..` applied to its
/// text first, as JavaScript's path functions do.
std::vector<std::string> path_readings(std::string path, const Call& call);
/// `FileAction` is action::Read, Write or Delete.
template <class FileAction>
void add_path(std::string_view path, Call& call) {
  for (std::string& reading : path_readings(std::string(path), call))
    call.actions.emplace_back(FileAction{std::move(reading)});
}
/// Takes the URL as a browser reads it, and writes it so that curl would read the same host.
void add_fetch(std::string_view url, Call& call);

void runs_shell(const Json& input, std::string_view keys, Call& call);
void runs_powershell(const Json& input, std::string_view keys, Call& call);
void fetches(const Json& input, std::string_view keys, Call& call);
/// The input is the patch itself, or has it under `keys`.
void patches(const Json& input, std::string_view keys, Call& call);
void reads(const Json& input, std::string_view keys, Call& call);
void writes(const Json& input, std::string_view keys, Call& call);
void deletes(const Json& input, std::string_view keys, Call& call);

}  // namespace seatbelt::agents
