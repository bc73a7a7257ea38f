// The conditions about an effect's own circumstances. engine/examiner_history.cpp has `from` and `after`.
#include "engine/examiner.hpp"

#include "host/links.hpp"
#include "host/repository.hpp"

namespace seatbelt {
namespace {

using Kind = Condition::Kind;

/// A long command may have as many effects as it has words, each of which asks about all of it.
bool is_long(const Command& command) {
  constexpr std::size_t kManyArguments = 16;
  constexpr std::size_t kManyBytes = 512;
  if (command.operands.size() + command.options.size() >= kManyArguments) return true;
  std::size_t bytes = command.names.size();
  for (const Value& operand : command.operands) bytes += operand.pattern.size();
  for (const Option& option : command.options)
    bytes += option.names.size() + (option.value ? option.value->pattern.size() : 0);
  return bytes >= kManyBytes;
}

}  // namespace

Examiner::Examiner(const Policy& policy, const Situation& situation)
    : situation_(situation), analysis_(situation.analysis), facts_(policy, situation), membership_(facts_) {}

Footprint& Examiner::footprint(EffectId effect) {
  const Effect& touched = analysis_.effects[effect];
  constexpr EffectId kMostKept = 256;
  if (effect < kMostKept || touched.selection) {
    return kept_footprints_.try_emplace(effect, touched, membership_).first->second;
  }
  if (!footprint_ || current_ != effect) footprint_.emplace(touched, membership_);
  current_ = effect;
  return *footprint_;
}

Truth Examiner::all_hold(const flat::List<Condition>& conditions, EffectId effect, const Policy::Part& part) {
  Truth all = Truth::yes;
  for (const Condition& condition : conditions) {
    if (all != Truth::no) all = both(all, holds(condition, effect, part));
  }
  return all;
}

Truth Examiner::holds(const Condition& condition, EffectId id, const Policy::Part& part) {
  const Effect& effect = analysis_.effects[id];
  const Command* command = effect.command == kNoCommand ? nullptr : &analysis_.commands[effect.command];
  const CommandId parent = command == nullptr ? kNoCommand : command->parent;
  Truth found = Truth::no;
  switch (condition.kind) {
    case Kind::all:
      return all_hold(condition.operands, id, part);
    case Kind::negation:
      return negate(all_hold(condition.operands, id, part));
    case Kind::any:
      for (const Condition& operand : condition.operands) {
        if (found != Truth::yes) found = either(found, holds(operand, id, part));
      }
      return found;
    case Kind::by:
      found = of_command(condition, effect.command, part);
      return effect.kind == EffectKind::run ? either(found, of_command(condition, parent, part)) : found;
    case Kind::under:
      for (CommandId outer = parent; outer != kNoCommand; outer = analysis_.commands[outer].parent) {
        found = either(found, of_command(condition, outer, part));
      }
      return found;
    case Kind::cwd:
    case Kind::branch:
    case Kind::exists:
      return of_folder(condition, command, part);
    case Kind::env:
      return of_variable(condition, command, part);
    case Kind::input:
      return of_input(condition, part);
    case Kind::agent:
      return among(condition, name_subject({std::string(name_of(situation_.call.agent))}), part);
    case Kind::from:
      return truth(reaches(condition, effect.from, part));
    case Kind::after:
      return truth(came_before(condition, id, part));
    case Kind::recursive:
      return truth(effect.recursive || effect.selection);
    case Kind::subagent:
      return truth(!situation_.call.subagent.empty());
    case Kind::remote:
      return truth(effect.remote ||
                   (effect.kind == EffectKind::run && command != nullptr && command->remote));
    case Kind::appends:
      return truth(effect.appends);
    case Kind::dry_run:
      return truth(command != nullptr && command->dry_run);
  }
  return found;
}

Truth Examiner::among(const Condition& condition, const Subject& subject, const Policy::Part& part) {
  return membership_.contains(condition.targets, subject, Reading::in(part, condition.stance));
}

Truth Examiner::of_command(const Condition& condition, CommandId command, const Policy::Part& part) {
  if (command == kNoCommand) return Truth::no;
  const Command& started = analysis_.commands[command];
  if (!is_long(started)) return among(condition, command_subject(started), part);
  const auto [known, is_new] = of_long_commands_.try_emplace({&condition, command});
  if (is_new) known->second = among(condition, command_subject(started), part);
  return known->second;
}

Truth Examiner::of_folder(const Condition& condition, const Command* command, const Policy::Part& part) {
  if (condition.kind == Kind::branch && command != nullptr && command->branch) {
    return among(condition, name_subject({command->branch->pattern}), part);
  }
  const Value folder = command != nullptr ? command->folder : Value{situation_.call.folder};
  const bool remote = command != nullptr && command->remote;
  if (remote || !folder.is_known()) {
    if (condition.kind != Kind::cwd) return Truth::maybe;
    const Subject subject{.shape = Subject::Shape::path,
                          .spellings = {folder.pattern},
                          .remote = remote,
                          .may_be_folder = true,
                          .matches_unknown = !folder.is_known()};
    return among(condition, prepared(subject), part);
  }

  const auto [known, is_new] = of_folders_.try_emplace({&condition, folder.pattern});
  if (!is_new) return known->second;
  if (condition.kind == Kind::branch) {
    const auto branch = current_branch(folder.pattern, situation_.host);
    known->second = branch ? among(condition, name_subject({*branch}), part) : Truth::no;
  } else if (condition.kind == Kind::exists) {
    known->second =
        among(condition, {.shape = Subject::Shape::files_around, .on_disk = folder.pattern}, part);
  } else {
    Effect presence{.kind = EffectKind::read, .target = folder};
    presence.resolved = resolve_links(folder.pattern, situation_.host);
    known->second =
        Footprint(presence, membership_).meet(condition.targets, Reading::in(part, condition.stance)).truth;
  }
  return known->second;
}

Truth Examiner::of_variable(const Condition& condition, const Command* command, const Policy::Part& part) {
  const Environment environment = command != nullptr ? command->environment : Environment::inherited;
  if (const std::optional<Value>* changed = analysis_.variable(environment, condition.key)) {
    return *changed ? among(condition, name_subject({(*changed)->pattern}), part) : Truth::no;
  }
  const auto inherited = situation_.host.variable(condition.key);
  return inherited ? among(condition, name_subject({*inherited}), part) : Truth::no;
}

Truth Examiner::of_input(const Condition& condition, const Policy::Part& part) {
  const auto [known, is_new] = of_inputs_.try_emplace(&condition);
  if (!is_new) return known->second;
  // One element of an array is enough to restrict, but all are needed to loosen.
  std::vector<std::string> elements = situation_.call.input_field(condition.key);
  const bool needs_all = condition.stance.strictness == Strictness::exact;
  Truth found = truth(needs_all && !elements.empty());
  for (std::string& element : elements) {
    const Truth one = among(condition, name_subject({std::move(element)}), part);
    found = needs_all ? both(found, one) : either(found, one);
  }
  return known->second = found;
}

}  // namespace seatbelt
