#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace seatbelt {

/// A range of bytes in a source text.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  bool empty() const { return begin >= end; }
  std::string_view of(std::string_view source) const {
    return source.substr(std::min<std::size_t>(begin, source.size()), empty() ? 0 : end - begin);
  }
  bool operator==(const Span&) const = default;
};

}  // namespace seatbelt
