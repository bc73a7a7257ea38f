// Cuts the entries below one path out of a large git index. Git loads a whole index before it answers
// any question, which for 200,000 files takes longer than the hook may.
#pragma once

#include <cstddef>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

namespace seatbelt::git {

struct IndexExcerpt {
  /// How many entries lie at or below the path.
  std::size_t files = 0;
  /// An index of just those; empty if they are more than kMaxTreeEntries.
  std::string text;
  /// When the whole was written. Git rereads the files that are as new as their index.
  std::time_t written = 0;
};

/// `path` is relative to the top of the work tree, for which it is empty. Nothing if the index is
/// small, damaged, split or sparse, or names its objects by SHA-256.
std::optional<IndexExcerpt> excerpt_of(const std::string& index_file, std::string_view path);

}  // namespace seatbelt::git
