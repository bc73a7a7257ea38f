#include "classifier/memory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <system_error>
#include <vector>

#include "host/files.hpp"
#include "host/places.hpp"
#include "text/enum_names.hpp"
#include "text/strings.hpp"

namespace seatbelt::classifier {
namespace {

/// The lines after it hold a key, the time when it expires, a decision and a reason, between tabs.
constexpr std::string_view kHeader = "seatbelt classifier 1\n";
constexpr std::size_t kEntries = 200;
constexpr std::size_t kFileBytes = 1U << 20U;

/// The lines that have not expired, newest first.
std::vector<std::string> current_lines(const std::string& path) {
  const std::string text = read_file(path, kFileBytes).text;
  std::vector<std::string> lines;
  if (!text.starts_with(kHeader)) return lines;
  for (const std::string_view line : split(text, '\n')) {
    const auto fields = split(line, '\t');
    if (fields.size() == 4 && parse_integer(fields[1]) > std::time(nullptr)) lines.emplace_back(line);
  }
  return lines;
}

}  // namespace

Memory::Memory(const Host& host) : path_(state_folder(host) + "/classifier") {}

std::optional<Review> Memory::recall(const std::string& key) const {
  for (const std::string& line : current_lines(path_)) {
    const auto fields = split(line, '\t');
    const auto decision = enum_named<Decision>(kDecisionNames, fields[2]);
    if (fields[0] == key && decision) return Review{*decision, std::string(fields[3])};
  }
  return std::nullopt;
}

void Memory::keep(const std::string& key, const Review& review, std::chrono::seconds lifetime) const {
  std::vector<std::string> lines = current_lines(path_);
  lines.resize(std::min(lines.size(), kEntries));
  try {
    replace_file(path_,
                 fmt::format("{}{}\t{}\t{}\t{}\n{}", kHeader, key, std::time(nullptr) + lifetime.count(),
                             name_of(review.decision), review.reason, join(lines, "\n")),
                 kPrivateFile);
  } catch (const std::system_error&) {
    return;
  }
}

}  // namespace seatbelt::classifier
