#include "effect/selection.hpp"

namespace seatbelt {
namespace {

struct Evaluation {
  unsigned wanted;
  const std::function<Truth(const PathTest&)>& holds;
  PathOutcome outcome;

  Truth value_of(const PathTest& test, Truth reached) {
    using enum PathTest::Kind;
    Truth value = truth(test.kind != any);
    switch (test.kind) {
      case all:
        for (auto next = test.operands.begin(); next != test.operands.end() && value != Truth::no; ++next)
          value = both(value, value_of(*next, both(reached, value)));
        return value;
      case any:
        for (auto next = test.operands.begin(); next != test.operands.end() && value != Truth::yes; ++next)
          value = either(value, value_of(*next, both(reached, negate(value))));
        return value;
      case sequence:
        for (const PathTest& next : test.operands) value = value_of(next, reached);
        // GNU find may reorder them, and then takes the value of another than the last.
        return test.operands.size() == 1 ? value : Truth::maybe;
      case negation:
        return negate(value_of(test.operands.front(), reached));
      case prune:
        outcome.prunes = either(outcome.prunes, reached);
        return Truth::yes;
      case action:
        if (test.number == wanted) outcome.acts = either(outcome.acts, reached);
        return test.number == 0 ? Truth::yes : Truth::maybe;
      case unknown:
        return Truth::maybe;
      default:
        return holds(test);
    }
  }
};

}  // namespace

PathOutcome evaluate(const PathTest& expression, unsigned action,
                     const std::function<Truth(const PathTest&)>& holds) {
  Evaluation evaluation{action, holds};
  evaluation.value_of(expression, Truth::yes);
  return evaluation.outcome;
}

}  // namespace seatbelt
