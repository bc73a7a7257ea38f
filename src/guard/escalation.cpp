#include "guard/escalation.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "base/hash.hpp"
#include "base/strings.hpp"

namespace seatbelt {
namespace {

constexpr std::size_t kMaxTargets = 8;
constexpr long long kRetryCalls = 5;

/// A command is known by the rule that stops it, and output by the files that it would show.
std::vector<std::string> targets_of(const Assessment& assessment, EffectId denied) {
  const std::vector<Effect>& effects = assessment.analysis.effects;
  const std::string rule = label_of(*assessment.verdict.effect_verdicts[denied].rule);
  std::vector<std::string> targets;
  const auto add = [&](EffectId id, const std::string& prefix = {}) {
    const Effect& effect = effects[id];
    if (id >= assessment.first_hidden || effect.target.text.empty()) return;
    targets.push_back(prefix + (effect.resolved.empty() ? effect.target.text : effect.resolved));
    if (const std::string& below = assessment.verdict.effect_verdicts[id].detail; below.starts_with('/'))
      targets.push_back(below);
  };
  add(denied, effects[denied].kind == EffectKind::run ? rule : "");
  for (const EffectId id : assessment.analysis.flows.origins(effects[denied].from)) {
    if (effects[id].kind == EffectKind::read || effects[id].kind == EffectKind::getenv) add(id);
  }
  if (targets.empty()) targets.push_back(rule);
  return targets;
}

}  // namespace

Thresholds thresholds_of(const Policy& policy) {
  const auto number = [&](std::string_view name, long long otherwise) {
    return parse_integer(policy.setting(name).value_or("")).value_or(otherwise);
  };
  const Thresholds usual;
  return {number("escalation.row", usual.row), number("escalation.total", usual.total),
          number("escalation.secret-minutes", usual.secret_minutes)};
}

Denial denial_of(const Assessment& assessment) {
  Denial denial;
  for (EffectId at = 0; at < assessment.verdict.effect_verdicts.size(); ++at) {
    const EffectVerdict& effect_verdict = assessment.verdict.effect_verdicts[at];
    if (effect_verdict.decision != assessment.verdict.decision) continue;
    if (effect_verdict.decision == Decision::deny && effect_verdict.layer == Layer::builtin &&
        effect_verdict.rule->name.view().starts_with("secrets.") && !is_stray_search(assessment, at) &&
        assessment.analysis.effects[at].kind != EffectKind::tool) {
      denial.is_on_secrets = true;
    }
    if (denial.targets.size() == kMaxTargets) continue;
    for (const std::string& target : targets_of(assessment, at)) {
      if (denial.targets.size() < kMaxTargets) denial.targets.push_back(quick_hash(target));
    }
  }
  return denial;
}

void Escalation::count_call() {
  for (Attempt& attempt : attempts) ++attempt.calls_since;
  std::erase_if(attempts, [](const Attempt& attempt) { return attempt.calls_since >= kRetryCalls; });
}

Pause Escalation::count(const Denial& denial, const Thresholds& thresholds, std::time_t now) {
  const auto is_retried = [&](const Attempt& attempt) {
    return std::ranges::count(denial.targets, attempt.target) > 0;
  };
  for (const Attempt& attempt : attempts) {
    if (is_retried(attempt)) row = std::max(row, attempt.row);
  }
  ++row;
  ++total;
  std::erase_if(attempts, is_retried);
  count_call();
  for (const std::uint64_t target : denial.targets) attempts.push_back({target, row});

  Pause reached = Pause::none;
  if (thresholds.total > 0 && total >= thresholds.total) reached = Pause::total;
  if (thresholds.row > 0 && row >= thresholds.row) reached = Pause::row;
  if (denial.is_on_secrets) {
    const long long minutes = std::abs(now - secrets_time) / 60;
    if (secrets_time != 0 && minutes < thresholds.secret_minutes) reached = Pause::secrets;
    secrets_time = now;
  }
  if (reached != Pause::none) pause = reached;
  return reached;
}

}  // namespace seatbelt
