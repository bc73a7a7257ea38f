// The parts of a policy, as the checker sees them when one more is added.
#pragma once

#include "engine/policy.hpp"
#include "lang/check.hpp"

namespace seatbelt {

class PolicySurroundings final : public Surroundings {
 public:
  PolicySurroundings(const Policy& policy, Layer added) : policy_(policy), added_(added) {}

  bool is_builtin() const override { return added_ == Layer::builtin; }
  std::optional<Set> set(std::string_view name) const override;
  std::vector<SetId> sets_in(SetId set) const override;
  std::optional<Rule> rule(std::string_view name) const override;
  std::vector<std::string_view> set_names() const override;
  std::vector<std::string_view> rule_names() const override;

 private:
  /// The scope of a set is the number of the first part that may define it.
  SetId id_of(std::string_view name, const Policy::Part& user) const;

  const Policy& policy_;
  Layer added_;
};

}  // namespace seatbelt
