// Builds the syntax tree as the grammar goes. Each step runs when one rule has matched, and finds
// that rule's last token in `last`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lang/parse.hpp"
#include "lang/syntax.hpp"

namespace seatbelt {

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
    std::optional<syntax::Token> label, tool;
    std::optional<syntax::Type> type;
    syntax::Rule rule;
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

}  // namespace seatbelt
