// Backslash escapes, as `$'...'`, `printf` and `echo -e` read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace seatbelt::bash {

enum class Escapes : std::uint8_t {
  /// `$'...'`: a NUL ends the text.
  quotes,
  /// The format of `printf`.
  format,
  /// `echo -e` and `%b`: octal may start with an extra 0, and `\c` ends the output.
  echo
};

struct Unescaped {
  std::string text;
  bool ends_output = false;
};

/// A value cannot hold a NUL, so `nul` is written in its place.
Unescaped unescape(std::string_view text, Escapes dialect, std::string_view nul = {});

}  // namespace seatbelt::bash
