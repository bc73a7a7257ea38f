#include "agents/tools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "agents/fields.hpp"
#include "agents/mcp.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt::agents {
namespace {

/// Well above what any model's API takes. It bounds the number of aliases.
constexpr std::size_t kMaxToolName = 512;

}  // namespace

bool read_tool(std::span<const Tool> tools, const Json& input, Call& call) {
  if (call.tool.empty() || call.tool.size() > kMaxToolName) {
    throw UnreadablePayload(fmt::format("its tool's name is empty or longer than {} bytes", kMaxToolName));
  }
  call.input = input.shared();
  const auto tool = std::ranges::find_if(tools, [&](const Tool& t) { return has_word(t.names, call.tool); });
  if (tool == tools.end()) {
    add_mcp_actions(input, call);
    return false;
  }
  for (const std::string_view alias : split_words(tool->aliases)) {
    if (alias != call.tool) call.tool_aliases.emplace_back(alias);
  }
  move_into(input, tool->folder_keys, call);
  if (tool->read != nullptr) tool->read(input, tool->keys, call);
  return true;
}

void move_into(const Json& input, std::string_view keys, Call& call) {
  if (const auto folder = optional_text(input, keys)) {
    call.folder = normalise_path(join_path(call.folder, *folder));
  }
}

std::vector<std::string> path_readings(std::string path, const Call& call) {
  if (!contains(path, "../")) return {std::move(path)};
  return {path, normalise_path(join_path(call.folder, path))};
}

void add_fetch(std::string_view url, Call& call) {
  std::string plain = replace_all(trim(url), "\\", "/");
  std::erase_if(plain, [](char c) { return c >= '\0' && c < ' '; });
  // After these schemes any number of slashes will do, even none.
  const std::size_t colon = plain.find(':');
  if (colon != plain.npos && has_word("http https ws wss", lower(std::string_view(plain).substr(0, colon)))) {
    plain.replace(colon, plain.find_first_not_of('/', colon + 1) - colon, "://");
  }
  call.actions.emplace_back(action::Fetch{std::move(plain)});
}

void runs_shell(const Json& input, std::string_view keys, Call& call) {
  call.actions.emplace_back(action::Shell{required_text(input, keys)});
}

void runs_powershell(const Json& /*input*/, std::string_view /*keys*/, Call& call) {
  call.actions.emplace_back(action::OpaqueCode{"PowerShell"});
}

void fetches(const Json& input, std::string_view keys, Call& call) {
  add_fetch(required_text(input, keys), call);
}

void patches(const Json& input, std::string_view keys, Call& call) {
  const auto bare = input.text();
  if (bare && contains(*bare, '\0')) throw UnreadablePayload("its patch holds a NUL character");
  call.actions.emplace_back(action::Patch{bare ? std::string(*bare) : required_text(input, keys)});
}

void reads(const Json& input, std::string_view keys, Call& call) {
  add_path<action::Read>(required_text(input, keys), call);
}

void writes(const Json& input, std::string_view keys, Call& call) {
  add_path<action::Write>(required_text(input, keys), call);
}

void deletes(const Json& input, std::string_view keys, Call& call) {
  add_path<action::Delete>(required_text(input, keys), call);
}

}  // namespace seatbelt::agents
