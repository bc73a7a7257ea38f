// Text that may be only partly known, where its data came from, and which files it stands for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/glob.hpp"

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

// Text that may be only partly known, and where its data came from.

/// A node of the call's data-flow graph (effect/flow.hpp).
enum class Flow : std::uint32_t { none = 0 };

struct Value {
  /// The text, with kHole for each run that is unknown.
  std::string text;
  Flow flow = Flow::none;
  /// A hole comes from a variable that may be unset or empty.
  bool may_vanish = false;

  static Value unknown(Flow flow = Flow::none) { return {std::string(1, kHole), flow}; }

  bool is_known() const { return text.find(kHole) == std::string::npos; }
  /// Whether none of it is known.
  bool is_hole() const { return text.size() == 1 && text[0] == kHole; }
  /// The text, if all of it is known.
  std::optional<std::string_view> known() const {
    return is_known() ? std::optional<std::string_view>(text) : std::nullopt;
  }
  /// Other text from the same origin.
  Value with(std::string_view other) const { return {std::string(other), flow, may_vanish}; }
  /// Unknown text from the same origin.
  Value widened() const { return with({&kHole, 1}); }
  bool operator==(const Value&) const = default;
};

}  // namespace seatbelt
