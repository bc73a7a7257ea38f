// What an awk program does beyond its streams: system(), pipes, redirections and ENVIRON.
#include <map>
#include <vector>

#include "analysis/code/code.hpp"
#include "analysis/code/runtime.hpp"
#include "analysis/code/tokens.hpp"
#include "base/cursor.hpp"
#include "base/strings.hpp"

namespace seatbelt::code {
namespace {

using Kind = Token::Kind;

bool is_keyword(const Token& token) {
  return token.kind == Kind::word && has_word("print printf getline if else do in", token.text);
}

bool ends_operand(const Token& token) {
  return token.kind == Kind::symbol ? has_word(") ] ++ --", token.text) : !is_keyword(token);
}

std::vector<Token> tokenise(std::string_view code) {
  std::vector<Token> tokens;
  for (Cursor cursor{code}; cursor.skip_any(" \t\r"), !cursor.done();) {
    const char next = cursor.peek();
    const bool after_operand = !tokens.empty() && ends_operand(tokens.back());
    if (cursor.skip("\\\n") || cursor.skip("\\\r\n")) continue;
    if (next == '#') {
      cursor.take_until_any("\n");
    } else if (next == '"') {
      tokens.push_back({Kind::string, cursor.take_delimited()});
    } else if (next == '/' && !after_operand) {
      tokens.push_back({Kind::pattern, cursor.take_regex()});
    } else if (is_word_char(next) || next == '$') {
      tokens.push_back({Kind::word, cursor.take_while([](char c) { return is_word_char(c) || c == '$'; })});
    } else if (next == '\n' && !tokens.empty() && has_word(", && || | (", tokens.back().text) &&
               !after_operand) {
      cursor.take(1);
    } else {
      const bool is_pair = has_word("|| |& && >> >= <= == != ++ -- +=", cursor.rest.substr(0, 2));
      tokens.push_back({Kind::symbol, cursor.take(is_pair ? 2 : 1)});
    }
  }
  return tokens;
}

class AwkReader {
 public:
  explicit AwkReader(Process& process)
      : process_(process),
        tokens_(tokenise(without_byte_order_mark(process.snippet.source.text))),
        data_(process.snippet.input_flow()) {}

  void follow() {
    while (at_ < tokens_.size()) {
      const std::size_t start = at_;
      if (skip("print") || skip("printf")) {
        follow_print(tokens_[start].is("printf"));
      } else {
        expression();
      }
      if (at_ == start) ++at_;
    }
    // Which variable holds what is not followed, so all that the program has seen may be printed.
    if (prints_) process_.print(data_);
  }

 private:
  const Token& peek(std::size_t ahead = 0) const {
    static constexpr Token kEnd{Kind::symbol, ";"};
    return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead] : kEnd;
  }
  bool skip(std::string_view spelling) {
    const bool is_next = at_ < tokens_.size() && peek().is(spelling);
    if (is_next) ++at_;
    return is_next;
  }
  bool at_operand() const {
    return peek().is("(") || peek().is("getline") || (peek().kind != Kind::symbol && !is_keyword(peek()));
  }
  Value unknown() const { return Value::unknown(data_); }
  Value gather(const Value& value) {
    data_ = process_.merge(data_, value.flow);
    return value;
  }

  void follow_print(bool has_format) {
    Value text = list(has_format);
    if (text.text.empty()) text = unknown();
    if (skip("|") || skip("|&")) {
      process_.run_shell(concatenation(), text);
    } else if (const bool appends = skip(">>"); appends || skip(">")) {
      text.text += kHole;  // The statement may run many times.
      process_.state.write(concatenation(), text, process_.scope, {.appends = appends});
    } else {
      prints_ = true;
    }
  }

  /// Expressions between commas: joined by spaces, or put in place of a format's conversions.
  Value list(bool has_format) {
    std::vector<Value> values{calculation()};
    while (skip(",")) values.push_back(calculation());
    if (has_format) return format_printf(values, process_.state.flows());
    Value joined = values.front();
    for (std::size_t index = 1; index < values.size(); ++index) {
      joined.text += ' ';
      process_.state.flows().append(joined, values[index]);
    }
    return joined;
  }

  /// Operators make a value unknown. A `>` is left for the caller, since it may be a redirection.
  Value calculation() {
    Value value = expression();
    while (peek().kind == Kind::symbol &&
           has_word("+ - * / % ^ . ! ~ ? : == != < <= && || ++ --", peek().text)) {
      ++at_;
      expression();
      value = unknown();
    }
    return value;
  }

  Value expression() {
    const Nesting nesting(depth_);
    if (peek().kind == Kind::word && peek(1).is("=")) {
      const std::string_view name = peek().text;
      at_ += 2;
      const Value value = expression();
      return variables_[name] = value.text.size() > kLongestValue ? unknown() : value;
    }
    Value value = concatenation();
    if ((peek().is("|") || peek().is("|&")) && peek(1).is("getline")) {
      at_ += 2;
      gather(process_.launcher.run_shell(value, std::nullopt, process_.scope));
      skip_getline_variable();
    }
    return value;
  }

  Value concatenation() {
    Value value;
    while (at_operand()) {
      const Value more = operand();
      budget_.spend(more.text.size());
      process_.state.flows().append(value, more);
    }
    return value;
  }

  Value operand() {
    if (peek().is("(")) return bracketed(")", false);
    const Token token = tokens_[at_++];
    if (token.kind == Kind::string) return process_.quote(unescape(token.text));
    if (token.is("getline")) {
      skip_getline_variable();
      if (skip("<")) gather(process_.state.read(concatenation(), process_.scope));
    } else if (token.is("ENVIRON")) {
      return environment();
    } else if (token.is("system") && peek().is("(")) {
      process_.run_shell(bracketed(")", false));
    } else if (token.is("sprintf") && peek().is("(")) {
      return bracketed(")", true);
    } else if (const auto known = variables_.find(token.text); known != variables_.end()) {
      return known->second;
    } else if (peek().is("[") || (peek().is("(") && peek().text.data() == token.text.end())) {
      bracketed(peek().is("[") ? "]" : ")", false);
    }
    return unknown();
  }

  Value environment() {
    if (!peek().is("["))
      return gather(Value::unknown(process_.state.record(EffectKind::getenv, {"*"}, process_.scope)));
    const Value name = bracketed("]", false);
    return name.is_known() ? gather(process_.state.variable(name.text, process_.scope).value_or(Value{}))
                           : unknown();
  }

  /// From an opening bracket through `close`. Operators make the value unknown.
  Value bracketed(std::string_view close, bool has_format) {
    ++at_;
    Value value = list(has_format);
    while (at_ < tokens_.size() && !skip(close) && !peek().is("}")) {
      if (!at_operand()) ++at_;
      expression();
      value = unknown();
    }
    return value;
  }

  void skip_getline_variable() {
    if (peek().kind == Kind::word && !is_keyword(peek())) variables_.erase(tokens_[at_++].text);
  }

  static constexpr std::size_t kLongestValue = 4096;

  Process& process_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  unsigned depth_ = 0;
  Budget budget_;
  std::map<std::string_view, Value> variables_;
  /// All that the program has read so far.
  Flow data_;
  bool prints_ = false;
};

}  // namespace

void follow_awk(Process& process) {
  const std::string_view code = process.snippet.source.text;
  const bool may_reach_out = code.find_first_of("|>") != code.npos || contains(code, "system") ||
                             contains(code, "getline") || contains(code, "ENVIRON");
  if (may_reach_out) AwkReader(process).follow();
}

}  // namespace seatbelt::code
