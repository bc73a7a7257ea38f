#include "effect/call.hpp"

#include <algorithm>

namespace seatbelt {

bool Call::is_shell_tool() const {
  return command() != nullptr && (tool == "Bash" || std::ranges::count(tool_aliases, "Bash") > 0);
}

const std::string* Call::command() const {
  const auto* shell = actions.empty() ? nullptr : std::get_if<action::Shell>(&actions.front());
  return shell != nullptr ? &shell->command : nullptr;
}

std::vector<std::string> Call::policy_folders(const std::string& first) const {
  std::vector<std::string> folders{first.empty() ? workspace : first, workspace, folder};
  folders.insert(folders.end(), roots.begin(), roots.end());
  return folders;
}

std::vector<std::string> Call::input_field(std::string_view pointer) const {
  const Json field = input.at(pointer);
  std::vector<std::string> texts;
  if (!field) return texts;
  for (const Json& value : field.is_array() ? field.elements() : std::vector{field})
    texts.push_back(value.text() ? value.text_or_empty() : value.compact());
  return texts;
}

}  // namespace seatbelt
