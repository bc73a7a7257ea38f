// The one door through which judging sees files, links, the environment and git. Paths are absolute.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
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

/// The folders of installed packages.
inline constexpr std::string_view kPackageFolders = "node_modules site-packages dist-packages .yarn";

/// Nanoseconds since 1970.
using FileTime = std::int64_t;
inline constexpr FileTime kSecond = 1'000'000'000;
FileTime time_now();

/// Each is 0 if it is not known.
struct FileTimes {
  /// When the file was made, and when it or its name last changed. No program can set these.
  FileTime born = 0, changed = 0;
};

/// A file that is not as it was committed, or a folder in which git tracks nothing.
struct GitEntry {
  enum class State : std::uint8_t { changed, conflicted, untracked, ignored };

  std::string path;
  State state = State::changed;
  bool is_staged = false;
};

class Host {
 public:
  virtual ~Host() = default;

  /// Of the path itself: a link in the last segment is not followed.
  virtual FileKind kind(const std::string& path) const = 0;
  virtual std::optional<std::string> link_target(const std::string& path) const = 0;
  virtual FileTimes times(const std::string& /*path*/) const { return {}; }
  /// False spares a search for links the work of looking at each path.
  virtual bool may_have_links() const { return true; }
  /// Follows links, opens regular files only, and never blocks.
  virtual FileText read(const std::string& path, std::size_t max_bytes) const = 0;
  /// Fewer bytes at the end of the file, and none if `read` could not open it.
  virtual std::string read_part(const std::string& path, std::size_t offset, std::size_t bytes) const = 0;
  /// At most `max_entries`, in no order, without `.` and `..`; empty if the path is no folder.
  virtual std::vector<FolderEntry> list(const std::string& folder, std::size_t max_entries) const = 0;
  /// How long one call may spend on walking trees, on one archive, or on a suite of tests.
  virtual std::chrono::milliseconds patience() const { return std::chrono::milliseconds(2500); }
  /// Hands `visit` what the machine's `xz`, `zstd` or the like unpacks, part by part, while it returns true.
  /// False if the program is missing, fails or runs out of time.
  virtual bool decompress(std::string_view /*program*/, const std::string& /*path*/,
                          const std::function<bool(std::string)>& /*visit*/) const {
    return false;
  }
  virtual std::optional<std::string> variable(std::string_view name) const = 0;
  /// Each as `NAME=value`.
  virtual std::vector<std::string> environment() const = 0;
  /// Normalised.
  virtual std::string home() const = 0;
  /// The running seatbelt binary.
  virtual std::string own_program() const = 0;

  // These ask git, which is slow, and never let a repository's settings start a program.

  /// The entries at or below `path`, or the one for a folder above it. No link may lead to the path.
  /// Nothing if the path is in no repository, or git fails or runs out of time.
  virtual std::optional<std::vector<GitEntry>> git_status(const std::string& path) const = 0;
  /// What a command that only looks prints; nothing if it fails.
  virtual std::optional<std::string> ask_git(const std::string& /*root*/,
                                             const std::vector<std::string>& /*arguments*/) const {
    return std::nullopt;
  }
  virtual bool is_tracked(const std::string& path) const = 0;
  virtual bool is_ignored(const std::string& path) const = 0;
  /// The key is in lower case.
  virtual std::optional<std::string> git_setting(const std::string& folder, const std::string& key) const = 0;
};

/// Tells when the host's patience, counted from now, has run out.
class Timer {
 public:
  explicit Timer(const Host& host) : end_(std::chrono::steady_clock::now() + host.patience()) {}
  bool is_over() const { return std::chrono::steady_clock::now() >= end_; }

 private:
  std::chrono::steady_clock::time_point end_;
};

// Resolves symbolic links as the kernel would, also in paths that do not exist yet.

/// The target of the link at a path whose folders hold no link, if it is one.
using LinkReader = std::function<std::optional<std::string>(const std::string&)>;

/// Takes an absolute path, in which `..` applies after the links before it, and normalises it.
/// A loop stops being followed. Segments from the first hole on stay as they are.
std::string resolve_links(std::string_view path, bool follow_last, const LinkReader& link_at);
std::string resolve_links(std::string_view path, const Host& host);

/// The paths that an absolute glob stands for, sorted. A segment without wildcards is not looked for.
/// Throws LimitExceeded past kMaxExpansion.
std::vector<std::string> paths_matching(std::string_view glob, const Host& host);

}  // namespace seatbelt
