#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace seatbelt {

struct PathFilter;

/// Which of the paths below a folder a search or a listing picks.
struct Selection {
  /// A `file` is anything but a folder; `special` is a link, a pipe, a socket or a device.
  enum class Type : std::uint8_t { any, file, folder, special };
  enum class Syntax : std::uint8_t { basic, extended, literal };

  /// Absolute and normalised.
  std::string root;
  /// Globs, with `{a,b}` choices, on the base name or, if they hold a `/`, on the end of the path.
  /// With none, every name is included. An excluded folder is not entered.
  std::vector<std::string> include, exclude;
  Type type = Type::any;
  std::optional<unsigned> max_depth;
  bool skips_hidden = false;
  /// Leaves out what git ignores.
  bool skips_ignored = false;

  /// If any: only files with a line that one of these regular expressions matches.
  std::vector<std::string> lines;
  Syntax syntax = Syntax::basic;
  bool ignores_case = false;
  /// A listing of `.` that may print its paths without `./`.
  bool hides_root = false;
  std::vector<PathFilter> filters;
};

/// A search through the printed paths, as in `find . | grep x`.
struct PathFilter {
  /// Only its `lines` count, and how they are read.
  Selection search;
  /// It keeps the paths that the search does not match.
  bool inverted = false;
  /// What is printed in place of the root and its slash.
  std::string start;
};

}  // namespace seatbelt
