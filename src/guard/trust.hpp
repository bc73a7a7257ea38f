// What `seatbelt trust` pins of a policy, and how much of a later text that pin covers.
//
// A pin has a digest of each file's text, which settles most calls, and one of each item's meaning.
// Restrictions are pinned too, since they bound the rules that loosen.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/strings.hpp"
#include "host/host.hpp"
#include "policy/rules/policy.hpp"

namespace seatbelt {

// `outer` always holds the policies that are loaded before.

/// Where the pin of the policy at that path is kept.
std::string pin_path(const std::string& policy, const Host& host);
std::optional<std::string> read_pin(const std::string& policy, const Host& host);
std::string pin_text(const Loaded& loaded, const Policy& outer);

/// Whether the files hold the very texts that were pinned.
bool pins_texts(std::string_view pin, const Loaded& loaded);
/// The policy without the restrictions that it has gained since, or with no files if it has gained none.
/// Nothing if it has changed in a way that could loosen more.
std::optional<Loaded> pinned_part(std::string_view pin, const Loaded& loaded, const Policy& outer);

/// The policy's place in each of what its repository says are its other worktrees.
std::vector<std::string> twins_of(const std::string& policy, const Host& host);
/// Any folder can claim a repository, so this goes by what the pinned policy's repository says.
bool are_twins(const std::string& pinned, const std::string& other, const Host& host);
/// Whether it names a path by a `..` that leads from its folder out of the worktree, and so would mean
/// something else in each.
bool reaches_outside(const Loaded& loaded, std::string_view folder, std::string_view worktree);
/// If not, the search for a twin's pin can be saved.
bool gains_by_trust(const Loaded& loaded, const Policy& outer);

/// The parts of a policy that could make a verdict more lenient: what the user agrees to in trusting it.
struct Loosening {
  /// Lasts as long as the loaded policy.
  const Source* source = nullptr;
  Span span;
  /// Such as "allows".
  std::string_view how;
};

/// In the order of the files and their lines.
std::vector<Loosening> loosenings(const Loaded& loaded, const Policy& outer);

}  // namespace seatbelt
