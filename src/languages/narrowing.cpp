// What a condition tells about the variables in the code that it guards.
#include <algorithm>
#include <utility>

#include "languages/cursor.hpp"
#include "languages/evaluator.hpp"
#include "text/strings.hpp"

namespace seatbelt::languages {

/// `name.startswith("text")`, `name.includes("text")` or `"text" in name`.
struct NameTest {
  Node name;
  /// A string, or a tuple of them.
  Node text;
  bool is_prefix = false;
  bool ignores_case = false;
};

namespace {

Node without_brackets(Node node) {
  while (node.type() == "parenthesized_expression") node = node.first_child();
  return node;
}

/// In lower case; empty unless the node calls a method.
std::string method_of(Node call) { return lower(call.field("function").field("attribute property").text()); }
Node object_of(Node call) { return call.field("function").field("object"); }

std::optional<NameTest> name_test(Node condition) {
  NameTest test;
  if (const std::string method = method_of(condition); method == "startswith" || method == "includes") {
    const std::vector<Node> given = condition.field("arguments").children();
    if (given.size() == 1) test = {object_of(condition), given.front(), method == "startswith"};
  } else if (condition.field("operators").text() == "in") {
    if (const auto sides = condition.children(); sides.size() == 2) test = {sides[1], sides[0]};
  }
  const std::string conversion = method_of(test.name);
  test.ignores_case = !conversion.empty() && has_word("lower upper tolowercase touppercase", conversion);
  if (test.ignores_case) test.name = object_of(test.name);
  return test.name.construct() == Construct::name ? std::optional(test) : std::nullopt;
}

/// The reads of the whole environment that the data comes from.
std::vector<EffectId> listings_in(Flow data, Machine& machine) {
  std::vector<EffectId> listings;
  for (const EffectId id : machine.flows().origins(data)) {
    const Effect& origin = machine.analysis().effects[id];
    if (origin.kind == EffectKind::getenv && origin.target.pattern == "*") listings.push_back(id);
  }
  return listings;
}

}  // namespace

void Evaluator::assuming(Node condition, const std::function<void()>& body) {
  condition = without_brackets(condition);
  const auto test = name_test(condition);
  const Object* const key = test ? variables_.find(test->name.text()) : nullptr;
  if (key == nullptr || key->variable_value() == nullptr) return assuming_equal(condition, body);
  Parts& value = *key->variable_value()->parts;
  const auto picked = picked_variables(*test);
  if (!picked) return body();
  Parts any = std::exchange(value, {.flow = *picked});
  body();
  value = std::move(any);
}

void Evaluator::assuming_equal(Node condition, const std::function<void()>& body) {
  const std::vector<Node> sides = condition.children();
  const bool compares = sides.size() == 2 && sides[0].construct() == Construct::name &&
                        sides[1].construct() == Construct::string &&
                        has_word("== ===", condition.field("operator operators").text());
  const Object* const variable = compares ? variables_.find(sides[0].text()) : nullptr;
  if (variable == nullptr || variable->text.is_known() || process_.scope.definite_only) return body();
  const Object before = *variable;
  const Object constant = evaluate(sides[1]);
  if (!constant.text.is_known()) return body();
  variables_.assign(sides[0].text(), constant);
  body();
  if (variable->text == constant.text) variables_.assign(sides[0].text(), before);
}

std::optional<Flow> Evaluator::picked_variables(const NameTest& test) {
  const std::string search =
      std::string("env | grep ").append(test.ignores_case ? "-i " : "").append(test.is_prefix ? "^" : "");
  const Object texts = evaluate(test.text);
  if (texts.is(Object::Shape::list) && !texts.parts->is_exact) return std::nullopt;
  if (process_.scope.definite_only) return std::nullopt;
  std::optional<Flow> picked;
  for (const Value& part : heap_.values_in(texts)) {
    if (part.pattern.empty() || !std::ranges::all_of(part.pattern, is_word_char)) return std::nullopt;
    constexpr std::size_t kPipelineCost = 256U << 10U;
    heap_.budget().spend(kPipelineCost);
    const Value lines = process_.launcher.run_shell({search + part.pattern}, std::nullopt, process_.scope);
    for (const EffectId listing : listings_in(lines.flow, process_.machine)) picks_[listing] = lines.flow;
    picked = process_.merge(picked.value_or(Flow::none), lines.flow);
  }
  return picked;
}

void Evaluator::print_listings_apart() {
  if (picks_.empty()) return;
  Machine& machine = process_.machine;
  const std::vector<EffectId> listings = listings_in(process_.output, machine);
  if (listings.size() < 2) return;
  for (const EffectId listing : listings) {
    const auto pick = picks_.find(listing);
    machine.print(
        pick != picks_.end() ? pick->second : machine.record(EffectKind::getenv, {"*"}, process_.scope),
        process_.scope);
  }
}

std::optional<Object> Evaluator::filtered_variables(const Object& entries, Node function) {
  const bool is_environment = entries.is(Object::Shape::list) && entries.parts->items.size() == 1 &&
                              entries.parts->items[0].name == kVariableEntry;
  if (!is_environment || function.construct() != Construct::function) return std::nullopt;
  const auto test = name_test(without_brackets(function.field("body")));
  const Node first = function.field("parameters").first_child();
  if (!test || first.construct() != Construct::list || first.first_child().text() != test->name.text() ||
      first.text().starts_with("[,"))
    return std::nullopt;
  const auto picked = picked_variables(*test);
  return picked ? std::optional(heap_.list({heap_.variable_entry(*picked)}, false)) : std::nullopt;
}

}  // namespace seatbelt::languages
