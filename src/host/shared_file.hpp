// Small private files that parallel hooks share.
#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

#include "host/files.hpp"

namespace seatbelt {

inline constexpr std::time_t kMinute = 60;
inline constexpr std::time_t kDay = kMinute * 60 * 24;

/// It is changed in place: renaming a new file over it would wait for the disk.
class SharedFile {
 public:
  enum class Access : std::uint8_t {
    /// Takes no lock, so it may see a change half made.
    peek,
    read,
    /// Makes the file and its folders if need be, and shuts out other users until it is closed.
    change,
  };
  SharedFile(const std::string& path, Access access);

  explicit operator bool() const { return static_cast<bool>(file_); }
  /// Nothing if it cannot be read, or is larger than any file that seatbelt writes.
  std::optional<std::string> read() const;
  std::size_t size() const;
  /// These two report failure, after which the file is as it was.
  bool append(std::string_view text) const;
  bool overwrite(std::string_view text) const;

 private:
  Descriptor file_;
};

/// When the file was last written; 0 if it does not exist.
std::time_t time_written(const std::string& path);
/// Deletes the files of the folder that were last written before that time.
void remove_files_before(std::time_t time, const std::string& folder, const Host& host);

}  // namespace seatbelt
