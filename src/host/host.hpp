// The one door through which judging sees files, links, the environment and git. Paths are absolute.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace seatbelt {

enum class FileKind : std::uint8_t { missing, file, folder, link, other };

struct FolderEntry {
  std::string name;
  FileKind kind = FileKind::file;
};

struct FileText {
  enum class Problem : std::uint8_t { none, missing, not_regular, too_large, unreadable };
  Problem problem = Problem::none;
  std::string text;

  explicit operator bool() const { return problem == Problem::none; }
};

class Host {
 public:
  virtual ~Host() = default;

  /// Of the path itself: a link in the last segment is not followed.
  virtual FileKind kind(const std::string& path) const = 0;
  virtual std::optional<std::string> link_target(const std::string& path) const = 0;
  /// Follows links, opens regular files only, and never blocks.
  virtual FileText read(const std::string& path, std::size_t max_bytes) const = 0;
  /// At most `max_entries`, in no order, without `.` and `..`; empty if the path is no folder.
  virtual std::vector<FolderEntry> list(const std::string& folder, std::size_t max_entries) const = 0;
  virtual std::optional<std::string> variable(std::string_view name) const = 0;
  /// Normalised.
  virtual std::string home() const = 0;
  /// The running seatbelt binary.
  virtual std::string own_program() const = 0;

  // These ask git, which is slow, and never let a repository's settings start a program.

  /// The modified, staged and untracked files at or below `path`, without those that git ignores.
  /// Nothing if the path is in no repository, or git cannot tell.
  virtual std::optional<std::vector<std::string>> uncommitted(const std::string& path) const = 0;
  /// Whether git tracks more than kMaxTreeEntries files there, which makes `uncommitted` slow. Quick.
  virtual bool tracks_too_many(const std::string& folder) const = 0;
  virtual bool is_ignored(const std::string& path) const = 0;
  /// The key is in lower case.
  virtual std::optional<std::string> git_setting(const std::string& folder, const std::string& key) const = 0;
};

}  // namespace seatbelt
