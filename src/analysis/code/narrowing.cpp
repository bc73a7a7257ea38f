#include "analysis/code/narrowing.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/glob.hpp"
#include "base/strings.hpp"

namespace seatbelt::code {
namespace {

using Kind = PathTest::Kind;

/// In lower case; empty unless the node calls a method.
std::string method_of(Node call) { return lower(call.field("function").field("attribute property").text()); }
Node object_of(Node call) { return call.field("function").field("object"); }
std::string_view operator_of(Node node) { return node.field("operator operators").text(); }

template <class Test>
bool has_listing(const Value& value, const Test& fits) {
  return value.referent &&
         std::ranges::any_of(value.referent->listings, [&](const auto& one) { return fits(*one); });
}

/// Reads a guard as an expression on the paths of one listing.
class GuardReader {
 public:
  GuardReader(const Guard& guard, const Selection& listing) : guard_(guard), listing_(listing) {}

  PathTest test_of(Node node) const {
    node = without_brackets(node);
    const std::string_view operation = operator_of(node);
    const std::vector<Node> operands = node.children();
    if (node.type() == "not_operator" || (node.construct() == Construct::negation && operation == "!"))
      return {Kind::negation, {test_of(node.field("argument"))}};
    if (operands.size() == 2 && has_word("and && or ||", operation))
      return {has_word("and &&", operation) ? Kind::all : Kind::any,
              {test_of(operands[0]), test_of(operands[1])}};
    if (has_word("< > <= >=", operation)) return {Kind::unknown};
    PathTest test = by_text(node).value_or(by_own_rule(node));
    return has_word("!= !==", operation) || operation == "not in"
               ? PathTest{Kind::negation, {std::move(test)}}
               : test;
  }

 private:
  Object value_of(Node node) const {
    return guard_.values.contains(node) ? guard_.values.at(node) : Object{};
  }

  std::optional<PathTest> by_text(Node node) const {
    using enum TextTest::Kind;
    auto test = text_test(node);
    if (!test) return std::nullopt;
    const auto is_listed = [&](Node side) {
      return has_listing(value_of(side).value,
                         [&](const Selection& one) { return one.listing == listing_.listing; });
    };
    // `name in names`, or `"text" == name`.
    if (!is_listed(test->subject) &&
        (test->kind == equals || value_of(test->subject).is(Object::Shape::list)))
      test = {equals, test->text, test->subject};
    const Value subject = value_of(test->subject).value;
    const bool is_name =
        subject.is_hole() && has_listing(subject, [](const Selection& one) { return one.gives_names; });
    const bool is_path =
        subject.text.ends_with(std::string{'/', kHole}) && (test->kind == ends || test->kind == contains);
    if (!is_listed(test->subject) || (!is_name && !is_path)) return std::nullopt;

    const Object texts = value_of(test->text);
    const bool is_list = texts.is(Object::Shape::list) && texts.parts->is_exact;
    PathTest any{Kind::any};
    for (const Object& each : is_list ? texts.parts->items : std::vector{texts}) {
      if (!each.is(Object::Shape::text) || !each.value.is_known()) return std::nullopt;
      std::string glob = test->kind == ends || test->kind == contains ? "*" : "";
      glob.append(glob_escape(each.value.text))
          .append(test->kind == starts || test->kind == contains ? "*" : "");
      any.operands.push_back(
          {.kind = is_name ? Kind::name : Kind::path, .text = glob, .may_ignore_case = test->ignores_case});
    }
    return any;
  }

  /// Code that lists everything and holds each path against something of its own, such as a regular
  /// expression, is taken to pick few. A test of the path alone, such as its size, may pass any.
  PathTest by_own_rule(Node node) const {
    bool has_path = false, has_rule = false;
    for (const auto& [part, object] : guard_.values) {
      if (!node.holds(part)) continue;
      const bool is_listed = has_listing(object.value, [&](const Selection& one) {
        return one.listing == listing_.listing || one.listing == listing_.within;
      });
      has_path = has_path || is_listed;
      has_rule = has_rule || part.construct() == Construct::string || part.type() == "regex" ||
                 (part.construct() == Construct::name && !is_listed && object.name.empty());
    }
    return {has_path && has_rule && listing_.include.empty() ? Kind::any : Kind::unknown};
  }

  const Guard& guard_;
  const Selection& listing_;
};

}  // namespace

Node without_brackets(Node node) {
  while (node.type() == "parenthesized_expression") node = node.first_child();
  return node;
}

std::optional<TextTest> text_test(Node condition) {
  using enum TextTest::Kind;
  TextTest test;
  const std::vector<Node> given = condition.field("arguments").children();
  const std::vector<Node> sides = condition.children();
  const std::string_view operation = operator_of(condition);
  if (const std::string method = method_of(condition);
      given.size() == 1 && has_word("startswith endswith includes", method)) {
    test = {method == "startswith" ? starts
            : method == "endswith" ? ends
                                   : contains,
            object_of(condition), given[0]};
  } else if (sides.size() == 2 && (operation == "in" || operation == "not in")) {
    test = {contains, sides[1], sides[0]};
  } else if (sides.size() == 2 && has_word("== === != !==", operation)) {
    test = {equals, sides[0], sides[1]};
  } else {
    return std::nullopt;
  }
  test.ignores_case = has_word("lower upper tolowercase touppercase", method_of(test.subject));
  if (test.ignores_case) test.subject = object_of(test.subject);
  return test;
}

bool Guard::mentions(const Value& listed) const {
  return has_listing(listed, [&](const Selection& wanted) {
    return std::ranges::any_of(values, [&](const auto& part) {
      return has_listing(part.second.value,
                         [&](const Selection& one) { return one.listing == wanted.listing; });
    });
  });
}

Value narrowed(const Value& value, const Guard& guard, bool outcome) {
  // Further guards are passed over, which only selects more.
  constexpr std::size_t kMostGuards = 16;
  Referent referent = *value.referent;
  for (std::shared_ptr<const Selection>& listing : referent.listings) {
    PathTest all = listing->expression ? *listing->expression : PathTest{.operands = {{Kind::action}}};
    if (all.operands.size() > kMostGuards) continue;
    PathTest test = GuardReader(guard, *listing).test_of(guard.condition);
    all.operands.insert(all.operands.begin(),
                        outcome ? std::move(test) : PathTest{Kind::negation, {std::move(test)}});
    auto narrower = std::make_shared<Selection>(*listing);
    narrower->expression = std::make_shared<PathTest>(std::move(all));
    listing = std::move(narrower);
  }
  return {.text = value.text,
          .flow = value.flow,
          .may_vanish = value.may_vanish,
          .referent = std::move(referent)};
}

}  // namespace seatbelt::code
