// When a conversation's calls ran and which files they wrote. With the times that the file system keeps,
// that tells the agent's files from the user's, also those that some program made out of sight.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "policy/judge/judge.hpp"

namespace seatbelt {

class Journal {
 public:
  Journal(const std::string& conversation_folder, const Host& host);

  // What cannot be stored only makes later verdicts stricter.
  void note_start(const Traces& traces) const;
  void note_end() const;

  /// Whether the file and its folders are older than the journal, which then cannot know of them.
  bool predates(const std::string& path);
  /// As in History.
  bool is_moving_work();
  bool is_own(const std::string& path, bool is_tracked);
  const Names& authored();
  /// Whether the path, or a folder between the two, came with a call that poured files into the folder.
  Truth was_unpacked(std::string_view path, std::string_view folder);
  /// Of the first call that was reported as ended after that time.
  std::optional<FileTime> end_after(FileTime start);

 private:
  /// A write that a call was seen to make, and the file as the call found it.
  struct Write {
    FileTime time = 0;
    bool is_tree = false;
    FileTimes before;
    std::uint64_t digest = 0;
  };

  /// The hash of the path, and the line from its time on.
  using WriteLine = std::pair<std::uint64_t, std::string_view>;

  void append(const std::string& lines) const;
  std::string_view lines();
  /// Reads the times.
  void load();
  /// Oldest first.
  std::vector<Write> writes_to(std::string_view path);
  /// Whether a program that may write anywhere was running.
  bool was_busy(FileTime time);
  bool came_with_tree(std::string_view path, FileTime changed);

  std::string file_;
  const Host& host_;
  std::unique_ptr<const std::string> text_;
  /// The earliest time in it; nothing until it is loaded.
  std::optional<FileTime> first_;
  /// Sorted.
  std::vector<FileTime> starts_, ends_;
  FileTime last_move_ = 0;
  std::optional<Names> authored_;
  std::vector<WriteLine> write_lines_;
};

}  // namespace seatbelt
