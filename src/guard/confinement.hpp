// The hook's part in the launcher: a ticket before a shell call, and a look at its receipt afterwards.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agents/protocol.hpp"
#include "guard/assess.hpp"
#include "guard/layers.hpp"
#include "launcher/rights.hpp"

namespace seatbelt {

bool is_redacting(const Layers& layers);
bool is_confining(const Layers& layers);

/// The rights of a call under `set confine on`. Nothing if it is to run unconfined.
std::optional<launcher::Rights> rights_of(const Call& call, const Assessment& assessment,
                                          const Layers& layers, const Host& host, const History& history);

struct Admission {
  bool has_ticket = false;
  /// Why a call that should be confined will not be, for the user; otherwise empty.
  std::string fault;
};

/// For a call that is not denied. `first_folder` is where its conversation began.
Admission issue_ticket(const Payload& payload, const Assessment& assessment, const Layers& layers,
                       const Host& host, const History& history, const std::string& first_folder);
/// The call will not run after all.
void withdraw_ticket(const Payload& payload, const Host& host);

/// What became of a call at the door.
struct Passage {
  /// The kinds of secret that the launcher hid.
  std::vector<std::string> redacted;
  /// It may have needed the door, and did not pass it.
  bool is_missed = false;
};

/// For a call that has run.
Passage collect_ticket(const Payload& payload, const Host& host);
/// Whether the policies have a use for the launcher.
bool needs_launcher(const Layers& layers);

}  // namespace seatbelt
