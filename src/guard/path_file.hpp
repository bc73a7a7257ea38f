// Bounded lists of paths on disk: those that a conversation made, and those that hold one kind of data.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "guard/history.hpp"

namespace seatbelt {

inline constexpr std::size_t kMaxPathFileBytes = 256U << 10U;

/// Nothing if the file is missing or damaged. Made paths are read as `trees`.
std::optional<Marks> read_paths(const std::string& file);

// These return false if the paths could not be stored.

/// A full file forgets its oldest paths, which can only make a verdict stricter.
bool append_made(const std::string& file, const std::vector<std::string>& paths);
/// A full file forgets nothing: it widens paths to their folders.
bool append_marks(const std::string& file, const Marks& marks);

}  // namespace seatbelt
