// What `seatbelt trust` stores: for one policy file, the digest of every file that it uses.
#pragma once

#include <string>

#include "engine/load.hpp"
#include "host/host.hpp"

namespace seatbelt {

/// Where the pin of the policy at that path is kept.
std::string pin_path(const std::string& policy, const Host& host);
/// A policy is trusted while its pin holds exactly this text.
std::string pin_text(const Loaded& loaded);

}  // namespace seatbelt
