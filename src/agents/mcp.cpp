#include "agents/mcp.hpp"

#include <fmt/format.h>

#include <array>

#include <vector>
#include "agents/protocol.hpp"
#include "agents/tools.hpp"
#include "text/strings.hpp"

namespace seatbelt::agents {
namespace {

struct McpTool {
  std::string_view name, key;
  void (*add)(std::string_view argument, Call& call);
};

/// Those of the reference servers for files and fetching, and of servers that copy their names.
constexpr std::array<McpTool, 12> kMcpTools{{
    {"read_file", "path", add_path<action::Read>},
    {"read_text_file", "path", add_path<action::Read>},
    {"read_media_file", "path", add_path<action::Read>},
    {"read_multiple_files", "paths", add_path<action::Read>},
    {"write_file", "path", add_path<action::Write>},
    {"edit_file", "path", add_path<action::Write>},
    {"modify_file", "path", add_path<action::Write>},
    {"move_file", "source", add_path<action::Delete>},
    {"move_file", "destination", add_path<action::Write>},
    {"delete_file", "path", add_path<action::Delete>},
    {"fetch", "url", add_fetch},
    {"browser_navigate", "url", add_fetch},
}};

bool is_named(std::string_view tool, std::string_view name) {
  return tool.size() > name.size() && tool.ends_with(name) &&
         contains("_-:", tool[tool.size() - name.size() - 1]);
}

}  // namespace

void add_mcp_alias(std::string_view server, std::string_view tool, Call& call) {
  call.tool_aliases.push_back(fmt::format("mcp__{}__{}", server, tool));
}

void add_mcp_aliases(char separator, Call& call) {
  const std::string_view name = call.tool;
  for (auto at = name.find(separator, 1); at < name.size() - 1; at = name.find(separator, at + 1)) {
    add_mcp_alias(name.substr(0, at), name.substr(at + 1), call);
  }
}

void add_mcp_actions(const Json& input, Call& call) {
  for (const auto& [name, key, add] : kMcpTools) {
    if (!is_named(call.tool, name)) continue;
    for (const Json& argument : input[key].is_array() ? input[key].elements() : std::vector{input[key]}) {
      const std::string_view text = argument.text().value_or("");
      if (contains(text, '\0')) throw UnreadablePayload(fmt::format("its `{}` holds a NUL character", key));
      if (!text.empty()) add(text, call);
    }
  }
}

}  // namespace seatbelt::agents
