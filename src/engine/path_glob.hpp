// Absolute globs over normalised paths, segment by segment. `**` stands for any number of segments.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace seatbelt {

enum class Extent : std::uint8_t { itself, with_contents };

/// Whether the path matches however its holes are filled.
bool path_matches(std::string_view glob, std::string_view path, Extent extent);
/// Whether a path with a hole could match, or lie below a match. Unless `holes_hide_folders`, a
/// glob that applies anywhere takes each hole for a part of one name.
bool path_may_match(std::string_view glob, std::string_view path, bool holes_hide_folders);
/// Whether some path below the folder could match.
bool may_match_below(std::string_view glob, std::string_view folder);
/// The path that the segments before the first wildcard spell.
std::string literal_start(std::string_view glob);
/// The other segments, each after its `/`.
std::string_view from_first_wildcard(std::string_view glob);

}  // namespace seatbelt
