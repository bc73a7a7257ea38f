// What targets are matched against: one command, path, host or name, with its keys.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/index.hpp"
#include "engine/judge.hpp"

namespace seatbelt {

struct Subject {
  enum class Shape : std::uint8_t {
    command,
    host,
    name,
    statement,
    whole_environment,
    path,
    /// Any path below the folder that no target singles out.
    path_inside,
    /// The files in the folder and its parents, for `exists`.
    files_around,
  };

  Shape shape = Shape::name;
  /// It is among the targets if one of its spellings is.
  std::vector<std::string> spellings;
  const Command* command = nullptr;
  std::uint16_t port = 0;
  /// Where a path is on this machine's disk; empty if it is remote or has a hole.
  std::string on_disk;
  /// Of an effect that touches only some of the paths below.
  const Selection* selection = nullptr;
  bool remote = false;
  /// Where the disk cannot say, the path counts as a folder.
  bool may_be_folder = false;
  bool matches_unknown = false;
  bool has_hole = false;
  Keys keys;
};

/// Fills in `has_hole` and `keys`.
Subject prepared(Subject subject);
/// `unknown` matches these if they have a hole.
Subject name_subject(std::vector<std::string> spellings);
Subject command_subject(const Command& command);
/// Of an effect that is not on a path.
Subject subject_of(const Effect& effect, const Situation& situation);
/// `path` is relative to `root`, as in Tree.
Subject subject_below(const Subject& root, std::string_view path, Subject::Shape shape);

}  // namespace seatbelt
