// Answers the conditions of rules about the effects of one call, and says what later calls must know.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/condition.hpp"
#include "engine/footprint.hpp"
#include "engine/judge.hpp"
#include "engine/membership.hpp"

namespace seatbelt {

class Examiner {
 public:
  Examiner(const Policy& policy, const Situation& situation);

  /// Lasts until it is asked for another effect's.
  Footprint& footprint(EffectId effect);
  const Facts& facts() const { return facts_; }
  Truth all_hold(const flat::List<Condition>& conditions, EffectId effect, const Policy::Part& part);
  Traces traces();

 private:
  Truth holds(const Condition& condition, EffectId id, const Policy::Part& part);
  Truth of_command(const Condition& condition, CommandId command, const Policy::Part& part);
  Truth of_folder(const Condition& condition, const Command* command, const Policy::Part& part);
  Truth of_variable(const Condition& condition, const Command* command, const Policy::Part& part);
  Truth of_input(const Condition& condition, const Policy::Part& part);
  Truth among(const Condition& condition, const Subject& subject, const Policy::Part& part);

  bool answers(const Condition& question, EffectId effect, const Policy::Part& part);
  bool is_origin(const Condition& from, EffectId id, const Policy::Part& part);
  bool reaches(const Condition& from, Flow flow, const Policy::Part& part);
  std::optional<EffectId> first_answer(const Condition& after, const Policy::Part& part);
  bool came_before(const Condition& after, EffectId effect, const Policy::Part& part);
  Footprint::Parts parts_reached(const Condition& from, const Effect& write, const Policy::Part& part);
  void trace_write(const Effect& write, Traces& traces);

  const Situation& situation_;
  const Analysis& analysis_;
  Facts facts_;
  Membership membership_;
  EffectId current_ = 0;
  std::optional<Footprint> footprint_;
  /// So that rules and questions share the work on an effect. A long call keeps only those of searches.
  std::map<EffectId, Footprint> kept_footprints_;
  std::map<std::pair<const Condition*, CommandId>, Truth> of_long_commands_;
  std::map<std::pair<const Condition*, std::string>, Truth> of_folders_;
  std::map<const Condition*, Truth> of_inputs_;
  std::map<Label, std::vector<bool>> reached_;
  std::map<Label, std::optional<EffectId>> first_answers_;
};

}  // namespace seatbelt
