// Bash's integer arithmetic, with its assignments and the commands that subscripts can run.
#include <algorithm>
#include <array>

#include "analysis/bash/interpreter/expand.hpp"
#include "analysis/bash/interpreter/variables.hpp"
#include "base/strings.hpp"

namespace seatbelt::bash {
namespace {

using Integer = std::optional<long long>;
using Bits = unsigned long long;

struct Binary {
  std::string_view text;
  int precedence;
};

/// Longer spellings come before those that they start with.
constexpr std::array<Binary, 19> kBinaries{{{"||", 1},
                                            {"&&", 2},
                                            {"|", 3},
                                            {"^", 4},
                                            {"&", 5},
                                            {"==", 6},
                                            {"!=", 6},
                                            {"<<", 8},
                                            {">>", 8},
                                            {"<=", 7},
                                            {">=", 7},
                                            {"<", 7},
                                            {">", 7},
                                            {"+", 9},
                                            {"-", 9},
                                            {"**", 11},
                                            {"*", 10},
                                            {"/", 10},
                                            {"%", 10}}};
constexpr std::array<std::string_view, 11> kAssignments{
    "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="};

Bits power(Bits base, Bits exponent) {
  Bits result = 1;
  for (; exponent > 0; exponent >>= 1U, base *= base) result *= (exponent & 1U) != 0 ? base : 1;
  return result;
}

/// Overflow wraps around, as it does in bash.
Integer apply(std::string_view operation, Integer left, Integer right) {
  if (!left || !right) return std::nullopt;
  const long long a = *left, b = *right;
  const auto x = static_cast<Bits>(a), y = static_cast<Bits>(b);
  if (operation == "+") return x + y;
  if (operation == "-") return x - y;
  if (operation == "*") return x * y;
  if (operation == "**") return b < 0 ? std::nullopt : Integer(power(x, y));
  if (operation == "/") return b == 0 ? std::nullopt : b == -1 ? Integer(0 - x) : a / b;
  if (operation == "%") return b == 0 ? std::nullopt : Integer(b == -1 ? 0 : a % b);
  if (operation == "<<") return x << (y % 64);
  if (operation == ">>") return a >> (y % 64);
  if (operation == "&") return x & y;
  if (operation == "|") return x | y;
  if (operation == "^") return x ^ y;
  if (operation == "&&") return a != 0 && b != 0;
  if (operation == "||") return a != 0 || b != 0;
  if (operation == "!=") return a != b;
  return contains(operation, a < b ? '<' : a > b ? '>' : '=');
}

/// `255`, `0377`, `0xff` or `16#ff`.
Integer parse_constant(std::string_view text) {
  Bits base = text.starts_with('0') ? 8 : 10;
  if (const std::size_t mark = text.find('#'); mark != text.npos) {
    base = static_cast<Bits>(parse_integer(text.substr(0, mark)).value_or(0));
    text.remove_prefix(mark + 1);
  } else if (text.starts_with("0x") || text.starts_with("0X")) {
    base = 16;
    text.remove_prefix(2);
  }
  constexpr std::string_view kDigits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@_";
  Bits number = 0;
  for (const char c : text) {
    const Bits digit = kDigits.find(base <= 36 ? lower(c) : c);
    if (digit >= base) return std::nullopt;
    number = number * base + digit;
  }
  return number;
}

class Calculator {
 public:
  Calculator(Interpreter& shell, const Value& expression)
      : shell_(shell), rest_(expression.text), flow_(expression.flow) {}

  Number run() {
    if (trim(rest_).empty()) return {0, flow_};
    const Integer value = sequence();
    return {is_wrong_ || !trim(rest_).empty() ? std::nullopt : value, flow_};
  }

 private:
  bool accept(std::string_view text) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kBlanks), rest_.size()));
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  /// Reads an operand that bash evaluates only if `taken`.
  template <class Read>
  Integer only_if(Truth taken, const Read& read) {
    const Override runs(runs_, both(runs_, taken));
    return read();
  }

  Integer sequence() {
    Integer value = assignment();
    while (accept(",")) value = assignment();
    return value;
  }

  Integer assignment() {
    const Override depth(shell_.scope.depth, shell_.scope.deeper());
    const std::string_view start = rest_;
    if (const std::string_view name = take_name(); !name.empty() && !accept("==")) {
      for (const std::string_view operation : kAssignments) {
        if (!accept(operation)) continue;
        const std::optional<Reference> target = reference(name);
        const Integer right = assignment();
        return store(target, operation == "="
                                 ? right
                                 : apply(operation.substr(0, operation.size() - 1), load(target), right));
      }
    }
    rest_ = start;
    const Number test{binary(1)};
    if (!accept("?")) return test.value;
    const Integer if_true = only_if(test.truth(), [&] { return sequence(); });
    is_wrong_ = !accept(":") || is_wrong_;
    const Integer if_false = only_if(negate(test.truth()), [&] { return assignment(); });
    return !test.value ? std::nullopt : *test.value != 0 ? if_true : if_false;
  }

  Integer binary(int weakest) {
    Integer left = unary();
    for (accept("");; accept("")) {
      const auto* found = std::find_if(kBinaries.begin(), kBinaries.end(),
                                       [&](auto& b) { return rest_.starts_with(b.text); });
      if (found == kBinaries.end() || found->precedence < weakest) return left;
      accept(found->text);
      const Truth so_far = Number{left}.truth();
      const Truth needed = found->text == "&&" ? so_far : found->text == "||" ? negate(so_far) : Truth::yes;
      const Override depth(shell_.scope.depth, shell_.scope.deeper());
      const Integer right =
          only_if(needed, [&] { return binary(found->precedence + (found->text == "**" ? 0 : 1)); });
      left = apply(found->text, left, needed == Truth::no ? 0 : right);
    }
  }

  Integer unary() {
    const std::string_view start = rest_;
    for (const std::string_view step : {"++", "--"}) {
      const std::string_view name = accept(step) ? take_name() : "";
      if (!name.empty()) {
        const std::optional<Reference> target = reference(name);
        return store(target, apply(step.substr(1), load(target), 1));
      }
      rest_ = start;
    }
    for (const std::string_view sign : {"-", "+", "!", "~"}) {
      if (!accept(sign)) continue;
      const Override depth(shell_.scope.depth, shell_.scope.deeper());
      return apply(sign == "!" ? "==" : sign == "~" ? "^" : sign, sign == "~" ? -1 : 0, unary());
    }
    return primary();
  }

  Integer primary() {
    if (accept("(")) {
      const Integer value = sequence();
      is_wrong_ = !accept(")") || is_wrong_;
      return value;
    }
    const std::string_view name = take_name();
    if (name.empty()) {
      const std::string_view constant = take_token();
      is_wrong_ = is_wrong_ || constant.empty();
      return parse_constant(constant);
    }
    const std::optional<Reference> target = reference(name);
    const Integer value = load(target);
    for (const std::string_view step : {"++", "--"}) {
      if (accept(step)) store(target, apply(step.substr(1), value, 1));
    }
    return value;
  }

  std::string_view take_token() {
    const auto belongs = [](char c) { return is_identifier_char(c) || c == '#' || c == '@' || c == kHole; };
    const std::string_view token(rest_.begin(), std::find_if_not(rest_.begin(), rest_.end(), belongs));
    rest_.remove_prefix(token.size());
    return token;
  }

  /// A name with its subscript; empty if none comes next.
  std::string_view take_name() {
    accept("");
    const std::string_view start = rest_;
    if (rest_.empty() || is_digit(rest_[0]) || take_token().empty()) return {};
    for (int open = 0; !rest_.empty() && (open > 0 || rest_[0] == '['); rest_.remove_prefix(1)) {
      open += rest_[0] == '[' ? 1 : rest_[0] == ']' ? -1 : 0;
    }
    return start.substr(0, start.size() - rest_.size());
  }

  std::optional<Reference> reference(std::string_view name) {
    return runs_ == Truth::no ? std::nullopt : parse_reference(shell_, name);
  }

  Integer load(const std::optional<Reference>& target) {
    if (!target) return std::nullopt;
    const Number number = evaluate(shell_, value_of(shell_, *target).value_or(Value{}));
    flow_ = shell_.flows.merge(flow_, number.flow);
    return number.value;
  }

  Integer store(const std::optional<Reference>& target, Integer value) {
    if (target && !is_wrong_)
      assign(shell_, *target, Number{runs_ == Truth::yes ? value : std::nullopt, flow_}.text());
    return value;
  }

  Interpreter& shell_;
  std::string_view rest_;
  Flow flow_;
  Truth runs_ = Truth::yes;
  bool is_wrong_ = false;
};

}  // namespace

Number evaluate(Interpreter& shell, const Value& expression) {
  constexpr std::size_t kLongestChain = 16;
  shell.budget.charge(1 + expression.text.size() / 64);
  // A variable may hold its own name.
  if (shell.context.arithmetic_depth > kLongestChain) return {std::nullopt, expression.flow};
  const Override depth(shell.context.arithmetic_depth, shell.context.arithmetic_depth + 1);
  const Override in_test(shell.context.in_test, false);
  return Calculator(shell, expression).run();
}

}  // namespace seatbelt::bash
