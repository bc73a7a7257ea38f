// The recent answers and outages, which spare a later hook its request.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "classifier/classifier.hpp"

namespace seatbelt::classifier {

/// One small private file. It only saves time, so what cannot be read or written is done without.
class Memory {
 public:
  explicit Memory(const Host& host);

  /// `key` is a digest.
  std::optional<Review> recall(const std::string& key) const;
  void keep(const std::string& key, const Review& review, std::chrono::seconds lifetime) const;

 private:
  std::string path_;
};

}  // namespace seatbelt::classifier
