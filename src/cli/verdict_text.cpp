#include "cli/verdict_text.hpp"

#include <algorithm>
#include <vector>

#include "audit/redact.hpp"
#include "cli/layout.hpp"
#include "guard/reason.hpp"
#include "text/excerpt.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

/// The line of the command that holds the effect's cause, with carets below the cause.
std::string underlined(const std::string& command, Span span) {
  const std::string_view before = std::string_view(command).substr(0, span.begin);
  const auto start = static_cast<std::uint32_t>(before.rfind('\n') + 1);
  const auto end = static_cast<std::uint32_t>(std::min(command.find('\n', before.size()), command.size()));
  return underline(Span{start, end}.of(command), {span.begin - start, std::min(span.end, end) - start});
}

std::string cause_of(const Trial& trial, const Rule& rule) {
  const Assessment& assessment = trial.assessment;
  const std::string* const command = trial.call.command();
  std::string text;
  if (command != nullptr && !assessment.effect().span.empty()) {
    // Redacting moves the text, so the span is then of no use.
    const std::string part = part_of(trial.call, assessment.effect());
    const bool is_clean = redact(*command) == *command;
    text = indented(is_clean ? underlined(*command, assessment.effect().span)
                             : underline(part, {0, static_cast<std::uint32_t>(part.size())}),
                    "  ");
  }
  std::vector<std::vector<std::string>> rows{
      {"effect:", describe(trial.call, assessment, assessment.verdict.effect)}, {"rule:", cite(rule)}};
  if (!rule.reason.empty()) rows.push_back({"because:", printable(rule.reason)});
  return text + columns(rows, "  ");
}

std::string describe(const Meeting& meeting, const Ruling& ruling) {
  const Rule& rule = *meeting.rule;
  std::string text = decision_of(rule) + " " + cite(rule);
  if (meeting.overridden_by != nullptr) return text + ", overridden by " + label_of(*meeting.overridden_by);
  return &rule == ruling.rule ? text + ", which decides" : text;
}

std::string effects_of(const Trial& trial) {
  const Assessment& assessment = trial.assessment;
  std::string text = "\neffects:\n";
  const auto meetings = meetings_by_effect(assessment);
  for (EffectId id = 0; id < meetings.size(); ++id) {
    const Ruling& ruling = assessment.verdict.rulings[id];
    std::string decision(name_of(ruling.decision));
    decision.resize(name_of(Decision::review).size(), ' ');
    text.append("  ").append(decision).append("  ").append(describe(trial.call, assessment, id)).append("\n");
    for (const Meeting& meeting : meetings[id])
      text.append("            ").append(describe(meeting, ruling)).append("\n");
  }
  return text;
}

}  // namespace

std::string verdict_text(const Trial& trial, Detail detail) {
  const Assessment& assessment = trial.assessment;
  std::string text = std::string(name_of(assessment.decision)) + "\n";
  if (const Rule* const rule = assessment.rule()) text += cause_of(trial, *rule);
  for (const std::string& note : trial.notes) text.append("  ").append(note).append("\n");
  return detail == Detail::meetings ? text + effects_of(trial) : text;
}

}  // namespace seatbelt
