// A progress bar on standard error, drawn only if that is a terminal.
#pragma once

#include <cstdint>

namespace seatbelt {

class ProgressBar {
 public:
  explicit ProgressBar(std::uint64_t total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  /// Wipes the bar.
  ~ProgressBar();

  void advance(std::uint64_t amount);

 private:
  bool is_shown_;
  std::uint64_t total_;
  std::uint64_t done_ = 0;
  int percent_ = -1;
};

}  // namespace seatbelt
