// Small private files that parallel hooks share.
#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

#include "effect/call.hpp"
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

/// Keeps any text on one line; `percent_decode` undoes it.
std::string escape_line(std::string_view text);
/// In decimal; 0 if the text is no number.
std::uint64_t parse_unsigned(std::string_view text);

/// When the file was last written; 0 if it does not exist.
std::time_t time_written(const std::string& path);

// Digests by which stored state recognises a thing without holding its text.

/// The shell command, or else the tool's name and its whole input.
std::string exact_text(const Call& call);
/// The same before and after the call runs, and whatever description the model gives a command.
std::string fingerprint(const Call& call);

}  // namespace seatbelt
