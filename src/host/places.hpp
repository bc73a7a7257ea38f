// Where seatbelt keeps its own files.
//
// A project's agent settings can put variables into the hook's environment. So XDG_CONFIG_HOME adds
// a policy but never hides the usual one, and neither XDG variable gives a project the user's say.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "host/host.hpp"

namespace seatbelt {

inline constexpr std::string_view kAdministratorFolder = "/etc/seatbelt";
inline constexpr std::string_view kAdministratorPolicy = "/etc/seatbelt/policy.seatbelt";
inline constexpr std::string_view kProjectPolicyName = ".seatbelt";

/// `$XDG_CONFIG_HOME/seatbelt`, by default `~/.config/seatbelt`.
std::string config_folder(const Host& host);
/// `$XDG_STATE_HOME/seatbelt`; `~/.local/state/seatbelt` if that is unset or lies in a project.
/// It may not exist yet.
std::string state_folder(const Host& host);

/// Where saved files are kept.
std::string undo_folder(const Host& host);

/// The `etc/seatbelt` that holds a path, on this machine or staged below another root; or else empty.
std::string_view administrator_folder_of(std::string_view path);
/// Of those that exist in such a folder, `policy.seatbelt` and then `policy.d/*.seatbelt` by name.
std::vector<std::string> administrator_policies(std::string_view folder, const Host& host);

/// Where the policy at that path finds its copies of shared policies. The administrator's lie beside it,
/// so that no user can take them away.
std::string shared_folder(std::string_view policy, const Host& host);
bool is_shared_copy(std::string_view path);

struct UserPolicy {
  std::string path;
  /// A variable named it, and it lies in a project, which may have set that variable.
  bool needs_trust = false;
};

/// `~/.config/seatbelt/policy.seatbelt`, then the one in the config folder if that is another.
/// They may not exist.
std::vector<UserPolicy> user_policies(const Host& host);

}  // namespace seatbelt
