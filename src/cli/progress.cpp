#include "cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <string>
#include <utility>

#include "host/descriptor.hpp"

namespace seatbelt {
namespace {

constexpr int kBarWidth = 40;

}  // namespace

ProgressBar::ProgressBar(std::uint64_t total)
    : is_shown_(total > 0 && isatty(STDERR_FILENO) != 0), total_(total) {}

ProgressBar::~ProgressBar() {
  if (is_shown_) print_error("\r\x1b[K");
}

void ProgressBar::advance(std::uint64_t amount) {
  if (!is_shown_) return;
  done_ = std::min(done_ + amount, total_);
  const auto percent = static_cast<int>(done_ * 100 / total_);
  if (std::exchange(percent_, percent) == percent) return;
  const std::string filled(static_cast<std::size_t>(percent * kBarWidth / 100), '#');
  print_error(fmt::format("\r[{:<{}}] {:3}%", filled, kBarWidth, percent));
}

}  // namespace seatbelt
