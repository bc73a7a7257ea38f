// Resolves symbolic links as the kernel would, also in paths that do not exist yet.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "host/host.hpp"

namespace seatbelt {

/// The target of the link at a path whose folders hold no link, if it is one.
using LinkReader = std::function<std::optional<std::string>(const std::string&)>;

/// Takes an absolute path, in which `..` applies after the links before it, and normalises it.
/// A loop stops being followed. Segments from the first hole on stay as they are.
std::string resolve_links(std::string_view path, bool follow_last, const LinkReader& link_at);
std::string resolve_links(std::string_view path, const Host& host);

}  // namespace seatbelt
