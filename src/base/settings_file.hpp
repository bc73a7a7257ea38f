// Looks a value up in another program's file of settings.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace seatbelt {

/// `env` is `NAME=value` lines. `text` is one value, on the first line. `dockerfile` has the list `from`, and
/// each `ARG`.
enum class SettingsFormat : std::uint8_t { yaml, json, toml, ini, env, text, dockerfile };

/// The values at the end of a path; for a list, its elements. Each step is a glob for a key or a section, `*`
/// for each element of a list too, or `key=glob`, which keeps the tables that have such a value.
/// Of keys that repeat, the last counts. What cannot be read has no values.
std::vector<std::string> look_up(SettingsFormat format, std::string_view text,
                                 std::span<const std::string> path);

}  // namespace seatbelt
