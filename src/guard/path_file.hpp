// Bounded lists of paths on disk: those that a conversation made, and those that hold one kind of data.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "guard/history.hpp"

namespace seatbelt {

inline constexpr std::size_t kMaxPathFileBytes = 256U << 10U;

/// The paths in one file. A long conversation has thousands and a call asks about few, so only the
/// lines that matter are decoded.
class StoredPaths {
 public:
  /// Nothing if the file is missing or damaged.
  static std::optional<StoredPaths> read(const std::string& file);

  /// Answers for this path as all of them would, until the next call. Made paths are `trees`.
  const Marks& around(std::string_view path);

 private:
  /// Shared, so that the views stay good in a copy.
  std::shared_ptr<const std::string> text_;
  std::vector<std::string_view> trees_, spills_;
  Marks decoded_;
  unsigned questions_ = 0;
};

// These return false if the paths could not be stored.

/// A full file forgets its oldest paths, which can only make a verdict stricter.
bool append_made(const std::string& file, const std::vector<std::string>& paths);
/// A full file forgets nothing: it widens paths to their folders.
bool append_marks(const std::string& file, const Marks& marks);

}  // namespace seatbelt
