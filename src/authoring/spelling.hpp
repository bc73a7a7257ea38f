// Writes text in the policy language, so that it reads back as the same text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace seatbelt {

/// The text as a string, which is printable.
std::string policy_string(std::string_view text);
/// The glob as one word of a command pattern. Nothing if no pattern can hold it.
std::optional<std::string> pattern_word(std::string_view glob);
/// The path with `~` for the home folder.
std::string under_home(const std::string& path, std::string_view home);

}  // namespace seatbelt
