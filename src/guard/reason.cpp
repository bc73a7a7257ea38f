#include "guard/reason.hpp"

#include <algorithm>
#include <optional>

#include "audit/redact.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

constexpr std::size_t kLongestPart = 200;
constexpr std::size_t kLongestReason = 1000;

std::string shown(std::string_view text) { return printable(shorten(redact(text), kLongestPart)); }

/// Whether the caller wrote the target out, so that showing it gives nothing away.
bool is_as_typed(const Call& call, const Effect& effect) {
  return call.command() != nullptr && effect.port == 0 &&
         contains(effect.span.of(*call.command()), effect.target.pattern);
}

/// An effect that a rule stops too, and whose data reaches the one that decided.
std::optional<EffectId> stopped_origin(const Assessment& assessment) {
  for (const EffectId id : assessment.analysis.flows.origins(assessment.effect().from)) {
    if (id != assessment.verdict.effect && assessment.verdict.rulings[id].decision >= Decision::review)
      return id;
  }
  return std::nullopt;
}

std::string not_loosened(const std::string& path, const Layers& layers) {
  const auto file = std::ranges::find(layers.files, path, &PolicyFile::path);
  const bool changed = file != layers.files.end() && file->trust == Trust::changed;
  return printable(path) + " would loosen this, but " +
         (changed ? "it changed after it was trusted" : "it is not trusted") +
         ". The user can review it with `seatbelt trust " + printable(shell_quote(path)) + "`.";
}

}  // namespace

std::string place_of(const Rule& rule) { return printable(rule.file) + ":" + std::to_string(rule.line); }

std::string label_of(const Rule& rule) { return rule.name.empty() ? place_of(rule) : std::string(rule.name); }

std::string cite(const Rule& rule) {
  return rule.name.empty() ? place_of(rule) : std::string(rule.name) + " (" + place_of(rule) + ")";
}

std::string decision_of(const Rule& rule) {
  return std::string(rule.is_default ? "default " : "").append(name_of(rule.decision));
}

std::string describe(const Call& call, const Assessment& assessment, EffectId id) {
  const Effect& effect = assessment.analysis.effects[id];
  const bool is_hidden = id >= assessment.first_hidden;
  std::string text = is_hidden && !is_as_typed(call, effect) ? std::string(name_of(effect.kind))
                                                             : redact(assessment.analysis.describe(effect));
  for (const std::string& more : {assessment.verdict.rulings[id].detail, effect.note}) {
    if (!is_hidden && !more.empty()) text += "; " + shown(more);
  }
  const auto origin = id == assessment.verdict.effect ? stopped_origin(assessment) : std::nullopt;
  return origin ? text + ", with data from " + describe(call, assessment, *origin) : text;
}

std::string part_of(const Call& call, const Effect& effect) {
  const std::string* const command = call.command();
  if (command == nullptr) return shown(call.tool);
  const std::string_view part = effect.span.empty() ? *command : effect.span.of(*command);
  return shown(part);
}

std::string note_on_broken(const PolicyFile& file) {
  const auto error = std::ranges::find(file.loaded.diagnostics, Severity::error, &Diagnostic::severity);
  return "A policy does not compile, so its rules cannot be applied: " + summarise(*error) +
         ". `seatbelt lint " + printable(shell_quote(file.path)) + "` shows how to mend it.";
}

std::vector<std::string> notes_on(const Assessment& assessment, const Layers& layers) {
  std::vector<std::string> notes;
  if (assessment.decision < Decision::review) return notes;
  if (assessment.decision != Decision::deny && assessment.analysis.limit) {
    notes.push_back("It could not be judged in full: " + printable(trim(*assessment.analysis.limit, ".")) +
                    ". Split it into smaller calls.");
  }
  for (const PolicyFile& file : layers.files) {
    if (assessment.decision != Decision::deny && file.is_broken()) notes.push_back(note_on_broken(file));
  }
  if (assessment.cause != Assessment::Cause::rule) return notes;
  if (!assessment.tightened_by.empty() && assessment.ruling().layer != Layer::project) {
    notes.push_back("The rule applies here because of " + printable(assessment.tightened_by) + ".");
  }
  if (!assessment.not_loosened_by.empty()) notes.push_back(not_loosened(assessment.not_loosened_by, layers));
  return notes;
}

std::string reason_for(const Call& call, const Assessment& assessment, const Layers& layers) {
  if (assessment.decision < Decision::review) return {};
  std::string reason = assessment.decision == Decision::deny ? "seatbelt denied " : "seatbelt asks before ";
  if (assessment.cause == Assessment::Cause::rule) {
    const Rule& rule = *assessment.ruling().rule;
    reason += "`" + part_of(call, assessment.effect()) + "` (" +
              describe(call, assessment, assessment.verdict.effect) + ").\nRule " + cite(rule);
    reason += rule.reason.empty() ? "." : ": " + printable(shorten(rule.reason, kLongestReason));
  } else {
    reason += "this call.";
  }
  for (const std::string& note : notes_on(assessment, layers)) reason += "\n" + note;
  return reason;
}

}  // namespace seatbelt
