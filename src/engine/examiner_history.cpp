// The conditions `from` and `after`, which look at other effects and at earlier calls.
#include <algorithm>
#include <climits>
#include <functional>
#include <tuple>

#include "engine/examiner.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

/// The same words mean other paths in another folder, and layers differ in their sets and their doubt.
Label label_in(const Condition& question, const Policy::Part& part) {
  const Label placed = extend_label(question.label, part.folder);
  if (part.layer == Layer::administrator) return extend_label(placed, "administrator");
  return extend_label(placed, part.is_shipped() ? "shipped" : "");
}

template <class T, class Projection = std::identity>
void remove_repeats(std::vector<T>& items, Projection projection = {}) {
  std::ranges::sort(items, {}, projection);
  items.erase(std::ranges::unique(items, {}, projection).begin(), items.end());
}

}  // namespace

bool Examiner::answers(const Condition& question, EffectId effect, const Policy::Part& part) {
  const Effect& asked = analysis_.effects[effect];
  if (!question.asks_about(asked.kind)) return false;
  const Reading reading = Reading::in(part, question.stance, part.is_shipped());
  const Finding finding = footprint(effect).meet(question.targets, reading);
  const bool doubt_counts =
      !reading.is_exact() && !asked.definite_only && !(finding.cut_short && part.is_shipped());
  return finding.truth >= (doubt_counts ? Truth::maybe : Truth::yes);
}

bool Examiner::reaches(const Condition& from, Flow flow, const Policy::Part& part) {
  if (flow == Flow::none) return false;
  const Label label = label_in(from, part);
  const auto is_marked = [&](const std::string& path) { return situation_.history.holds(path, label); };
  const auto is_origin = [&](EffectId id) {
    const Effect& effect = analysis_.effects[id];
    if (answers(from, id, part)) return true;
    if (effect.kind != EffectKind::read || effect.remote) return false;
    if (effect.selection) return footprint(id).touches_file(is_marked);
    return effect.target.is_known() &&
           is_marked(effect.resolved.empty() ? effect.target.pattern : effect.resolved);
  };
  const auto [known, is_new] = reached_.try_emplace(label);
  if (is_new) known->second = analysis_.flows.reached_from(is_origin);
  return known->second[static_cast<std::size_t>(flow)];
}

std::optional<EffectId> Examiner::first_answer(const Condition& after, const Policy::Part& part) {
  const auto [known, is_new] = first_answers_.try_emplace(label_in(after, part));
  for (EffectId id = 0; is_new && !known->second && id < analysis_.effects.size(); ++id) {
    if (answers(after, id, part)) known->second = id;
  }
  return known->second;
}

bool Examiner::came_before(const Condition& after, EffectId effect, const Policy::Part& part) {
  // The connect just before a send is the same request, not an earlier one.
  const EffectId start =
      analysis_.effects[effect].kind == EffectKind::send && effect > 0 ? effect - 1 : effect;
  return first_answer(after, part).value_or(start) < start ||
         situation_.history.happened(label_in(after, part));
}

void Examiner::trace_write(const Effect& write, Traces& traces) {
  std::string path = write.resolved.empty() ? write.target.pattern : write.resolved;
  if (write.selection) path = parent_path(path);
  if (write.remote || contains(path, kHole) || path.size() > PATH_MAX) return;
  for (const Policy::Part& part : facts_.policy().parts) {
    for (const Condition& question : part.unit->questions) {
      if (question.kind == Condition::Kind::from && reaches(question, write.from, part)) {
        traces.marks.push_back({path, label_in(question, part)});
      }
    }
  }
  const auto is_missing = [&](std::string_view candidate) {
    return candidate.size() > 1 && facts_.kind(std::string(candidate)) == FileKind::missing;
  };
  if (!is_missing(path)) return;
  std::string_view outermost = path;
  while (is_missing(parent_path(outermost))) outermost = parent_path(outermost);
  traces.made.emplace_back(outermost);
}

Traces Examiner::traces() {
  Traces traces;
  for (const Policy::Part& part : facts_.policy().parts) {
    for (const Condition& question : part.unit->questions) {
      if (question.kind == Condition::Kind::after && first_answer(question, part)) {
        traces.happened.push_back(label_in(question, part));
      }
    }
  }
  for (const Effect& effect : analysis_.effects) {
    if (effect.kind == EffectKind::write) trace_write(effect, traces);
  }
  remove_repeats(traces.happened);
  remove_repeats(traces.made);
  remove_repeats(traces.marks, [](const Traces::Mark& mark) { return std::tie(mark.path, mark.from); });
  return traces;
}

}  // namespace seatbelt
