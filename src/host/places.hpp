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

inline constexpr std::string_view kAdministratorPolicy = "/etc/seatbelt/policy.seatbelt";
inline constexpr std::string_view kProjectPolicyName = ".seatbelt";

/// `$XDG_CONFIG_HOME/seatbelt`, by default `~/.config/seatbelt`.
std::string config_folder(const Host& host);
/// `$XDG_STATE_HOME/seatbelt`; `~/.local/state/seatbelt` if that is unset or lies in a project.
/// It may not exist yet.
std::string state_folder(const Host& host);

/// Where saved files are kept.
std::string undo_folder(const Host& host);

struct UserPolicy {
  std::string path;
  /// A variable named it, and it lies in a project, which may have set that variable.
  bool needs_trust = false;
};

/// `~/.config/seatbelt/policy.seatbelt`, then the one in the config folder if that is another.
/// They may not exist.
std::vector<UserPolicy> user_policies(const Host& host);

}  // namespace seatbelt
