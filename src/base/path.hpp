// Paths, and globs over them, as text. Nothing here looks at a disk.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace seatbelt {

/// `path` if it is absolute or starts with a hole, else `folder/path`. Not normalised.
std::string join_path(std::string_view folder, std::string_view path);
/// With `home` in place of a first segment `~`.
std::string expand_home(std::string_view path, std::string_view home);
/// Without `.`, `..`, doubled and trailing slashes. A `..` after a segment with a hole stays.
std::string normalise_path(std::string_view path);
/// As `dirname` prints it.
std::string_view parent_path(std::string_view path);
/// As `basename` prints it.
std::string_view base_name(std::string_view path);
/// A path that stands for any below the folder.
std::string any_below(std::string_view folder);
/// Whether a normalised path is `folder` or lies below it.
bool is_within(std::string_view path, std::string_view folder);

// Absolute globs over normalised paths, segment by segment. `**` stands for any number of segments.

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

using Names = std::set<std::string, std::less<>>;
/// Whether the set has the path or a folder above it. If `floor` is given, only folders below that count.
bool is_within_any(std::string_view path, const Names& folders, std::string_view floor = {});

}  // namespace seatbelt
