// What a call has done to files so far, laid over the disk. Paths are absolute, with links resolved.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "effect/flow.hpp"
#include "host/host.hpp"

namespace seatbelt {

class Overlay {
 public:
  struct File {
    FileKind kind = FileKind::file;
    /// A file's text or a link's target. For a folder or a FIFO, only the flow counts.
    Value contents;
    /// `contents` comes after whatever the disk holds there.
    bool extends_disk = false;
    /// A program has changed the text on disk in some unknown way.
    bool edited = false;
    /// The path that it is an unchanged copy of, if it is part of a copied tree.
    std::string copy_of;
  };

  const File* find(std::string_view path) const;
  /// The entry at the path, which is `fresh` if there was none. Its folders then exist too.
  File& at(const std::string& path, const File& fresh);
  /// The data written to the path; if `above`, into a folder above it; if `below`, to anything under it.
  Flow data_at(std::string_view path, bool above, bool below, FlowGraph& flows) const;
  /// Where the file came from, if the last thing that happened to it was the copying of a tree.
  std::optional<std::string> original_of(std::string_view path) const;
  bool empty() const { return files_.empty(); }
  std::vector<FolderEntry> children(const std::string& folder) const;

 private:
  std::map<std::string, File, std::less<>> files_;
};

}  // namespace seatbelt
