// Follows Perl, Ruby and PHP from left to right, without their grammars: calls of declared functions,
// and the strings, lists and variables that reach them.
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analysis/code/runtime.hpp"
#include "analysis/code/tokens.hpp"
#include "base/cursor.hpp"

namespace seatbelt::code {
namespace {

using Kind = Token::Kind;
using Shape = Object::Shape;

constexpr std::string_view kKeywords =
    "or and if unless while until for foreach do end then else my our local return";

class TokenReader final : public Reader {
 public:
  explicit TokenReader(Process& process) : process_(process), runtime_(process, *this) {}

  void run() {
    follow(process_.snippet.source);
    if (prints_) process_.print(data_);
  }

  bool may_choose() const override {
    const auto chooses = [](const Token& token) {
      return token.is_one_of("if unless and && ? grep select reject filter find array_filter preg_grep");
    };
    return std::ranges::any_of(source_.tokens, chooses);
  }

  Object follow(const Value& code) override {
    heap_.budget().spend(code.text.size() * sizeof(Token));
    Source outer = std::exchange(source_, {tokenise(code.text, process_.snippet.language), 0, code.flow});
    source_.outline = outline_of(source_.tokens, process_.snippet.language);
    source_.tallies.assign(source_.tokens.size() + 1, {});
    Object last;
    while (source_.at < source_.tokens.size()) {
      const std::size_t start = source_.at;
      const bool starts_statement = start == 0 || source_.tokens[start - 1].is(";");
      if (starts_statement && peek().is({&kHole, 1})) process_.unseen_code(code.flow);
      last = expression();
      if (last.is_environment()) gather(Object::unknown(heap_.flow_of(last)));
      if (source_.at == start) ++source_.at;
    }
    judge_loops();
    source_ = std::move(outer);
    return last;
  }

 private:
  struct Source {
    std::vector<Token> tokens;
    std::size_t at = 0;
    Flow flow = Flow::none;
    Outline outline;
    /// The calls that each token makes, one place further on.
    std::vector<Runtime::Tally> tallies;
  };

  void judge_loops() {
    auto& sums = source_.tallies;
    for (std::size_t at = 1; at < sums.size(); ++at)
      sums[at] = {sums[at - 1].calls + sums[at].calls, sums[at - 1].forks + sums[at].forks};
    for (const auto& [first, end] : source_.outline.open_loops) runtime_.judge_loop(sums[first], sums[end]);
  }

  const Token& peek(std::size_t ahead = 0) const {
    static constexpr Token kEnd{Kind::symbol, ";"};
    return source_.at + ahead < source_.tokens.size() ? source_.tokens[source_.at + ahead] : kEnd;
  }
  Token take() { return source_.tokens[source_.at++]; }
  bool skip(std::string_view spelling) { return peek().is(spelling) && take().is(spelling); }
  bool at_operand() const {
    if (peek().kind == Kind::symbol) return peek().is("(") || peek().is("[") || at_symbol();
    return peek().kind != Kind::word || !has_word(kKeywords, peek().text);
  }
  /// Ruby's `:name`.
  bool at_symbol() const {
    return is_ruby_ && peek().is(":") && peek(1).kind == Kind::word &&
           peek().text.end() == peek(1).text.begin();
  }

  Object quote(std::string text) const {
    const Flow flow = contains(text, kHole) ? source_.flow : Flow::none;
    return Object::of({std::move(text), flow});
  }
  /// Which variable holds what is followed only for plain assignments, so an unknown value may be
  /// anything that the code has read so far.
  Object unknown() const { return Object::unknown(data_); }
  Object gather(Object object) {
    // In a script on disk only definite findings count, and "anything read so far" is a guess.
    if (!object.is_environment() && !process_.scope.in_disk_script)
      data_ = process_.merge(data_, heap_.flow_of(object));
    return object;
  }

  Object expression() {
    const Nesting nesting(depth_);
    if (peek().is_one_of("my our local") && peek(1).kind == Kind::word) take();
    if (peek().kind == Kind::word && peek(1).is("=")) {
      const std::string name(take().text);
      take();
      const Object value = expression();
      const auto old = variables_.find(name);
      return variables_[name] = old == variables_.end() ? value : heap_.either(old->second, value);
    }
    if (peek().kind == Kind::word && (peek(1).is(".=") || peek(1).is("+="))) {
      const std::string name(take().text);
      take();
      const Object more = expression();
      return variables_[name] = heap_.add(variable(name), more);
    }
    const Flow before = data_;
    const bool is_condition =
        source_.at > 0 && source_.tokens[source_.at - 1].is_one_of("if unless elsif elseif !");
    Object value = operand();
    while (skip(is_ruby_ ? "+" : ".")) value = heap_.add(std::move(value), operand());
    if (value.is(Shape::text) && (at_test() || (is_condition && !peek().is("=~")))) forget_since(before);
    if (peek().is("as") && peek(1).kind == Kind::word && !peek(2).is("=>")) bind_each(peek(1).text, value);
    return value;
  }

  /// PHP's `?:` and `??` are none, since they give the value.
  bool at_test() const {
    return peek().is_one_of("== != eq ne") || (peek().is("?") && !peek(1).is_one_of(": ?"));
  }

  /// What was only tested or measured is not printed, but an open file can still be read.
  void forget_since(Flow before) { data_ = process_.merge(before, opened_); }

  void bind_each(std::string_view name, const Object& source) {
    if (!source.is(Shape::list) && !source.is(Shape::text)) return;
    variables_[std::string(name)] = source.is(Shape::list) ? heap_.any_of(heap_.elements(source)) : source;
  }

  /// Ruby's `{ |name|` or `do |name|`.
  bool at_block_parameter() const {
    return is_ruby_ && (peek().is("{") || peek().is("do")) && peek(1).is("|") && peek(3).is("|");
  }

  Object operand() {
    if (!at_operand()) return unknown();
    // It spells a name, and names the function that `send` would call.
    if (at_symbol() && skip(":")) {
      const std::string name(take().text);
      return {{name}, Shape::text, name};
    }
    const Flow before = data_;
    const Token token = take();
    Object value = token.kind == Kind::word     ? named(token.text)
                   : token.kind == Kind::symbol ? bracketed(token)
                                                : quoted(token);
    while (peek(1).kind == Kind::word && skip(is_ruby_ ? "." : "->")) {
      const Object method = runtime_.member(value, {std::string(take().text)});
      value = call(method, std::move(value), before);
    }
    if (at_block_parameter()) bind_each(peek(2).text, value);
    return value;
  }

  Object bracketed(const Token& open) {
    const std::vector<Object> items = arguments(open.is("(") ? ")" : "]").positional;
    return open.is("(") && items.size() == 1 ? items.front() : heap_.list(items);
  }

  Object quoted(const Token& token) {
    switch (token.kind) {
      case Kind::literal:
        return quote(replace_all(token.text, "\\'", "'"));
      case Kind::string:
        return interpolate(token.text);
      case Kind::command:
        return gather(
            {process_.launcher.run_shell(interpolate(token.text).value, std::nullopt, process_.scope)});
      case Kind::words: {
        Object words = heap_.list({});
        for (const std::string_view word : split_words(token.text))
          heap_.add_item(words, quote(std::string(word)));
        return words;
      }
      default:
        return unknown();
    }
  }

  Object interpolate(std::string_view text) {
    Object all = Object::of({});
    for (Cursor cursor{text}; !cursor.done();) {
      std::size_t plain = 0;
      const auto starts_code = [&](std::string_view rest) {
        return is_ruby_ ? rest.starts_with("#{")
                        : rest.size() > 1 && rest[0] == '$' && (is_word_char(rest[1]) || rest[1] == '{');
      };
      while (plain < cursor.rest.size() && !starts_code(cursor.rest.substr(plain)))
        plain += cursor.rest[plain] == '\\' ? 2 : 1;
      all = heap_.add(std::move(all), quote(unescape(cursor.take(plain))));
      if (!cursor.done()) all = heap_.add(std::move(all), Object::of(heap_.value_of(interpolated(cursor))));
    }
    return all;
  }

  /// `#{code}`, `${name}`, `$name` or `$name{key}`.
  Object interpolated(Cursor& cursor) {
    cursor.take(1);
    if (is_ruby_) return follow(quote(std::string(cursor.take_delimited())).value);
    Object found = variable(
        "$" + std::string(cursor.peek() == '{' ? cursor.take_delimited() : cursor.take_while(is_word_char)));
    if (!contains("{[", cursor.peek())) return found;
    const std::string key(trim(cursor.take_delimited(), "'\""));
    return item(found, key.starts_with('$') ? variable(key) : quote(key));
  }

  Object variable(const std::string& name) {
    const auto found = variables_.find(name);
    if (found == variables_.end()) return runtime_.global(name);
    heap_.budget().spend(found->second.value.text.size());
    return gather(found->second);
  }

  Object item(const Object& object, const Object& key) {
    return gather(heap_.item(object, key).value_or(unknown()));
  }

  Object named(std::string_view word) {
    if (is_digit(word.front())) return {{std::string(word)}, Shape::number};
    const bool is_member =
        source_.at > 1 && has_word("sub def function ->", source_.tokens[source_.at - 2].text);
    if (is_member || peek().is("=>")) return quote(std::string(word));
    // What is printed is not told from what surrounds it, so its arguments are read as any others.
    if (runtime_.prints(word)) {
      prints_ = true;
      return unknown();
    }
    if (word == "shift" && process_.snippet.language == Language::perl) return shift();
    if (word.starts_with("CORE::")) word.remove_prefix(word.rfind(':') + 1);
    Object found = variable(replace_all(word, "::", "."));
    if (is_php_ && found.is(Shape::text) && peek().is("(")) return call(found, std::nullopt, data_);
    if (runtime_.declares(found.name)) return call(found, std::nullopt, data_);
    const bool is_indexed = peek().is("[") || (peek().is("{") && found.is_environment());
    const bool is_mystery = found.is(Shape::other) && found.value.flow == Flow::none &&
                            found.value.is_hole() && !found.value.has_listings();
    if (!is_indexed) return is_mystery ? Object{unknown().value, Shape::other, found.name} : found;
    const bool is_bare_key =
        peek().is("{") && peek(1).kind == Kind::word && !peek(1).text.starts_with('$') && peek(2).is("}");
    const Object bare_key = quote(std::string(peek(1).text));
    const std::vector<Object> keys = arguments(take().is("[") ? "]" : "}").positional;
    return item(found, is_bare_key ? bare_key : keys.empty() ? Object{} : keys.front());
  }

  /// Perl's: it takes the script's first argument or, in a function, that function's own.
  Object shift() {
    const std::size_t place = source_.at - 1;
    const bool names_array = peek(peek().is("(") ? 1 : 0).text.starts_with('@');
    const bool is_bracketed = peek().is("(");
    const std::string name(names_array ? peek(is_bracketed ? 1 : 0).text : "@ARGV");
    const Object words = names_array || !source_.outline.in_function[place] ? variable(name) : Object{};
    if (!words.is(Shape::list) || words.parts->items.empty()) return unknown();
    if (source_.outline.may_repeat[place]) return heap_.any_of(heap_.elements(words));
    variables_[name] = heap_.tail(words, Object::of({"1"}));
    return words.parts->items.front();
  }

  /// `before` is the data that had been read when the call's text began.
  Object call(const Object& function, std::optional<Object> self, Flow before) {
    const std::size_t place = source_.at;
    const bool is_declared = runtime_.declares(function.name);
    if (is_declared && process_.snippet.language == Language::perl) skip("%");
    const bool takes_bare_arguments = is_declared && (at_operand() || peek().is("my"));
    CallArguments given = skip("(") ? arguments(")") : takes_bare_arguments ? arguments({}) : CallArguments{};
    given.self = std::move(self);
    const Runtime::Tally tally = runtime_.tally();
    Object result = runtime_.call(function, given);
    source_.tallies[place].calls += runtime_.tally().calls - tally.calls;
    source_.tallies[place].forks += runtime_.tally().forks - tally.forks;
    if (function.name == "open" && !process_.scope.in_disk_script)
      opened_ = process_.merge(opened_, result.value.flow);
    if (runtime_.drops_data(function.name)) forget_since(before);
    return gather(std::move(result));
  }

  /// Through `close` or, without one, as far as the commas go.
  CallArguments arguments(std::string_view close) {
    CallArguments all;
    do {
      if (!close.empty() && skip(close)) return all;
      if (is_ruby_ && peek().kind == Kind::word && peek(1).is(":")) {
        const std::string name(take().text);
        take();
        all.named[name] = argument(close);
      } else {
        all.positional.push_back(argument(close));
      }
    } while (skip(",") || skip("=>"));
    if (!close.empty()) skip(close);
    return all;
  }

  /// An argument with other operators in it is unknown.
  Object argument(std::string_view close) {
    Object value = expression();
    while (!close.empty() && source_.at < source_.tokens.size() && !peek().is(close) && !peek().is(",") &&
           !peek().is("=>")) {
      if (peek().is(";") && is_ruby_) {
        take();
        continue;
      }
      if (at_operand()) {
        expression();
      } else {
        take();
      }
      value = unknown();
    }
    return value;
  }

  Process& process_;
  Runtime runtime_;
  Heap& heap_ = runtime_.heap();
  const bool is_ruby_ = process_.snippet.language == Language::ruby;
  const bool is_php_ = process_.snippet.language == Language::php;
  Source source_;
  std::map<std::string, Object> variables_;
  Flow data_ = process_.snippet.input_flow();
  /// The data of the files that were opened as handles.
  Flow opened_ = Flow::none;
  bool prints_ = false;
  unsigned depth_ = 0;
};

}  // namespace

void follow_tokens(Process& process) { TokenReader(process).run(); }

}  // namespace seatbelt::code
