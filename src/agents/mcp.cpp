#include "agents/mcp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "agents/protocol.hpp"
#include "agents/tools.hpp"
#include "text/strings.hpp"

namespace seatbelt::agents {
namespace {

template <class Kind>
void add_code(std::string_view text, Call& call) {
  call.actions.emplace_back(Kind{std::string(text)});
}

struct McpArgument {
  /// With spaces between them.
  std::string_view tools;
  std::string_view key;
  void (*add)(std::string_view value, Call& call);
};

/// By the names of the common servers for files, shells, fetching and databases. A bare `query` may be a
/// search in prose, so it is SQL only under that key.
constexpr std::array<McpArgument, 10> kArguments{{
    {"read_file read_text_file read_media_file", "path", add_path<action::Read>},
    {"read_multiple_files", "paths", add_path<action::Read>},
    {"write_file edit_file modify_file", "path", add_path<action::Write>},
    {"delete_file", "path", add_path<action::Delete>},
    {"move_file", "source", add_path<action::Delete>},
    {"move_file", "destination", add_path<action::Write>},
    {"execute_command run_command start_process execute_shell_command", "command", add_code<action::Shell>},
    {"fetch browser_navigate", "url", add_fetch},
    {"execute_sql run_sql apply_migration execute_query write_query read_query", "query",
     add_code<action::Sql>},
    {"execute_sql run_sql query", "sql", add_code<action::Sql>},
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
  for (const auto& [tools, key, add] : kArguments) {
    if (std::ranges::none_of(split_words(tools), [&](auto name) { return is_named(call.tool, name); }))
      continue;
    for (const Json& argument : key == "paths" ? input[key].elements() : std::vector{input[key]}) {
      const std::string_view text = argument.text().value_or("");
      if (contains(text, '\0')) throw UnreadablePayload(fmt::format("its `{}` holds a NUL character", key));
      if (!text.empty()) add(text, call);
    }
  }
}

}  // namespace seatbelt::agents
