#include "cli/verdict_json.hpp"

#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>

#include "guard/reason.hpp"

namespace seatbelt {
namespace {

using nlohmann::json;

constexpr int kVersion = 1;

json text_or_null(std::string_view text) { return text.empty() ? json() : json(text); }

json to_json(const Rule* rule) {
  if (rule == nullptr) return {};
  return {{"name", text_or_null(rule->name)},
          {"file", rule->file.view()},
          {"line", rule->line},
          {"decision", name_of(rule->decision)},
          {"default", rule->is_default},
          {"because", text_or_null(rule->reason)}};
}

json effect_json(const Trial& trial, EffectId id) {
  const Effect& effect = trial.assessment.analysis.effects[id];
  json object{{"kind", name_of(effect.kind)},
              {"description", describe(trial.call, trial.assessment, id)},
              {"decision", name_of(trial.assessment.verdict.rulings[id].decision)},
              {"span", nullptr}};
  if (!effect.span.empty()) object["span"] = {{"begin", effect.span.begin}, {"end", effect.span.end}};
  return object;
}

json effects_json(const Trial& trial) {
  json effects = json::array();
  const auto meetings = meetings_by_effect(trial.assessment);
  for (EffectId id = 0; id < meetings.size(); ++id) {
    json rules = json::array();
    for (const Meeting& meeting : meetings[id]) {
      rules.push_back(to_json(meeting.rule));
      rules.back()["decides"] = meeting.rule == trial.assessment.verdict.rulings[id].rule;
      rules.back()["overridden_by"] =
          meeting.overridden_by != nullptr ? json(label_of(*meeting.overridden_by)) : json();
    }
    effects.push_back(effect_json(trial, id));
    effects.back()["rules"] = std::move(rules);
  }
  return effects;
}

std::string as_line(json object) {
  object["version"] = kVersion;
  // Escaping all but ASCII keeps a terminal's control characters out.
  return object.dump(-1, ' ', true, json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string verdict_json(const Trial& trial, Detail detail) {
  const Assessment& assessment = trial.assessment;
  const bool is_ruled = assessment.rule() != nullptr;
  json object{{"decision", name_of(assessment.decision)},
              {"reason", text_or_null(reason_for(trial.call, assessment, trial.layers))},
              {"rule", to_json(assessment.rule())},
              {"part", is_ruled ? json(part_of(trial.call, assessment.effect())) : json()},
              {"effect", is_ruled ? effect_json(trial, assessment.verdict.effect) : json()},
              {"notes", trial.notes}};
  if (detail == Detail::meetings) object["effects"] = effects_json(trial);
  return as_line(std::move(object));
}

std::string rules_json(const std::vector<RuleInForce>& rules) {
  json list = json::array();
  for (const RuleInForce& entry : rules) {
    json rule = to_json(entry.rule);
    rule.update({{"layer", name_of(entry.layer)},
                 {"protected", entry.rule->is_protected},
                 {"trusted", entry.is_trusted},
                 {"enforced", entry.is_enforced},
                 {"source", entry.rule->source.view()}});
    list.push_back(std::move(rule));
  }
  return as_line({{"rules", std::move(list)}});
}

}  // namespace seatbelt
