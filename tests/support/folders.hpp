// Where tests find the project's files, and where they may write.
#pragma once

#include <string>
#include <string_view>

namespace seatbelt::testing {

/// A path in the source tree, or in the build folder.
std::string source_path(std::string_view relative);
std::string build_path(std::string_view relative);

std::string read_text(const std::string& path);

/// A new folder that is removed with this object. It lies in the build folder, because policies
/// treat the system's temporary folder specially.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& root() const { return root_; }
  std::string path(std::string_view relative) const;
  /// Writes a file, with its folders, and returns its path.
  std::string write(std::string_view relative, std::string_view text) const;

 private:
  std::string root_;
};

}  // namespace seatbelt::testing
