// One entry of another agent's rules, translated.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "effect/decision.hpp"
#include "host/host.hpp"
#include "lang/diagnostic.hpp"
#include "text/path.hpp"

namespace seatbelt {

struct NativeEntry {
  /// Where it stands and how it reads there, for notes.
  std::string origin;
  Decision decision = Decision::deny;
  /// A glob for what it is about, such as `Bash git`. Entries with different subjects match no call in
  /// common.
  std::string subject = "*";
  /// The parts of its rule, as policy text. Without targets it has no rule.
  std::string effects;
  std::vector<std::string> targets;
  std::vector<std::string> conditions;
  std::string reason;
  /// Why it has no rule, or how its rule falls short. Empty if the rule says all that it does.
  std::string shortfall;
};

std::vector<NativeEntry> read_claude_settings(const Source& source, const Host& host);
std::vector<NativeEntry> read_codex_rules(const Source& source);

/// The subject of a rule on a shell command, given a glob for its first word.
inline std::string program_subject(std::string_view program) {
  return "Bash " + std::string(base_name(program));
}

}  // namespace seatbelt
