// Sets that no rule names.
#include <fmt/format.h>

#include <map>
#include <set>

#include "authoring/lint/checks.hpp"
#include "lang/codes.hpp"
#include "lang/walk.hpp"

namespace seatbelt::lint {
namespace {

/// The sets that rules name, directly or through other sets.
std::set<std::string_view> sets_in_use(const std::vector<Specimen>& specimens) {
  std::set<std::string_view> used, defined;
  std::vector<std::string_view> pending;
  std::multimap<std::string_view, const syntax::Targets*> members;
  const auto use = [&](const syntax::Targets& targets) {
    syntax::for_each_target(targets, [&](const syntax::Target& target) {
      if (syntax::names_set(target) && used.insert(target.token.text).second)
        pending.push_back(target.token.text);
    });
  };
  for (const Specimen& specimen : specimens) {
    for (const syntax::File& file : specimen.files) {
      for (const syntax::Set& set : file.sets) {
        members.emplace(set.name.text, &set.targets);
        if (set.type) defined.insert(set.name.text);
      }
      for (const syntax::Rule& rule : file.rules) {
        use(rule.targets);
        syntax::for_each_fact(rule.conditions, [&](const syntax::Condition& fact) { use(fact.targets); });
      }
    }
  }
  // A set from a farther layer is taken to be in use there.
  for (const auto& [name, targets] : members) {
    if (!defined.contains(name)) use(*targets);
  }
  while (!pending.empty()) {
    auto [member, end] = members.equal_range(pending.back());
    pending.pop_back();
    for (; member != end; ++member) use(*member->second);
  }
  return used;
}

}  // namespace

void check_unused_sets(const std::vector<Specimen>& specimens, Diagnostics& findings) {
  const std::set<std::string_view> used = sets_in_use(specimens);
  for (const Specimen& specimen : specimens) {
    // Built-in sets are there for users' rules, and a rule with an error may name any set.
    if (specimen.is_shipped || has_errors(specimen.diagnostics)) continue;
    for (const syntax::File& file : specimen.files) {
      for (const syntax::Set& set : file.sets) {
        if (!set.type || used.contains(set.name.text)) continue;
        report(findings, Code::unused_set, file.source, set.name.span,
               fmt::format("no rule uses the set {}", cited(set.name.text)),
               "name it among a rule's targets, or remove it");
      }
    }
  }
}

}  // namespace seatbelt::lint
