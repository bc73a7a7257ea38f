// Conditions that can never hold.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "authoring/lint/checks.hpp"
#include "authoring/lint/keys.hpp"
#include "lang/codes.hpp"
#include "lang/walk.hpp"
#include "text/glob.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt::lint {
namespace {

using syntax::Condition;
using syntax::Target;

/// A condition, and whether it must hold or must not.
struct Claim {
  const Condition* condition = nullptr;
  bool holds = true;
};

bool is_plain(const Target& target) {
  return target.token.kind == syntax::Token::Kind::string && !is_glob(target.token.text) &&
         !contains(target.token.text, '{');
}

/// Whether a plain value, or every folder below it, fits the target.
bool fits(const Target& value, const Target& target, Condition::Kind kind) {
  if (syntax::is_any(target)) return true;
  if (!is_plain(value) || target.token.kind != syntax::Token::Kind::string || target.itself) return false;
  if (kind != Condition::Kind::cwd) return glob_match(target.token.text, value.token.text);
  return is_within(normalise_path(value.token.text), normalise_path(target.token.text));
}

bool are_disjoint(const Target& a, const Target& b, Condition::Kind kind) {
  if (kind == Condition::Kind::cwd) {
    const auto is_below_policy = [](const Target& target) {
      return is_plain(target) && target.token.text.find_first_of("/~.") != 0;
    };
    if (!is_below_policy(a) || !is_below_policy(b)) return false;
  }
  const bool are_strings = a.token.kind == syntax::Token::Kind::string && b.token.kind == a.token.kind;
  return are_strings && (is_plain(a) || is_plain(b)) && !fits(a, b, kind) && !fits(b, a, kind);
}

bool excludes(Claim first, Claim second) {
  using enum Condition::Kind;
  if (!first.holds) std::swap(first, second);
  const Condition& a = *first.condition;
  const Condition& b = *second.condition;
  if (!first.holds || a.kind != b.kind || a.key.text != b.key.text) return false;
  if (!second.holds && key_of(a) == key_of(b)) return true;
  const bool has_one_value = a.kind == branch || a.kind == agent || a.kind == env || a.kind == cwd;
  return has_one_value && std::ranges::all_of(a.targets.included, [&](const Target& value) {
           const auto& others = b.targets.included;
           if (second.holds)
             return std::ranges::all_of(
                 others, [&](const Target& other) { return are_disjoint(value, other, a.kind); });
           return b.targets.excepted.empty() && std::ranges::any_of(others, [&](const Target& other) {
                    return fits(value, other, a.kind);
                  });
         });
}

/// Searches for a way to make all claims true. It gives up, in the rule's favour, on a large condition.
class Solver {
 public:
  bool is_possible(std::vector<Claim> pending, std::vector<Claim> facts) {
    while (!pending.empty()) {
      if (steps_left_-- <= 0) return true;
      const Claim claim = pending.back();
      pending.pop_back();
      const Condition& condition = *claim.condition;
      const bool negates = condition.kind == Condition::Kind::negation;
      if (condition.operands.empty()) {
        const auto other = std::ranges::find_if(facts, [&](Claim fact) { return excludes(fact, claim); });
        if (other != facts.end()) {
          clash = std::minmax(claim.condition->span, other->condition->span,
                              [](Span a, Span b) { return a.begin < b.begin; });
          return false;
        }
        facts.push_back(claim);
      } else if (negates || (condition.kind == Condition::Kind::all) == claim.holds) {
        for (const Condition& operand : condition.operands)
          pending.push_back({&operand, claim.holds != negates});
      } else {
        return std::ranges::any_of(condition.operands, [&](const Condition& operand) {
          std::vector<Claim> branch = pending;
          branch.push_back({&operand, claim.holds});
          return is_possible(std::move(branch), facts);
        });
      }
    }
    return true;
  }

  /// The last two facts that excluded each other, in the order of the text.
  std::pair<Span, Span> clash;

 private:
  int steps_left_ = 200;
};

void check_rule(const syntax::File& file, const syntax::Rule& rule, Diagnostics& findings) {
  std::vector<Claim> claims;
  for (const Condition& condition : rule.conditions) {
    claims.push_back({&condition});
    const bool needs_path =
        condition.kind == Condition::Kind::recursive || condition.kind == Condition::Kind::appends;
    const auto has_paths = [](EffectKind kind) { return syntax::type_of(kind) == syntax::Type::paths; };
    if (!needs_path || std::ranges::any_of(rule.effects, has_paths)) continue;
    report(findings, Code::contradiction, file.source, condition.span,
           fmt::format("{} never holds for a `{}` effect", cited(condition.span.of(file.source->text)),
                       name_of(rule.effects.front())),
           "it describes effects on paths: `read`, `write` and `delete`");
  }
  Solver solver;
  if (solver.is_possible(std::move(claims), {})) return;
  const auto [first, second] = solver.clash;
  report(findings, Code::contradiction, file.source, second,
         fmt::format("the rule never matches: what it asks here contradicts what it asks of {}",
                     cited(first.of(file.source->text))),
         "all clauses must hold at once; for alternatives, list several targets or use `or`");
}

}  // namespace

void check_conditions(const Specimen& specimen, Diagnostics& findings) {
  for (const syntax::File& file : specimen.files) {
    for (const syntax::Rule& rule : file.rules) check_rule(file, rule, findings);
  }
}

}  // namespace seatbelt::lint
