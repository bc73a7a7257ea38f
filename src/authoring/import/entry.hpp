// One entry of another agent's rules, translated, and the spelling of text in the policy language.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "effect/decision.hpp"
#include "lang/diagnostic.hpp"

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

std::vector<NativeEntry> read_claude_settings(const Source& source, const std::string& home);
std::vector<NativeEntry> read_codex_rules(const Source& source);

/// The subject of a rule on a shell command, given a glob for its first word.
std::string program_subject(std::string_view program);
/// The text as a string of the policy language.
std::string policy_string(std::string_view text);
/// The glob as one word of a command pattern. Nothing if no pattern can hold it.
std::optional<std::string> pattern_word(std::string_view glob);

}  // namespace seatbelt
