// Paths that name a descriptor.
#pragma once

#include <optional>
#include <string_view>

namespace seatbelt {

/// The descriptors that Machine offers are numbered from here, clear of any that a script opens.
inline constexpr int kFirstOffer = 1000;

/// The number in a path such as /dev/fd/3 or /dev/stdin.
std::optional<int> descriptor_named(std::string_view path);

}  // namespace seatbelt
