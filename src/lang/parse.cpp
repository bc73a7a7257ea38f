#include "lang/parse.hpp"

#include <algorithm>
#include <optional>
#include <tao/pegtl/memory_input.hpp>
#include <tao/pegtl/parse.hpp>
#include <utility>

#include "grammar/messages.hpp"
#include "grammar/policy.hpp"
#include "lang/builder.hpp"
#include "lang/codes.hpp"
#include "lang/lost_brace.hpp"
#include "lang/scan.hpp"
#include "lang/syntax_error.hpp"

namespace seatbelt {
namespace {

namespace pegtl = tao::pegtl;

/// A file with more is probably no policy, and the rest of it is not read.
constexpr std::size_t kMaxSyntaxErrors = 100;

template <class Rule>
struct Action : pegtl::nothing<Rule> {};

template <void (Builder::*step)()>
struct Step {
  static void apply0(Builder& builder) { (builder.*step)(); }
};

template <>
struct Action<grammar::gap> {
  static void apply(const auto& gap, Builder& builder) { builder.pass_gap(gap.begin(), gap.end()); }
};

// clang-format off
template <> struct Action<grammar::label_name> : Step<&Builder::label> {};
template <> struct Action<grammar::itself> : Step<&Builder::itself> {};
template <> struct Action<grammar::target_value> : Step<&Builder::target> {};
template <> struct Action<grammar::except> : Step<&Builder::except> {};
template <> struct Action<grammar::effect> : Step<&Builder::effect> {};

template <> struct Action<grammar::plain_fact> : Step<&Builder::start_fact> {};
template <> struct Action<grammar::target_fact> : Step<&Builder::start_fact> {};
template <> struct Action<grammar::effect_fact> : Step<&Builder::start_fact> {};
template <> struct Action<grammar::keyed_fact> : Step<&Builder::start_fact> {};
template <> struct Action<grammar::key> : Step<&Builder::key> {};
template <> struct Action<grammar::fact> : Step<&Builder::fact> {};
template <> struct Action<grammar::not_keyword> : Step<&Builder::descend> {};
template <> struct Action<grammar::negation> : Step<&Builder::negation> {};
template <> struct Action<grammar::open_parenthesis> : Step<&Builder::descend> {};
template <> struct Action<grammar::close_parenthesis> : Step<&Builder::ascend> {};
template <> struct Action<grammar::and_factor> : Step<&Builder::conjunction> {};
template <> struct Action<grammar::or_term> : Step<&Builder::disjunction> {};

template <> struct Action<grammar::file_context> : Step<&Builder::start_context> {};
template <> struct Action<grammar::single_context> : Step<&Builder::start_context> {};
template <> struct Action<grammar::double_context> : Step<&Builder::start_context> {};
template <> struct Action<grammar::env_context> : Step<&Builder::start_context> {};
template <> struct Action<grammar::plain_context> : Step<&Builder::start_context> {};
template <> struct Action<grammar::context_text> : Step<&Builder::context_value> {};
template <> struct Action<grammar::context_name> : Step<&Builder::context_value> {};
template <> struct Action<grammar::call_tool> : Step<&Builder::call_tool> {};
template <> struct Action<grammar::call_text> : Step<&Builder::call_text> {};
template <> struct Action<grammar::call> : Step<&Builder::call> {};

template <> struct Action<grammar::when_clause> : Step<&Builder::when> {};
template <> struct Action<grammar::unless_clause> : Step<&Builder::unless> {};
template <> struct Action<grammar::because_keyword> : Step<&Builder::because> {};
template <> struct Action<grammar::reason> : Step<&Builder::reason> {};
template <> struct Action<grammar::overridden> : Step<&Builder::overridden> {};
template <> struct Action<grammar::matches_clause> : Step<&Builder::matches> {};
template <> struct Action<grammar::ignores_clause> : Step<&Builder::ignores> {};
template <> struct Action<grammar::protected_clause> : Step<&Builder::protect> {};
template <> struct Action<grammar::default_keyword> : Step<&Builder::make_default> {};
template <> struct Action<grammar::decision> : Step<&Builder::decision> {};
template <> struct Action<grammar::rule_scope> : Step<&Builder::rule_scope> {};
template <> struct Action<grammar::rule> : Step<&Builder::rule> {};

template <> struct Action<grammar::set_name> : Step<&Builder::label> {};
template <> struct Action<grammar::type> : Step<&Builder::type> {};
template <> struct Action<grammar::definition> : Step<&Builder::set> {};
template <> struct Action<grammar::extension> : Step<&Builder::set> {};
template <> struct Action<grammar::use> : Step<&Builder::use> {};
template <> struct Action<grammar::setting_name> : Step<&Builder::label> {};
template <> struct Action<grammar::setting> : Step<&Builder::setting> {};
template <> struct Action<grammar::verdict> : Step<&Builder::decision> {};
template <> struct Action<grammar::test> : Step<&Builder::test> {};

template <> struct Action<grammar::declaration_keyword> : Step<&Builder::start_member> {};
template <> struct Action<grammar::naming_keyword> : Step<&Builder::start_member> {};
template <> struct Action<grammar::other_keyword> : Step<&Builder::start_member> {};
template <> struct Action<grammar::any_word> : Step<&Builder::member_word> {};
template <> struct Action<grammar::group_comma> : Step<&Builder::next_group> {};
template <> struct Action<grammar::tail_colon> : Step<&Builder::start_tail> {};
template <> struct Action<grammar::member> : Step<&Builder::member> {};
template <> struct Action<grammar::declaration> : Step<&Builder::member> {};
// clang-format on

template <class Rule>
struct Control : pegtl::normal<Rule> {
  [[noreturn]] static void raise(const auto& input, const Builder& builder) {
    throw Unexpected{&grammar::expected<Rule>, builder.next(), builder.offset_of(input.current())};
  }
};

class Parser {
 public:
  Parser(syntax::File& file, Diagnostics& diagnostics, std::vector<Lexeme>* lexemes)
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
  } else {
    Parser(file, diagnostics, lexemes).parse();
  }
  return file;
}

}  // namespace seatbelt
