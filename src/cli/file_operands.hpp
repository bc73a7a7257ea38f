// The files that users name on the command line.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "cli/subcommand.hpp"
#include "host/host.hpp"

namespace seatbelt {

/// The operand of `lint`, `test` and `fmt`.
Parameter policy_paths();
/// Throws std::runtime_error, which names the file and the cause.
std::string read_named_file(const std::string& path, std::size_t max_bytes);
/// An absolute path as `load_layers` would spell it; nothing if no policy is looked for there.
std::optional<std::string> as_policy_path(const std::string& path, const Host& host);

}  // namespace seatbelt
