// The paths below a folder that a recursive effect, a listing or a search touches.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/path.hpp"
#include "effect/selection.hpp"
#include "host/host.hpp"
#include "host/line_search.hpp"

namespace seatbelt {

/// Lists each folder once, however many walks pass through it, and bounds their time together.
class Listings {
 public:
  explicit Listings(const Host& host) : host_(host), patience_(host.patience()) {}

  /// Counts the time anew. With none, each walk opens only its first few hundred folders.
  void restart(std::chrono::milliseconds patience) {
    patience_ = patience;
    spent_ = {};
    limit_.reset();
  }

  const Host& host() const { return host_; }
  /// Sorted by name.
  const std::vector<FolderEntry>& of(const std::string& folder);
  /// Why a walk was cut short, as a sentence, if one was.
  const std::optional<std::string>& limit() const { return limit_; }

 private:
  friend class FileTree;

  const Host& host_;
  std::unordered_map<std::string, std::vector<FolderEntry>> folders_;
  std::chrono::steady_clock::duration patience_, spent_{};
  std::optional<std::string> limit_;
};

/// Paths here are relative to the selection's root, and each of their segments starts with `/`.
class FileTree {
 public:
  enum class Step : std::uint8_t { go_on, skip_contents, stop };
  using Visitor = std::function<Step(const std::string& folder, const FolderEntry& entry)>;
  using FolderTest = std::function<bool(const std::string& folder)>;

  /// With `whole_folders`, what lies below a selected folder is touched too.
  FileTree(Selection selection, bool whole_folders, Listings& listings);

  std::string absolute(std::string_view path) const;
  /// Whether the selection takes the path, by name and kind.
  bool selects(std::string_view path, FileKind kind) const;
  /// Whether it may take anything below the folder.
  bool enters(const std::string& folder) const;
  /// The costly rest of `selects`: git does not ignore it, and a search would print from it.
  bool confirms(const std::string& path);
  /// Visits the entries below `start`, in the folders that the selection enters, those with the fewest
  /// siblings on their way first. Follows no link and does not enter `.git`. False if a bound cut it short.
  /// In a large tree, `is_barren` is asked now and then whether all that lies in a folder can be left out.
  bool walk(const std::string& start, const Visitor& visit, const FolderTest& is_barren = {});

 private:
  enum class Reach : std::uint8_t { left_out, passed_through, selected };
  Reach reach(std::string_view path, FileKind kind) const;
  bool is_included(std::string_view path) const;
  bool passes_filters(std::string_view path) const;
  /// The last segment may be a hole, for anything below a folder.
  PathOutcome outcome_at(std::string_view path, std::optional<FileKind> kind) const;
  Truth holds(const PathTest& test, std::string_view below, std::optional<FileKind> kind) const;
  bool prints_from(const std::string& file);
  bool is_ignored_folder(const std::string& folder) const;

  Selection selection_;
  bool whole_folders_;
  Listings& listings_;
  std::optional<LineSearch> search_;
  /// Those of the selection's filters, compiled when first needed.
  mutable std::vector<LineSearch> filters_;
  mutable std::map<const PathTest*, LineSearch> regexes_;
  std::map<std::string, bool> confirmed_;
  Names ignored_folders_;
  std::size_t bytes_searched_ = 0;
};

}  // namespace seatbelt
