// Whether targets cover the effects and commands of one call. A script repeats itself, and most targets
// name other programs than the one at hand, so what is alike shares its answers.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "policy/judge/footprint.hpp"

namespace seatbelt {

class Coverages {
 public:
  explicit Coverages(Membership& membership);

  /// An earlier effect that all targets cover alike, or else itself.
  EffectId twin(EffectId effect) const { return effects_[effect]; }
  /// Lasts until it is asked for another effect's.
  Footprint& footprint(EffectId effect);
  Coverage of_effect(EffectId effect, const Targets& targets, const MatchContext& context);
  Truth of_command(CommandId command, const Targets& targets, const MatchContext& context);

 private:
  enum class About : std::uint8_t { effect, command, program };
  /// The targets are a rule's or a condition's, which always reads them in the same way.
  struct Question {
    const Targets* targets = nullptr;
    const Policy::Part* part = nullptr;
    std::uint32_t id = 0;
    About about = About::effect;

    bool operator==(const Question&) const = default;
  };
  struct Hash {
    std::size_t operator()(const Question& question) const noexcept {
      return std::hash<const Targets*>()(question.targets) + (std::size_t{question.id} << 24U);
    }
  };

  /// The answer lasts until the next question.
  template <class Answer>
  const Coverage& remembered(const Question& question, const Answer& answer);
  /// False if no command of the same program is among the targets.
  bool may_name(CommandId command, const Targets& targets, const MatchContext& context);

  Membership& membership_;
  const Analysis& analysis_;
  /// For each effect and command, an earlier one that is alike, or else itself; and for each command, one of
  /// the same program.
  std::vector<std::uint32_t> effects_, commands_, programs_;
  std::unordered_map<Question, Coverage, Hash> answers_;
  /// A long call keeps only its first ones, those that recur, and those of searches.
  std::unordered_map<EffectId, Footprint> kept_;
  EffectId latest_effect_ = 0;
  std::optional<Footprint> latest_footprint_;
  Subject latest_command_;
};

}  // namespace seatbelt
