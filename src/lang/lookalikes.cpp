#include "lang/lookalikes.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <string_view>

namespace seatbelt {
namespace {

struct Range {
  char32_t first, last;
  std::string_view name, meant;
};

constexpr Range kLookalikes[] = {
    {0x00A0, 0x00A0, "a no-break space", " "},
    {0x00AB, 0x00AB, "an angle quote", "\""},
    {0x00B4, 0x00B4, "an acute accent", "`"},
    {0x00BB, 0x00BB, "an angle quote", "\""},
    {0x2000, 0x200A, "a typographic space", " "},
    {0x200B, 0x200F, "an invisible character", ""},
    {0x2010, 0x2012, "a typographic hyphen", "-"},
    {0x2013, 0x2014, "a long dash", "--"},
    {0x2018, 0x201F, "a curly quote", "\""},
    {0x2026, 0x2026, "an ellipsis character", "..."},
    {0x202F, 0x202F, "a narrow no-break space", " "},
    {0x2060, 0x2060, "an invisible character", ""},
    {0x2212, 0x2212, "a minus sign", "-"},
    {0x3000, 0x3000, "a full-width space", " "},
    {0x3001, 0x3001, "an ideographic comma", ","},
    {0x300C, 0x300F, "a corner bracket", "\""},
    {0xFEFF, 0xFEFF, "a byte-order mark", ""},
};

constexpr char32_t kFullWidthOffset = 0xFEE0;

}  // namespace

std::optional<Lookalike> lookalike(char32_t code) {
  const auto numbered = [&](std::string_view name) {
    return fmt::format("{} (U+{:04X})", name, static_cast<std::uint32_t>(code));
  };
  if (code >= kFullWidthOffset + '!' && code <= kFullWidthOffset + '~') {
    return Lookalike{numbered("a full-width character"),
                     std::string(1, static_cast<char>(code - kFullWidthOffset))};
  }
  for (const Range& range : kLookalikes) {
    if (code >= range.first && code <= range.last)
      return Lookalike{numbered(range.name), std::string(range.meant)};
  }
  return std::nullopt;
}

}  // namespace seatbelt
