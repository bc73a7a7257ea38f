// Paths as text. Nothing here looks at a disk.
#pragma once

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

}  // namespace seatbelt
