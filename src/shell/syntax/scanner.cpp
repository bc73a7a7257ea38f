// The scanner's entry points, and its reading of single characters.
#include "shell/syntax/scanner.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "effect/limits.hpp"
#include "shell/syntax/parse.hpp"
#include "text/strings.hpp"
#include "text/utf8.hpp"

namespace seatbelt::bash {
namespace {

/// Bash stops at a syntax error, but zsh may know the syntax, so the lines after it are read too.
constexpr int kMostErrors = 16;

}  // namespace

Tree parse(std::string code, Grammar grammar) {
  Tree tree;
  Scanner scanner(tree.texts.emplace_front(std::move(code)), tree);
  if (grammar == Grammar::script) {
    tree.statements = scanner.whole_script();
  } else {
    tree.statements.emplace_back().words.push_back(grammar == Grammar::word ? scanner.whole_word()
                                                                            : scanner.whole_text());
  }
  return tree;
}

List Scanner::whole_script() {
  List statements;
  const std::size_t depth = depth_;
  accept(kByteOrderMark);
  for (int errors = 0; peek() != kEnd;) {
    const std::size_t start = at_;
    try {
      List more = line();
      if (statements.empty()) std::swap(statements, more);
      std::move(more.begin(), more.end(), std::back_inserter(statements));
    } catch (const SyntaxError&) {
      const std::size_t line_end = text_.find('\n', std::max(at_, start + 1) - 1);
      at_ = ++errors == kMostErrors || line_end == text_.npos ? text_.size() : line_end + 1;
      statements.push_back(unparsed_from(start));
      depth_ = depth;
      in_substitution_ = false;
      pending_.clear();
    }
  }
  return statements;
}

Word Scanner::whole_word() {
  try {
    return stretch({});
  } catch (const SyntaxError&) {
    at_ = 0;
    return whole_text();
  }
}

Word Scanner::whole_text() {
  Word word;
  try {
    parts(word, {.quoted = true, .is_document = true});
  } catch (const SyntaxError&) {
    at_ = text_.size();
    auto inside = std::make_shared<Inside>();
    inside->statements.push_back(unparsed_from(0));
    word.parts.push_back({.kind = Part::Kind::substitution, .quoted = true, .inside = std::move(inside)});
  }
  set_source(word, 0);
  return word;
}

Span Scanner::span_from(std::size_t start) const {
  return whole_span_.value_or(
      Span{static_cast<std::uint32_t>(offset_ + start), static_cast<std::uint32_t>(offset_ + at_)});
}

Scanner Scanner::inner(std::string_view text, std::size_t start) const {
  Scanner scanner(text, tree_);
  scanner.offset_ = offset_ + start;
  scanner.depth_ = depth_ + 1;
  if (whole_span_ || !text_.substr(start).starts_with(text)) scanner.whole_span_ = span_from(start);
  return scanner;
}

Statement Scanner::unparsed_from(std::size_t start) const {
  Statement statement{.kind = Statement::Kind::unparsed};
  set_source(statement, start);
  return statement;
}

int Scanner::peek() {
  while (at_ + 1 < text_.size() && text_[at_] == '\\' && text_[at_ + 1] == '\n') at_ += 2;
  return at_ < text_.size() ? static_cast<unsigned char>(text_[at_]) : kEnd;
}

bool Scanner::accept(std::string_view expected) {
  const std::size_t start = at_;
  for (const char c : expected) {
    if (peek() != static_cast<unsigned char>(c)) {
      at_ = start;
      return false;
    }
    ++at_;
  }
  return true;
}

bool Scanner::looks_at(std::string_view expected) {
  const std::size_t start = at_;
  const bool found = accept(expected);
  at_ = start;
  return found;
}

bool Scanner::accept_word(std::string_view expected) {
  const std::size_t start = at_;
  if (accept(expected) && at_word_end()) return true;
  at_ = start;
  return false;
}

void Scanner::expect(std::string_view expected) {
  if (!accept(expected)) throw SyntaxError{};
}

bool Scanner::at_word_end() {
  const int c = peek();
  if (c == '<' || c == '>') return !looks_at("<(") && !looks_at(">(");
  return c == kEnd || contains(" \t\n;&|()", static_cast<char>(c)) || looks_at("\r\n");
}

std::string_view Scanner::take_while(bool (*belongs)(char)) {
  const std::size_t start = at_;
  std::size_t end = at_;
  while (peek() != kEnd && belongs(text_[at_])) end = ++at_;
  at_ = end;
  const std::string_view taken = text_.substr(start, end - start);
  return contains(taken, '\n') ? keep(replace_all(taken, "\\\n", "")) : taken;
}

void Scanner::skip_blanks() {
  while (peek() == ' ' || peek() == '\t' || looks_at("\r\n")) ++at_;
  if (peek() == '#') at_ = std::min(text_.find('\n', at_), text_.size());
}

void Scanner::skip_lines() {
  for (skip_blanks(); peek() == '\n'; skip_blanks()) newline();
}

bool Scanner::closes_as_arithmetic() const {
  std::size_t open = 0;
  for (std::size_t at = at_; at < text_.size(); ++at) {
    const char c = text_[at];
    if (c == '\\') ++at;
    if (c == '\'' || c == '"') at = std::min(text_.find(c, at + 1), text_.size());
    if (c == '(') check_depth(++open);
    if (c == ')' && open-- == 0) return text_.substr(at).starts_with("))");
  }
  return true;
}

void Scanner::check_depth(std::size_t more) const {
  if (depth_ + more > kMaxNesting) {
    throw LimitExceeded("The command's syntax is nested more than " + std::to_string(kMaxNesting) + " deep.");
  }
}

std::string_view Scanner::keep(std::string text) { return tree_.texts.emplace_front(std::move(text)); }

}  // namespace seatbelt::bash
