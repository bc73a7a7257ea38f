// Puts back what entries hold.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "undo/store.hpp"

namespace seatbelt::undo {

/// An item that is no longer as it was saved.
struct Change {
  Item item;
  Entry entry;
  /// Something else is there now, which restoring replaces.
  bool replaces = false;
  /// That is not what the call left.
  bool changed_since = false;
  /// Why it is not, or could not be, restored; empty if nothing stands in the way.
  std::string obstacle;
};

/// When the call of an entry ended.
using EndOfCall = std::function<FileTime(const Heading&)>;

/// What would bring each path at or below one of `paths`, or any if there are none, back to how it was before
/// the oldest entry that holds it. The entries come oldest first.
std::vector<Change> plan(const std::vector<Entry>& entries, const std::vector<std::string>& paths,
                         const EndOfCall& end_of);

/// First saves what it replaces under `heading`, or throws std::runtime_error and changes nothing. A change
/// that fails gets an obstacle. It writes through no link.
void restore(std::vector<Change>& changes, const Settings& settings, const Heading& heading);

}  // namespace seatbelt::undo
