// Reads a file of any size line by line, in memory that does not grow with it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace seatbelt {

struct LineRange {
  std::uint64_t start = 0;
  /// The file is still being written, so text after its last line break is left for later.
  bool is_growing = false;
};

/// Visits each line that is not empty, without its line break, and returns where to go on. A line
/// longer than kMaxPayloadBytes is cut there. Throws std::system_error if the file cannot be read.
std::uint64_t read_lines(const std::string& path, const std::function<void(std::string_view)>& visit,
                         LineRange range = {});
/// 0 if it cannot be found.
std::uint64_t file_size(const std::string& path);

}  // namespace seatbelt
