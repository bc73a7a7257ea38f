#include "policy/syntax/parse.hpp"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <tao/pegtl/contrib/unescape.hpp>
#include <tao/pegtl/memory_input.hpp>
#include <tao/pegtl/parse.hpp>
#include <utility>

#include "base/enums.hpp"
#include "effect/limits.hpp"
#include "grammar/messages.hpp"
#include "grammar/policy.hpp"
#include "policy/syntax/syntax_error.hpp"
#include "policy/syntax/version.hpp"

namespace seatbelt {
namespace {

/// Builds the syntax tree as the grammar goes. Each step runs when one rule has matched, and finds
/// that rule's last token in `last`.
class Builder {
 public:
  /// Thrown for a mistake that the grammar cannot see.
  struct Refusal {
    Code code;
    Span span;
    std::string message;
  };

  Builder(syntax::File& file, std::vector<Lexeme>* lexemes) : file_(file), lexemes_(lexemes) {}

  /// Forgets what is half built, and goes on with an item at this offset.
  void start_item(std::uint32_t offset);
  /// The blanks and comments after a token.
  void pass_gap(const char* begin, const char* end);
  /// Empty before an item's first token.
  Span last() const { return last_; }
  /// Where the next token starts.
  std::uint32_t next() const { return next_; }
  std::uint32_t offset_of(const char* place) const;

  void label();
  void itself();
  void target();
  void except();
  void effect();

  void start_fact();
  void key();
  void fact();
  void descend();
  void ascend();
  void negation();
  void conjunction();
  void disjunction();

  void call_tool();
  void call_text();
  void start_context();
  void context_value();
  void call();

  void when();
  void unless();
  void because();
  void reason();
  void overridden();
  void matches();
  void ignores();
  void protect();
  void make_default();
  void decision();
  void rule_scope();
  void rule();

  void type();
  void set();
  void shape();
  void issuer();
  void secret();
  void digest();
  void use();
  void setting();
  void test();

  void start_member();
  void member_word();
  void next_group();
  void start_tail();
  void member();

 private:
  syntax::Token token() const;
  std::string_view spelling() const { return last_.of(file_.source->text); }
  Span item_span() const { return {item_begin_, last_.end}; }
  void mark(Lexeme::Role role);
  void combine(syntax::Condition::Kind kind);
  std::vector<syntax::Group>& groups();

  syntax::File& file_;
  std::vector<Lexeme>* lexemes_;
  Span last_;
  std::uint32_t next_ = 0;
  std::uint32_t item_begin_ = 0;

  /// The parts of the current item that nothing has claimed yet.
  struct Parts {
    std::optional<syntax::Token> label, tool, digest;
    std::optional<syntax::Type> type;
    syntax::Rule rule;
    syntax::Secret secret;
    std::vector<EffectKind> effects;
    syntax::Targets targets;
    bool itself = false, excepting = false;
    std::vector<syntax::Condition> conditions;
    std::vector<syntax::Example> examples;
    /// The open members, outermost first.
    std::vector<syntax::Member> members;
    unsigned depth = 0;
  } parts_;
};

using syntax::Condition;
using syntax::Token;

template <class T>
T take(T& part) {
  return std::exchange(part, {});
}

/// Removes `\uXXXX` from the start of the text, and returns its number.
unsigned take_code_unit(std::string_view& text) {
  unsigned unit = 0;
  std::from_chars(text.data() + 2, text.data() + 6, unit, 16);
  text.remove_prefix(6);
  return unit;
}

/// The grammar has checked the shape of each escape. Nothing if one stands for NUL or half a character.
std::optional<std::string> unescape(std::string_view text) {
  constexpr std::string_view kCodes = "\"\\/bfnrt", kMeanings = "\"\\/\b\f\n\r\t";
  std::string plain;
  for (auto at = text.find('\\'); at != text.npos; at = text.find('\\')) {
    plain += text.substr(0, at);
    text.remove_prefix(at);
    if (text[1] != 'u') {
      plain += kMeanings[kCodes.find(text[1])];
      text.remove_prefix(2);
      continue;
    }
    unsigned code = take_code_unit(text);
    if ((code & 0xFC00U) == 0xD800U && text.starts_with("\\u")) {
      const unsigned low = take_code_unit(text);
      if ((low & 0xFC00U) == 0xDC00U) code = 0x10000U + ((code & 0x3FFU) << 10U) + (low & 0x3FFU);
    }
    if (code == 0 || !tao::pegtl::unescape::utf8_append_utf32(plain, code)) return std::nullopt;
  }
  plain += text;
  return plain;
}

Condition negated(Condition condition) {
  Condition negation{.kind = Condition::Kind::negation, .span = condition.span};
  negation.operands.push_back(std::move(condition));
  return negation;
}

void Builder::start_item(std::uint32_t offset) {
  parts_ = {};
  item_begin_ = next_ = offset;
  last_ = {offset, offset};
}

std::uint32_t Builder::offset_of(const char* place) const {
  return static_cast<std::uint32_t>(place - file_.source->text.data());
}

void Builder::pass_gap(const char* begin, const char* end) {
  last_ = {next_, offset_of(begin)};
  next_ = offset_of(end);
  if (lexemes_ != nullptr) {
    lexemes_->push_back({last_, last_.begin == item_begin_ ? Lexeme::Role::item : Lexeme::Role::other});
  }
}

void Builder::mark(Lexeme::Role role) {
  if (lexemes_ != nullptr && lexemes_->back().role == Lexeme::Role::other) lexemes_->back().role = role;
}

Token Builder::token() const {
  const std::string_view typed = spelling();
  if (typed[0] != '"' && typed[0] != '`') return {Token::Kind::word, std::string(typed), last_};
  const std::string_view inside = typed.substr(1, typed.size() - 2);
  if (typed[0] == '`') return {Token::Kind::pattern, std::string(inside), last_};
  auto text = unescape(inside);
  if (!text)
    throw Refusal{Code::bad_string, last_, "a `\\u` escape here stands for NUL, or for half a character"};
  return {Token::Kind::string, std::move(*text), last_};
}

// Targets.

void Builder::label() { parts_.label = token(); }
void Builder::except() { parts_.excepting = true; }
void Builder::effect() { parts_.effects.push_back(*kEffects.find(spelling())); }

void Builder::itself() {
  parts_.itself = true;
  mark(Lexeme::Role::target);
}

void Builder::target() {
  if (!parts_.itself) mark(Lexeme::Role::target);
  (parts_.excepting ? parts_.targets.excepted : parts_.targets.included)
      .push_back({token(), take(parts_.itself)});
}

// Conditions, on a stack.

void Builder::start_fact() {
  parts_.conditions.push_back({.kind = *syntax::kConditions.find(spelling()), .span = last_});
  parts_.excepting = false;
}

void Builder::key() { parts_.conditions.back().key = token(); }

void Builder::fact() {
  Condition& fact = parts_.conditions.back();
  fact.effects = take(parts_.effects);
  fact.targets = take(parts_.targets);
  fact.span.end = last_.end;
}

void Builder::descend() {
  if (++parts_.depth > kMaxNesting) {
    throw Refusal{Code::nested_too_deep, last_,
                  std::string("nested deeper than the limit of ").append(std::to_string(kMaxNesting))};
  }
}

void Builder::ascend() { --parts_.depth; }

void Builder::negation() {
  parts_.conditions.back() = negated(std::move(parts_.conditions.back()));
  ascend();
}

/// A chain of one operator stays one flat list, however long.
void Builder::combine(Condition::Kind kind) {
  Condition right = std::move(parts_.conditions.back());
  parts_.conditions.pop_back();
  Condition& left = parts_.conditions.back();
  if (left.kind != kind) {
    Condition list{.kind = kind, .span = left.span};
    list.operands.push_back(std::move(left));
    left = std::move(list);
  }
  left.span.end = right.span.end;
  left.operands.push_back(std::move(right));
}

void Builder::conjunction() { combine(Condition::Kind::all); }
void Builder::disjunction() { combine(Condition::Kind::any); }

// Calls.

void Builder::call_tool() { parts_.tool = token(); }

void Builder::call_text() {
  const Span span{parts_.tool ? parts_.tool->span.begin : last_.begin, last_.end};
  parts_.examples.push_back({take(parts_.tool), token(), {}, span});
}

void Builder::start_context() { parts_.examples.back().context.push_back({token(), {}}); }
void Builder::context_value() { parts_.examples.back().context.back().values.push_back(token()); }
void Builder::call() { parts_.examples.back().span.end = last_.end; }

// Rules.

void Builder::when() {
  parts_.rule.conditions.push_back(std::move(parts_.conditions.back()));
  parts_.conditions.pop_back();
}

void Builder::unless() {
  when();
  parts_.rule.conditions.back() = negated(std::move(parts_.rule.conditions.back()));
}

void Builder::because() {
  if (parts_.rule.reason) throw Refusal{Code::unexpected_token, last_, "this rule has a `because` already"};
}

void Builder::reason() { parts_.rule.reason = token(); }
void Builder::overridden() { parts_.rule.overrides.push_back(token()); }
void Builder::matches() { std::ranges::move(take(parts_.examples), std::back_inserter(parts_.rule.matches)); }
void Builder::ignores() { std::ranges::move(take(parts_.examples), std::back_inserter(parts_.rule.ignores)); }

void Builder::protect() {
  parts_.rule.is_protected = true;
  mark(Lexeme::Role::protection);
}

void Builder::make_default() { parts_.rule.is_default = true; }
void Builder::decision() { parts_.rule.decision = *kDecisions.find(spelling()); }

void Builder::rule_scope() {
  parts_.rule.effects = take(parts_.effects);
  parts_.rule.targets = take(parts_.targets);
}

void Builder::rule() {
  parts_.rule.name = std::move(parts_.label);
  parts_.rule.span = item_span();
  file_.rules.push_back(std::move(parts_.rule));
}

// The other items.

void Builder::type() { parts_.type = *syntax::kTypes.find(spelling()); }

void Builder::set() {
  file_.sets.push_back({std::move(*parts_.label), parts_.type, std::move(parts_.targets), item_span()});
}

void Builder::shape() { parts_.secret.shapes.push_back(token()); }
void Builder::issuer() { parts_.secret.hosts.push_back(token()); }

void Builder::secret() {
  parts_.secret.name = std::move(*parts_.label);
  parts_.secret.span = item_span();
  file_.secrets.push_back(std::move(parts_.secret));
}

void Builder::digest() { parts_.digest = token(); }
void Builder::use() { file_.uses.push_back({std::move(*parts_.label), std::move(parts_.digest)}); }
void Builder::setting() { file_.settings.push_back({std::move(*parts_.label), token()}); }

void Builder::test() {
  file_.tests.push_back(
      {std::move(parts_.label), parts_.rule.decision, std::move(parts_.examples), item_span()});
}

// Declarations.

void Builder::start_member() {
  descend();
  mark(Lexeme::Role::member);
  parts_.members.push_back({.keyword = token(), .head = std::vector<syntax::Group>(1), .span = last_});
}

std::vector<syntax::Group>& Builder::groups() {
  syntax::Member& member = parts_.members.back();
  return member.tail.empty() ? member.head : member.tail;
}

void Builder::member_word() {
  mark(Lexeme::Role::member_word);
  groups().back().push_back(token());
}

void Builder::next_group() { groups().emplace_back(); }
void Builder::start_tail() { parts_.members.back().tail.emplace_back(); }

void Builder::member() {
  syntax::Member member = std::move(parts_.members.back());
  parts_.members.pop_back();
  member.span.end = last_.end;
  (parts_.members.empty() ? file_.declarations : parts_.members.back().body).push_back(std::move(member));
  ascend();
}

namespace pegtl = tao::pegtl;

/// A file with more is probably no policy, and the rest of it is not read.
constexpr std::size_t kMaxSyntaxErrors = 100;

template <class Rule>
struct Action : pegtl::nothing<Rule> {};

template <void (Builder::*step)()>
struct BuildStep {
  static void apply0(Builder& builder) { (builder.*step)(); }
};

template <>
struct Action<grammar::gap> {
  static void apply(const auto& gap, Builder& builder) { builder.pass_gap(gap.begin(), gap.end()); }
};

// clang-format off
template <> struct Action<grammar::label_name> : BuildStep<&Builder::label> {};
template <> struct Action<grammar::itself> : BuildStep<&Builder::itself> {};
template <> struct Action<grammar::target_value> : BuildStep<&Builder::target> {};
template <> struct Action<grammar::except> : BuildStep<&Builder::except> {};
template <> struct Action<grammar::effect> : BuildStep<&Builder::effect> {};

template <> struct Action<grammar::plain_fact> : BuildStep<&Builder::start_fact> {};
template <> struct Action<grammar::target_fact> : BuildStep<&Builder::start_fact> {};
template <> struct Action<grammar::effect_fact> : BuildStep<&Builder::start_fact> {};
template <> struct Action<grammar::keyed_fact> : BuildStep<&Builder::start_fact> {};
template <> struct Action<grammar::key> : BuildStep<&Builder::key> {};
template <> struct Action<grammar::fact> : BuildStep<&Builder::fact> {};
template <> struct Action<grammar::not_keyword> : BuildStep<&Builder::descend> {};
template <> struct Action<grammar::negation> : BuildStep<&Builder::negation> {};
template <> struct Action<grammar::open_parenthesis> : BuildStep<&Builder::descend> {};
template <> struct Action<grammar::close_parenthesis> : BuildStep<&Builder::ascend> {};
template <> struct Action<grammar::and_factor> : BuildStep<&Builder::conjunction> {};
template <> struct Action<grammar::or_term> : BuildStep<&Builder::disjunction> {};

template <> struct Action<grammar::file_context> : BuildStep<&Builder::start_context> {};
template <> struct Action<grammar::single_context> : BuildStep<&Builder::start_context> {};
template <> struct Action<grammar::double_context> : BuildStep<&Builder::start_context> {};
template <> struct Action<grammar::env_context> : BuildStep<&Builder::start_context> {};
template <> struct Action<grammar::plain_context> : BuildStep<&Builder::start_context> {};
template <> struct Action<grammar::context_text> : BuildStep<&Builder::context_value> {};
template <> struct Action<grammar::context_name> : BuildStep<&Builder::context_value> {};
template <> struct Action<grammar::call_tool> : BuildStep<&Builder::call_tool> {};
template <> struct Action<grammar::call_text> : BuildStep<&Builder::call_text> {};
template <> struct Action<grammar::call> : BuildStep<&Builder::call> {};

template <> struct Action<grammar::when_clause> : BuildStep<&Builder::when> {};
template <> struct Action<grammar::unless_clause> : BuildStep<&Builder::unless> {};
template <> struct Action<grammar::because_keyword> : BuildStep<&Builder::because> {};
template <> struct Action<grammar::reason> : BuildStep<&Builder::reason> {};
template <> struct Action<grammar::overridden> : BuildStep<&Builder::overridden> {};
template <> struct Action<grammar::matches_clause> : BuildStep<&Builder::matches> {};
template <> struct Action<grammar::ignores_clause> : BuildStep<&Builder::ignores> {};
template <> struct Action<grammar::protected_clause> : BuildStep<&Builder::protect> {};
template <> struct Action<grammar::default_keyword> : BuildStep<&Builder::make_default> {};
template <> struct Action<grammar::decision> : BuildStep<&Builder::decision> {};
template <> struct Action<grammar::rule_scope> : BuildStep<&Builder::rule_scope> {};
template <> struct Action<grammar::rule> : BuildStep<&Builder::rule> {};

template <> struct Action<grammar::set_name> : BuildStep<&Builder::label> {};
template <> struct Action<grammar::type> : BuildStep<&Builder::type> {};
template <> struct Action<grammar::definition> : BuildStep<&Builder::set> {};
template <> struct Action<grammar::extension> : BuildStep<&Builder::set> {};
template <> struct Action<grammar::shape> : BuildStep<&Builder::shape> {};
template <> struct Action<grammar::issuer> : BuildStep<&Builder::issuer> {};
template <> struct Action<grammar::secret> : BuildStep<&Builder::secret> {};
template <> struct Action<grammar::used_file> : BuildStep<&Builder::label> {};
template <> struct Action<grammar::used_pack> : BuildStep<&Builder::label> {};
template <> struct Action<grammar::digest> : BuildStep<&Builder::digest> {};
template <> struct Action<grammar::use> : BuildStep<&Builder::use> {};
template <> struct Action<grammar::setting_name> : BuildStep<&Builder::label> {};
template <> struct Action<grammar::setting> : BuildStep<&Builder::setting> {};
template <> struct Action<grammar::verdict> : BuildStep<&Builder::decision> {};
template <> struct Action<grammar::test> : BuildStep<&Builder::test> {};

template <> struct Action<grammar::declaration_keyword> : BuildStep<&Builder::start_member> {};
template <> struct Action<grammar::naming_keyword> : BuildStep<&Builder::start_member> {};
template <> struct Action<grammar::other_keyword> : BuildStep<&Builder::start_member> {};
template <> struct Action<grammar::any_word> : BuildStep<&Builder::member_word> {};
template <> struct Action<grammar::group_comma> : BuildStep<&Builder::next_group> {};
template <> struct Action<grammar::tail_colon> : BuildStep<&Builder::start_tail> {};
template <> struct Action<grammar::member> : BuildStep<&Builder::member> {};
template <> struct Action<grammar::declaration> : BuildStep<&Builder::member> {};

template <> struct Action<grammar::place_keyword> : BuildStep<&Builder::start_member> {};
template <> struct Action<grammar::place_member_keyword> : BuildStep<&Builder::start_member> {};
template <> struct Action<grammar::place_word> : BuildStep<&Builder::member_word> {};
template <> struct Action<grammar::place_member> : BuildStep<&Builder::member> {};
template <> struct Action<grammar::place> : BuildStep<&Builder::member> {};
// clang-format on

template <class Rule>
struct Control : pegtl::normal<Rule> {
  [[noreturn]] static void raise(const auto& input, const Builder& builder) {
    throw Unexpected{&grammar::expected<Rule>, builder.next(), builder.offset_of(input.current())};
  }
};

class PolicyParser {
 public:
  PolicyParser(syntax::File& file, Diagnostics& diagnostics, std::vector<Lexeme>* lexemes)
      : file_(file), source_(*file.source), diagnostics_(diagnostics), builder_(file, lexemes) {}

  void parse() {
    std::uint32_t offset = token_from(source_.text, 0).begin;
    while (offset < source_.text.size() && file_.broken.size() < kMaxSyntaxErrors) {
      builder_.start_item(offset);
      try {
        matches<pegtl::must<grammar::item>>(offset);
        previous_item_ = {offset, builder_.last().end};
        offset = builder_.next();
      } catch (const Unexpected& error) {
        offset = recover(error, offset);
      } catch (const Builder::Refusal& refusal) {
        report(diagnostics_, refusal.code, file_.source, refusal.span, refusal.message);
        offset = skip(offset, refusal.span.begin);
      }
    }
  }

 private:
  template <class Rule>
  bool matches(std::uint32_t offset) {
    pegtl::memory_input<pegtl::tracking_mode::lazy, pegtl::eol::lf, const char*> input(
        std::string_view(source_.text).substr(offset), "");
    return pegtl::parse<Rule, Action, Control>(input, builder_);
  }

  /// Reports the error, and returns where the next item starts.
  std::uint32_t recover(Unexpected error, std::uint32_t item) {
    if (error.expectation->place == Expectation::Place::item && continues_previous_item(item)) {
      item = previous_item_.begin;
      // Without the clauses that follow the error, the rule would mean something else.
      if (!file_.rules.empty() && file_.rules.back().span == previous_item_) {
        file_.rules.pop_back();
        error.expectation = &grammar::kExpectedClause;
      }
    }
    if (file_.broken.empty()) lost_brace_ = find_lost_brace(file_.source);
    if (lost_brace_ && lost_brace_->span.begin <= error.token) {
      error.token = lost_brace_->span.begin;
      item = std::min(item, declaration_around(error.token));
      diagnostics_.push_back(*std::exchange(lost_brace_, std::nullopt));
    } else {
      diagnostics_.push_back(describe(error, builder_.last(), file_.source));
    }
    return skip(item, error.token);
  }

  bool continues_previous_item(std::uint32_t offset) const {
    return !previous_item_.empty() &&
           (!starts_line(source_, offset) ||
            indentation(source_, offset) > indentation(source_, previous_item_.begin));
  }

  /// Drops what was read as whole from the declaration that holds `offset` on, and returns where that starts.
  std::uint32_t declaration_around(std::uint32_t offset) {
    while (!file_.declarations.empty() && file_.declarations.back().span.end > offset) {
      offset = std::min(offset, file_.declarations.back().span.begin);
      file_.declarations.pop_back();
    }
    return offset;
  }

  /// Skips from a mistake to the next item that starts a line and is not indented below the broken one.
  std::uint32_t skip(std::uint32_t item, std::uint32_t mistake) {
    const std::uint32_t depth = indentation(source_, item);
    Span token = token_from(source_.text, mistake);
    const auto starts_item = [&](std::uint32_t offset) {
      return offset > item && starts_line(source_, offset) && indentation(source_, offset) <= depth &&
             matches<grammar::item_ahead>(offset);
    };
    while (!token.empty() && !starts_item(token.begin)) token = token_from(source_.text, token.end);
    file_.broken.push_back({item, token.begin});
    previous_item_ = {};
    return token.begin;
  }

  syntax::File& file_;
  const Source& source_;
  Diagnostics& diagnostics_;
  Builder builder_;
  Span previous_item_;
  std::optional<Diagnostic> lost_brace_;
};

bool is_utf16(std::string_view text) {
  return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
         text.substr(0, 2).find('\0') != text.npos;
}

}  // namespace

syntax::File parse_policy(std::shared_ptr<const Source> source, Diagnostics& diagnostics,
                          std::vector<Lexeme>* lexemes) {
  syntax::File file{std::move(source)};
  if (is_utf16(file.source->text)) {
    report(diagnostics, Code::bad_character, file.source, {}, "the file seems to be saved as UTF-16",
           "save it as UTF-8");
  } else if (!requires_newer(file.source, diagnostics)) {
    PolicyParser(file, diagnostics, lexemes).parse();
  }
  return file;
}

}  // namespace seatbelt
