// Open files and the standard streams, through system calls alone.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace seatbelt {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// `open`, but it never waits for a FIFO, no child inherits the file, and a new file is private.
/// On failure the result is false and errno says why.
Descriptor open_file(const std::string& path, int flags);

/// Reads to the end, or until it has more than `max_bytes`. Nothing if reading fails.
std::optional<std::string> read_all(int descriptor, std::size_t max_bytes);
/// On failure errno says why.
bool write_all(int descriptor, std::string_view text);

/// Unbuffered, and no line break is added. Throws std::system_error if the text cannot be written.
void print_out(std::string_view text);
/// Unbuffered, and no line break is added. Safe in a signal handler.
void print_error(std::string_view text);

/// Throws std::system_error for errno, with a message such as `cannot write /a/b: Permission denied`.
[[noreturn]] void throw_system_error(std::string_view action, std::string_view subject);

}  // namespace seatbelt
