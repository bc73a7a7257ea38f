// {fmt}'s formatting, compiled once. Its inline form would cost each user seconds of build time.
#pragma once

#include <fmt/core.h>

#include <string>

namespace seatbelt {

std::string vformat_text(fmt::string_view format, fmt::format_args arguments);

/// As fmt::format.
template <class... T>
std::string format_text(fmt::format_string<T...> format, T&&... arguments) {
#if FMT_VERSION < 100000
  return vformat_text(format, fmt::make_format_args(arguments...));
#else
  return vformat_text(format.get(), fmt::make_format_args(arguments...));
#endif
}

}  // namespace seatbelt
