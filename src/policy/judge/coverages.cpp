#include "policy/judge/coverages.hpp"

#include <algorithm>
#include <bit>

namespace seatbelt {
namespace {

/// For each of `count` items, the number of an earlier one that is alike, or else its own. A few pairs may be
/// missed.
template <class Hash, class Alike>
std::vector<std::uint32_t> earlier_alike(std::size_t count, const Hash& hash, const Alike& are_alike) {
  constexpr std::size_t kMostSlots = 16'384;
  std::vector<std::uint32_t> alike(count), slots(std::min(std::bit_ceil(count * 4), kMostSlots));
  for (std::uint32_t at = 0; at < count; ++at) {
    std::uint32_t& earlier = slots[hash(at) & (slots.size() - 1)];
    if (earlier == at || !are_alike(earlier, at)) earlier = at;
    alike[at] = earlier;
  }
  return alike;
}

std::size_t hash_of(std::string_view text, std::size_t seed = 0) {
  return std::hash<std::string_view>()(text) + seed * 31;
}

// These three compare all that targets can see.

bool same_program(const Command& a, const Command& b) {
  return a.names == b.names && a.declared == b.declared && a.foreign_path == b.foreign_path;
}

bool same_arguments(const Command& a, const Command& b) {
  const auto same_option = [](const Option& x, const Option& y) {
    return x.names == y.names && x.declared == y.declared && x.next_operand == y.next_operand &&
           (x.value && y.value ? x.value->text == y.value->text : !x.value && !y.value);
  };
  return a.subcommands == b.subcommands && a.unparsed_from == b.unparsed_from &&
         a.undeclared_subcommand == b.undeclared_subcommand &&
         std::ranges::equal(a.options, b.options, same_option) &&
         std::ranges::equal(a.operands, b.operands, {}, &Value::text, &Value::text);
}

bool touch_the_same(const Effect& a, const Effect& b) {
  return a.kind == b.kind && a.target.text == b.target.text && a.resolved == b.resolved && a.port == b.port &&
         a.recursive == b.recursive && a.remote == b.remote && a.in_disk_script == b.in_disk_script &&
         a.selection == b.selection && a.filters == b.filters;
}

CommandId command_run_by(const Effect& effect) {
  return effect.kind == EffectKind::run ? effect.command : kNoCommand;
}

}  // namespace

Coverages::Coverages(Membership& membership)
    : membership_(membership), analysis_(membership.facts().query().analysis) {
  const auto& commands = analysis_.commands;
  const auto& effects = analysis_.effects;
  const bool shares = !membership.facts().query().exhaustive;
  programs_ = earlier_alike(
      commands.size(), [&](CommandId id) { return hash_of(commands[id].names); },
      [&](CommandId a, CommandId b) { return shares && same_program(commands[a], commands[b]); });
  const auto hash_of_words = [&](CommandId id) {
    std::size_t hash = 0;
    for (const Value& word : commands[id].words) hash = hash_of(word.text, hash);
    return hash;
  };
  commands_ = earlier_alike(commands.size(), hash_of_words, [&](CommandId a, CommandId b) {
    return programs_[a] == programs_[b] && same_arguments(commands[a], commands[b]);
  });
  const auto started = [&](EffectId id) {
    const CommandId command = command_run_by(effects[id]);
    return command == kNoCommand ? command : commands_[command];
  };
  effects_ = earlier_alike(
      effects.size(),
      [&](EffectId id) {
        return hash_of(effects[id].target.text, started(id) + static_cast<std::size_t>(effects[id].kind));
      },
      [&](EffectId a, EffectId b) {
        return shares && started(a) == started(b) && touch_the_same(effects[a], effects[b]);
      });
}

template <class Answer>
const Coverage& Coverages::remembered(const Question& question, const Answer& answer) {
  constexpr std::size_t kMostAnswers = 32'768;
  if (const auto known = answers_.find(question); known != answers_.end()) return known->second;
  if (answers_.size() == kMostAnswers) answers_.clear();
  return answers_.emplace(question, answer()).first->second;
}

Footprint& Coverages::footprint(EffectId effect) {
  constexpr std::size_t kFirstKept = 256, kMostKept = 2'048;
  const EffectId first = effects_[effect];
  if (const auto kept = kept_.find(first); kept != kept_.end()) return kept->second;
  const Effect& touched = analysis_.effects[first];
  if (effect < kFirstKept || touched.selection || (first != effect && kept_.size() < kMostKept))
    return kept_.try_emplace(first, touched, membership_).first->second;
  if (!latest_footprint_ || latest_effect_ != first) latest_footprint_.emplace(touched, membership_);
  latest_effect_ = first;
  return *latest_footprint_;
}

bool Coverages::may_name(CommandId command, const Targets& targets, const MatchContext& context) {
  // Asking about the program only pays from its second command on.
  if (programs_[command] == command) return true;
  const auto answer = [&] {
    const Command& started = analysis_.commands[command];
    const Command program{.names = started.names,
                          .foreign_path = started.foreign_path,
                          .operands = {Value::unknown()},
                          .declared = started.declared};
    Subject subject = command_subject(program);
    subject.shape = Subject::Shape::program;
    return Coverage{membership_.contains(targets, subject, {context.part, context.mode})};
  };
  return remembered({&targets, context.part, programs_[command], About::program}, answer).truth != Truth::no;
}

Coverage Coverages::of_effect(EffectId effect, const Targets& targets, const MatchContext& context) {
  if (const CommandId command = command_run_by(analysis_.effects[effect]);
      command != kNoCommand && !may_name(command, targets, context))
    return {};
  const auto answer = [&] { return footprint(effect).coverage_by(targets, context); };
  return effects_[effect] == effect ? answer()
                                    : remembered({&targets, context.part, effects_[effect]}, answer);
}

Truth Coverages::of_command(CommandId command, const Targets& targets, const MatchContext& context) {
  if (command == kNoCommand || !may_name(command, targets, context)) return Truth::no;
  command = commands_[command];
  const auto answer = [&] {
    const Command& started = analysis_.commands[command];
    if (latest_command_.command != &started) latest_command_ = command_subject(started);
    return Coverage{membership_.contains(targets, latest_command_, context)};
  };
  // A command may have as many effects as it has words, each of which asks about all of it.
  return remembered({&targets, context.part, command, About::command}, answer).truth;
}

}  // namespace seatbelt
