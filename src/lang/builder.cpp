#include "lang/builder.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>
#include <tao/pegtl/contrib/unescape.hpp>
#include <utility>

#include "effect/limits.hpp"
#include "lang/codes.hpp"
#include "text/enum_names.hpp"

namespace seatbelt {
namespace {

using syntax::Condition;
using syntax::Token;

/// In the order of Condition::Kind.
constexpr std::array<std::string_view, 18> kConditionNames{
    "and",  "or",    "not", "by",    "under",     "cwd",      "branch", "exists",  "agent",
    "from", "after", "env", "input", "recursive", "subagent", "remote", "appends", "dry-run"};
static_assert(kConditionNames.size() == static_cast<std::size_t>(Condition::Kind::dry_run) + 1);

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

}  // namespace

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
void Builder::effect() { parts_.effects.push_back(*enum_named<EffectKind>(kEffectNames, spelling())); }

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
  parts_.conditions.push_back(
      {.kind = *enum_named<Condition::Kind>(kConditionNames, spelling()), .span = last_});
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
void Builder::decision() { parts_.rule.decision = *enum_named<Decision>(kDecisionNames, spelling()); }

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

void Builder::type() { parts_.type = *enum_named<syntax::Type>(syntax::kTypeNames, spelling()); }

void Builder::set() {
  file_.sets.push_back({std::move(*parts_.label), parts_.type, std::move(parts_.targets), item_span()});
}

void Builder::use() { file_.uses.push_back({token()}); }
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

}  // namespace seatbelt
