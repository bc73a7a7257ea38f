// The JavaScript plugin through which OpenCode calls seatbelt.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace seatbelt::agents {

std::string plugin_text(std::string_view program);
/// The program that a plugin of ours starts; nothing for any other text.
std::optional<std::string> plugin_program(std::string_view text);

}  // namespace seatbelt::agents
