#include "cli/file_operands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "host/files.hpp"
#include "host/links.hpp"
#include "host/places.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {

Parameter policy_paths() {
  return {"PATH", "Policy files, or folders to search; by default, the repository", "",
          Parameter::Count::many};
}

std::string read_named_file(const std::string& path, std::size_t max_bytes) {
  FileText file = read_file(path, max_bytes);
  if (!file) throw std::runtime_error(fmt::format("{} {}", printable(path), describe(file.problem)));
  return std::move(file.text);
}

std::optional<std::string> as_policy_path(const std::string& path, const Host& host) {
  if (base_name(path) == kProjectPolicyName)
    return join_path(resolve_links(parent_path(path), host), kProjectPolicyName);
  const bool is_own =
      path == kAdministratorPolicy || std::ranges::count(user_policies(host), path, &UserPolicy::path) > 0;
  return is_own ? std::optional(path) : std::nullopt;
}

}  // namespace seatbelt
