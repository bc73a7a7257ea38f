// The conditions `from` and `after`, which look at other effects and at earlier calls.
#include <climits>
#include <set>
#include <tuple>

#include "engine/examiner.hpp"
#include "engine/remove_repeats.hpp"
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

auto marked_with(Label label, const History& history) {
  return [label, &history](const std::string& path) { return history.holds(path, label); };
}

bool is_read_of_tree(const Effect& effect, std::string_view root) {
  if (effect.kind != EffectKind::read) return false;
  if (effect.selection) return effect.selection->root == root;
  return effect.recursive && (effect.target.pattern == root || effect.resolved == root);
}

}  // namespace

bool Examiner::answers(const Condition& question, EffectId effect, const Policy::Part& part) {
  const Effect& asked = analysis_.effects[effect];
  if (!question.effects.has(asked.kind)) return false;
  const Reading reading = Reading::in(part, question.stance, part.is_shipped());
  const Finding finding = footprint(effect).meet(question.targets, reading);
  const bool doubt_counts =
      !reading.is_exact() && !asked.definite_only && !(finding.cut_short && part.is_shipped());
  return finding.truth >= (doubt_counts ? Truth::maybe : Truth::yes);
}

bool Examiner::is_origin(const Condition& from, EffectId id, const Policy::Part& part) {
  const Effect& effect = analysis_.effects[id];
  if (answers(from, id, part)) return true;
  if (effect.kind != EffectKind::read || effect.remote) return false;
  const auto is_marked = marked_with(label_in(from, part), situation_.history);
  if (effect.selection) return !footprint(id).files_where(is_marked, 0).has_value();
  return effect.target.is_known() &&
         is_marked(effect.resolved.empty() ? effect.target.pattern : effect.resolved);
}

bool Examiner::reaches(const Condition& from, Flow flow, const Policy::Part& part) {
  if (flow == Flow::none) return false;
  const auto [known, is_new] = reached_.try_emplace(label_in(from, part));
  if (is_new)
    known->second = analysis_.flows.reached_from([&](EffectId id) { return is_origin(from, id, part); });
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

/// A copy of a folder holds the data only where the folder did.
Footprint::Parts Examiner::parts_reached(const Condition& from, const Effect& write,
                                         const Policy::Part& part) {
  constexpr std::size_t kMostParts = 64;
  if (!write.recursive || write.copy_of.empty() || from.stance.strictness == Strictness::exact)
    return std::nullopt;
  std::set<std::string> parts;
  const auto add = [&](Footprint::Parts more) {
    if (more) parts.merge(*more);
    return more.has_value();
  };
  for (const EffectId id : analysis_.flows.origins(write.from)) {
    if (!is_origin(from, id, part)) continue;
    if (!is_read_of_tree(analysis_.effects[id], write.copy_of)) return std::nullopt;
    const Reading reading = Reading::in(part, from.stance, part.is_shipped());
    if (from.effects.has(EffectKind::read) &&
        !add(footprint(id).parts_among(from.targets, reading, kMostParts)))
      return std::nullopt;
    if (!add(footprint(id).files_where(marked_with(label_in(from, part), situation_.history), kMostParts)))
      return std::nullopt;
  }
  return parts;
}

void Examiner::trace_write(const Effect& write, Traces& traces) {
  std::string path = write.resolved.empty() ? write.target.pattern : write.resolved;
  if (write.selection) path = parent_path(path);
  if (write.remote || contains(path, kHole) || path.size() > PATH_MAX) return;
  for (const Policy::Part& part : facts_.policy().parts) {
    for (const Condition& question : part.unit->questions) {
      if (question.kind != Condition::Kind::from || !reaches(question, write.from, part)) continue;
      for (const std::string& below :
           parts_reached(question, write, part).value_or(std::set<std::string>{""})) {
        traces.marks.push_back({path + below, label_in(question, part)});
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
