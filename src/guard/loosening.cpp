#include "guard/loosening.hpp"

#include <algorithm>

namespace seatbelt {
namespace {

constexpr std::string_view kNamesSet = "names a set";

bool denies_by_default(const Policy::Part& part) {
  return std::ranges::any_of(
      part.unit->rules, [](const Rule& rule) { return rule.is_default && rule.decision == Decision::deny; });
}

/// Empty if the rule can only tighten.
std::string_view how_it_loosens(const syntax::Rule& rule, bool has_default_deny) {
  if (!rule.overrides.empty()) return "overrides another rule";
  if (rule.decision == Decision::allow) return "allows";
  if (rule.decision == Decision::ask && !rule.is_default && has_default_deny)
    return "may soften a `default deny`";
  return {};
}

void add_loosenings(const syntax::File& file, bool has_default_deny, std::vector<Loosening>& found) {
  const auto add = [&](Span span, std::string_view how) {
    if (!how.empty()) found.push_back({file.source.get(), span, how});
  };
  for (const syntax::Rule& rule : file.rules) add(rule.span, how_it_loosens(rule, has_default_deny));
  // A new set is shown too, since the rules above mean nothing without it.
  for (const syntax::Set& set : file.sets) {
    add(set.span, set.type ? kNamesSet : "extends a set, which a rule may exempt");
  }
  for (const syntax::Use& use : file.uses) {
    if (use.what.kind == syntax::Token::Kind::word) add(use.what.span, "uses a pack");
  }
  for (const syntax::Setting& setting : file.settings) {
    add({setting.name.span.begin, setting.value.span.end}, "changes a setting");
  }
  for (const syntax::Member& declaration : file.declarations)
    add(declaration.span, "says what a program does");
}

}  // namespace

std::vector<Loosening> loosenings(const Loaded& loaded, const Policy& outer) {
  const bool has_default_deny = std::ranges::any_of(outer.parts, denies_by_default);
  std::vector<Loosening> found;
  for (const syntax::File& file : loaded.files) {
    const auto known = static_cast<std::ptrdiff_t>(found.size());
    add_loosenings(file, has_default_deny, found);
    std::sort(found.begin() + known, found.end(),
              [](const Loosening& a, const Loosening& b) { return a.span.begin < b.span.begin; });
  }
  if (std::ranges::all_of(found, [](const Loosening& one) { return one.how == kNamesSet; })) found.clear();
  return found;
}

}  // namespace seatbelt
