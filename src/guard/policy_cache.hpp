// Keeps the user's and a project's policies compiled between calls.
//
// A copy is used only while everything that loading looked at is as it was, and only by the program that
// wrote it. The administrator's policies are never taken from one, since the user can write it.
#pragma once

#include <ctime>
#include <string>
#include <vector>

#include "guard/layers.hpp"

namespace seatbelt {

/// As `load_layers`, but a PolicyFile of the user or a project may have only its digest. `host` must be the
/// real machine. A copy that cannot be read or written only costs time.
Layers cached_layers(const std::vector<std::string>& folders, const Host& host, FileTime now = time_now());

/// Removes the copies that were written long ago.
void expire_cached_layers(const Host& host, std::time_t now);

}  // namespace seatbelt
