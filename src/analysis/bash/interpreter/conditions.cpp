// `test`, `[`, `[[` and the patterns of `case`. They are decided on known text, and on files that exist.
#include <algorithm>

#include "analysis/bash/interpreter/expand.hpp"
#include "analysis/bash/interpreter/statements.hpp"
#include "analysis/bash/interpreter/variables.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"

namespace seatbelt::bash {
namespace {

constexpr std::string_view kUnary =
    "-a -b -c -d -e -f -g -h -k -n -o -p -r -s -t -u -v -w -x -z -G -L -N -O -R -S";
constexpr std::string_view kFileTests = "-e -f -d";
constexpr std::string_view kNumeric = "-eq -ne -lt -le -gt -ge";
constexpr std::string_view kOtherBinary = "= == != =~ < > -nt -ot -ef";

bool is_binary(std::string_view word) { return has_word(kNumeric, word) || has_word(kOtherBinary, word); }

Truth is_filled(const Value& value) {
  if (value.text.find_first_not_of(kHole) != std::string::npos) return Truth::yes;
  return value.text.empty() ? Truth::no : Truth::maybe;
}

/// Whether the call may have deleted the path so far.
bool may_be_deleted(Interpreter& shell, const std::string& path) {
  const std::vector<Effect>& effects = shell.call_state.analysis().effects;
  shell.budget.charge(effects.size() / 256);
  return std::any_of(effects.begin(), effects.end(), [&](const Effect& effect) {
    const bool is_plain = effect.target.is_known() && effect.resolved.empty();
    return effect.kind == EffectKind::remove && (!is_plain || is_within(path, effect.target.text));
  });
}

/// Any program may create a file, so only one that is there can settle `-e`, `-f` or `-d`. A later
/// round of a loop may find it gone.
Truth file_test(Interpreter& shell, std::string_view operation, const Value& name) {
  if (!has_word(kFileTests, operation) || !name.is_known() || !shell.process->loops.empty() ||
      is_past_exact_budget(shell)) {
    return Truth::maybe;
  }
  const Scope scope = current_scope(shell, false);
  const std::string path = shell.call_state.locate(name, scope).text;
  if (scope.remote || contains(path, kHole) || contains(name.text, "..")) return Truth::maybe;
  const FileKind kind = shell.call_state.host().kind(path);
  const bool fits =
      kind == FileKind::file ? operation != "-d" : kind == FileKind::folder && operation != "-f";
  return fits && !may_be_deleted(shell, path) ? Truth::yes : Truth::maybe;
}

Truth unary(Interpreter& shell, std::string_view operation, const Value& operand) {
  if (operation == "-n") return is_filled(operand);
  if (operation == "-z") return negate(is_filled(operand));
  const auto variable = operation == "-v" ? parse_reference(shell, operand.text) : std::nullopt;
  if (variable && !variable->is_whole_array()) {
    const std::optional<Value> value = value_of(shell, *variable);
    return value && !value->is_known() ? Truth::maybe : truth(value.has_value());
  }
  return operand.text.empty() ? Truth::no : file_test(shell, operation, operand);
}

Truth compare(std::string_view operation, std::optional<long long> left, std::optional<long long> right) {
  if (!left || !right) return Truth::maybe;
  return truth(has_word(*left < *right   ? "-ne -lt -le"
                        : *left > *right ? "-ne -gt -ge"
                                         : "-eq -le -ge",
                        operation));
}

Truth equal(const Value& left, const Value& right) {
  if (left.is_known() && right.is_known()) return truth(left.text == right.text);
  return right.is_known() ? match_pattern(escape_pattern(right.text), left.text)
                          : match_pattern(escape_pattern(left.text), right.text);
}

/// The grammar that both kinds of test share. `Operands` says how their words are read.
template <class Operands>
class Expression {
 public:
  Expression(Interpreter& shell, Operands operands) : shell_(shell), words_(operands) {}

  Truth run() {
    const Truth result = any();
    return at_ == words_.size() ? result : Truth::maybe;
  }

 private:
  std::string_view ahead(std::size_t by = 0) const {
    return at_ + by < words_.size() ? words_.symbol(at_ + by) : "";
  }

  bool accept(std::string_view symbol) {
    const bool found = ahead() == symbol;
    if (found) ++at_;
    return found;
  }

  /// Reads an operand, and expands it only if it can change the result.
  template <class Read>
  Truth unless(bool is_settled, const Read& read) {
    const Override skips(skips_, skips_ || is_settled);
    return read();
  }

  Truth any() {
    Truth result = all();
    while (accept(Operands::kOr))
      result = either(result, unless(result == Truth::yes, [&] { return all(); }));
    return result;
  }

  Truth all() {
    Truth result = term();
    while (accept(Operands::kAnd)) result = both(result, unless(result == Truth::no, [&] { return term(); }));
    return result;
  }

  Truth term() {
    const Override depth(shell_.scope.depth, shell_.scope.deeper());
    const std::size_t first = at_;
    const std::size_t left = words_.size() - std::min(at_, words_.size());
    if (left >= 3 && is_binary(ahead(1))) {
      at_ += 3;
      return skips_ && !shell_.origin.is_call_text ? Truth::maybe : words_.binary(shell_, first);
    }
    if (left >= 2 && accept("!")) return negate(term());
    if (left >= 3 && accept("(")) {
      const Truth inner = any();
      return accept(")") ? inner : Truth::maybe;
    }
    const bool has_operation = left >= 2 && has_word(kUnary, ahead());
    at_ += has_operation ? 2 : 1;
    if (left == 0 || (skips_ && !shell_.origin.is_call_text)) return Truth::maybe;
    return unary(shell_, has_operation ? words_.symbol(first) : "-n", words_.value(shell_, at_ - 1));
  }

  Interpreter& shell_;
  Operands words_;
  std::size_t at_ = 0;
  bool skips_ = false;
};

struct TestArguments : std::span<const Argument> {
  static constexpr std::string_view kOr = "-o", kAnd = "-a";

  std::string_view symbol(std::size_t at) const { return (*this)[at].value.text; }
  Value value(Interpreter& /*shell*/, std::size_t at) const { return (*this)[at].value; }

  Truth binary(Interpreter& shell, std::size_t first) const {
    const std::string_view operation = symbol(first + 1);
    const Value left = value(shell, first), right = value(shell, first + 2);
    if (operation == "=" || operation == "==") return equal(left, right);
    if (operation == "!=") return negate(equal(left, right));
    if (!has_word(kNumeric, operation)) return Truth::maybe;
    return compare(operation, parse_integer(left.text), parse_integer(right.text));
  }
};

struct BracketWords : std::span<const Word> {
  static constexpr std::string_view kOr = "||", kAnd = "&&";

  std::string_view symbol(std::size_t at) const { return (*this)[at].bare(); }
  Value value(Interpreter& shell, std::size_t at) const { return expand_text(shell, (*this)[at]); }

  Truth binary(Interpreter& shell, std::size_t first) const {
    const std::string_view operation = symbol(first + 1);
    const Value left = value(shell, first);
    if (operation == "=" || operation == "==") return matches(shell, (*this)[first + 2], left);
    if (operation == "!=") return negate(matches(shell, (*this)[first + 2], left));
    const Value right = value(shell, first + 2);
    if (operation == "=~")
      assign_array(shell, "BASH_REMATCH", Binding::list({Value::unknown(left.flow)}, true));
    if (!has_word(kNumeric, operation)) return Truth::maybe;
    const Number number = evaluate(shell, left);
    return compare(operation, number.value, evaluate(shell, right).value);
  }
};

}  // namespace

Truth run_test(Interpreter& shell, std::span<const Argument> arguments) {
  // With up to four arguments, their number decides how they are read.
  const auto is = [&](std::size_t at, std::string_view text) { return arguments[at].value.text == text; };
  if (arguments.size() == 4 && is(0, "!")) return negate(run_test(shell, arguments.subspan(1)));
  if (arguments.size() == 3 && (is(1, "-a") || is(1, "-o"))) {
    return (is(1, "-a") ? both : either)(is_filled(arguments[0].value), is_filled(arguments[2].value));
  }
  return arguments.empty() ? Truth::no : Expression(shell, TestArguments{arguments}).run();
}

Exits run_double_brackets(Interpreter& shell, std::span<const Word> words) {
  const Override in_test(shell.context.in_test, true);
  return finish_test(shell, Expression(shell, BracketWords{words}).run(), words);
}

Truth matches(Interpreter& shell, const Word& pattern, const Value& subject) {
  const std::string glob = expand_pattern(shell, pattern).text;
  return is_on(shell, kNoCaseMatch) ? match_pattern(lower(glob), lower(subject.text))
                                    : match_pattern(glob, subject.text);
}

Exits finish_test(const Interpreter& shell, Truth result, std::span<const Word> words) {
  if (shell.context.distrusts_tests) return finish(shell, Truth::maybe);
  const auto is_literal = [](const Word& word) {
    return !has_word(kFileTests, word.bare()) &&
           std::all_of(word.parts.begin(), word.parts.end(),
                       [](const Part& part) { return part.kind == Part::Kind::text; });
  };
  return std::all_of(words.begin(), words.end(), is_literal) ? finish_supposing(shell, result)
                                                             : finish(shell, result);
}

}  // namespace seatbelt::bash
