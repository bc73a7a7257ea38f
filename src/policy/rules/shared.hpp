// Policies that `use` names by a URL. Loading reads only their copies, which `seatbelt update` fetches.
#pragma once

#include <string>
#include <string_view>

#include "policy/syntax/syntax.hpp"

namespace seatbelt {

/// Why no policy is fetched from there; empty if one may be.
std::string_view problem_with_url(std::string_view url);
/// The SHA-256 that it gives, in lower case; empty if it gives none, or other text.
std::string pinned_digest(const syntax::Use& use);
/// `folder` is a `shared_folder`. The URL is a part of the path, so that a new URL with an old pin fails
/// on this machine as it would on the next.
std::string copy_path(std::string_view folder, std::string_view url, std::string_view digest);

}  // namespace seatbelt
