// The scanner's reading of reserved words, operators and simple commands.
#include <array>
#include <utility>

#include "shell/syntax/scanner.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

using Kind = Statement::Kind;

struct Opener {
  std::string_view word;
  Kind kind;
  std::string_view spelling;
};

/// Every `for` is spelled as a counting one, because only that may have braces for a body in the grammar.
constexpr std::array<Opener, 7> kOpeners{{{"{", Kind::group, "{"},
                                          {"if", Kind::conditional, "if"},
                                          {"while", Kind::while_loop, "while"},
                                          {"until", Kind::until_loop, "while"},
                                          {"for", Kind::for_loop, "for((; ;))"},
                                          {"select", Kind::for_loop, "for((; ;))"},
                                          {"case", Kind::selection, "case w in"}}};

struct Operator {
  std::string_view text;
  Link link;
};

constexpr std::array<Operator, 8> kOperators{{{"&&", Link::on_success},
                                              {"||", Link::on_failure},
                                              {"|&", Link::pipe},
                                              {"|", Link::pipe},
                                              {"&|", Link::background},
                                              {"&!\n", Link::background},
                                              {"&", Link::background},
                                              {";", Link::next}}};

constexpr std::array<Operator, 4> kClauseEnds{
    {{";;&", Link::test_next}, {";;", Link::next}, {";&", Link::fall_through}, {";|", Link::test_next}}};

Word bare_word(std::string_view text) { return {.parts = {{.text = text}}}; }

}  // namespace

List Scanner::line(std::string_view closer) {
  Line line;
  for (skip_blanks(); peek() != kEnd; skip_blanks()) {
    if (line.open == 0 && !closer.empty() && looks_at(closer)) break;
    if (peek() != '\n') {
      piece(line);
      continue;
    }
    newline();
    line.next.negated = false;
    if (line.open == 0 && !line.needs_command && closer.empty()) break;
  }
  if (line.needs_command) throw SyntaxError{};
  std::optional<List> statements = std::move(line.outline).nest();
  if (!statements) throw SyntaxError{};
  return std::move(*statements);
}

void Scanner::piece(Line& line) {
  if (continuation(line) || prefix(line) || opening(line)) return;
  const std::size_t start = at_;
  Statement statement = std::exchange(line.next, {});
  if (accept("((")) {
    statement.kind = Kind::arithmetic;
    statement.words.push_back(arithmetic("))"));
  } else if (accept_word("[[")) {
    test_words(statement);
  } else {
    simple_command(statement);
    if (statement.words.size() == 1 && accept("(")) {
      skip_blanks();
      expect(")");
      line.next.defines = statement.words[0].source;
      line.needs_command = true;
      return;
    }
    if (at_ == start) throw SyntaxError{};
  }
  ending(line, statement, start);
  line.outline.add_plain(std::move(statement));
}

bool Scanner::prefix(Line& line) {
  const std::size_t start = at_;
  if (accept_word("!")) {
    line.next.negated = !line.next.negated;
  } else if (accept_word("time")) {
    for (skip_blanks(); accept_word("-p") || accept_word("--");) skip_blanks();
    // With other options, or with nothing to time, it is left as a command.
    if (peek() == '-' || (at_word_end() && !contains("(<>", static_cast<char>(peek())))) at_ = start;
  } else if (accept_word("coproc")) {
    line.next.coprocess = line.needs_command = true;
    skip_blanks();
    const std::size_t name = at_;
    take_while(is_identifier_char);
    skip_blanks();
    if (!looks_at("{ ") && !looks_at("{\n") && !looks_at("(")) at_ = name;
  } else if (accept_word("function")) {
    skip_blanks();
    line.next.defines = word(true).source;
    line.needs_command = true;
    skip_blanks();
    if (!accept("()")) accept("( )");
  }
  return at_ != start;
}

bool Scanner::opening(Line& line) {
  const std::size_t start = at_;
  const auto open = [&](Kind kind, std::string_view spelling) {
    Statement statement = std::exchange(line.next, {});
    statement.kind = kind;
    ++line.open;
    check_depth(1);
    ++depth_;
    if (kind == Kind::for_loop) for_head(statement);
    if (kind == Kind::selection) {
      skip_blanks();
      statement.words.push_back(word());
      skip_lines();
      if (!accept_word("in")) throw SyntaxError{};
    }
    set_source(statement, start);
    line.outline.add_piece(spelling, std::move(statement));
    line.needs_command = false;
    if (kind == Kind::selection) case_patterns(line);
    return true;
  };
  if (peek() == '(') {
    const bool is_arithmetic = accept("((") && closes_as_arithmetic();
    at_ = start;
    return !is_arithmetic && accept("(") && open(Kind::subshell, "(");
  }
  for (const Opener& opener : kOpeners) {
    if (accept_word(opener.word)) return open(opener.kind, opener.spelling);
  }
  return false;
}

bool Scanner::continuation(Line& line) {
  const auto found = [&](bool is_there) {
    if (is_there && (line.needs_command || line.open == 0)) throw SyntaxError{};
    return is_there;
  };
  for (const std::string_view middle : {"then", "elif", "else", "do"}) {
    if (!found(accept_word(middle))) continue;
    line.outline.add_piece(middle);
    return true;
  }
  for (const std::string_view closer : {"fi", "done", "esac", "}", ")"}) {
    if (!found(closer == ")" ? accept(closer) : accept_word(closer))) continue;
    close(line, closer);
    return true;
  }
  for (const Operator& end : kClauseEnds) {
    if (!found(accept(end.text))) continue;
    line.outline.add_piece(";;", {.link = end.link});
    case_patterns(line);
    return true;
  }
  return false;
}

void Scanner::close(Line& line, std::string_view spelling) {
  --line.open;
  --depth_;
  Statement end;
  ending(line, end, at_);
  line.outline.add_piece(std::string(spelling) + ";", std::move(end));
}

void Scanner::for_head(Statement& statement) {
  skip_blanks();
  if (accept("((")) {
    statement.kind = Kind::counting_loop;
    for (const std::string_view closer : {";", ";", "))"}) statement.words.push_back(arithmetic(closer));
  } else {
    statement.words.push_back(bare_word(take_while(is_identifier_char)));
    skip_lines();
    if (accept_word("in")) {
      for (skip_blanks(); !at_word_end(); skip_blanks()) statement.words.push_back(word());
    } else {
      statement.words.push_back({.parts = {{.kind = Part::Kind::parameter, .quoted = true, .text = "@"}}});
    }
  }
  skip_blanks();
  accept(";");
}

void Scanner::case_patterns(Line& line) {
  skip_lines();
  if (accept_word("esac")) return close(line, "esac");
  Statement patterns;
  accept("(");
  do {
    skip_blanks();
    patterns.words.push_back(word());
    skip_blanks();
  } while (accept("|"));
  expect(")");
  line.outline.add_piece("w)", std::move(patterns));
}

void Scanner::test_words(Statement& statement) {
  statement.kind = Kind::test;
  for (skip_lines(); !accept_word("]]"); skip_lines()) {
    const std::size_t start = at_;
    if (!statement.words.empty() && statement.words.back().bare() == "=~") {
      statement.words.push_back(stretch({.stops = " \t\n;&)", .nests = '('}));
    } else if (accept_word("!") || accept("&&") || accept("||")) {
      statement.words.push_back(bare_word(text_.substr(start, at_ - start)));
    } else if (at_word_end() && contains("()<>", static_cast<char>(peek()))) {
      statement.words.push_back(bare_word(text_.substr(at_++, 1)));
    } else {
      statement.words.push_back(word());
    }
  }
}

void Scanner::simple_command(Statement& statement) {
  for (;; skip_blanks()) {
    if (redirection(statement)) continue;
    if (at_word_end()) return;
    if (!statement.words.empty()) {
      statement.words.push_back(word());
      continue;
    }
    Assignment read = assignment_or_word(false);
    if (read.name.empty()) {
      statement.words.push_back(std::move(read.value));
    } else {
      statement.assignments.push_back(std::move(read));
    }
  }
}

void Scanner::ending(Line& line, Statement& statement, std::size_t start) {
  std::size_t end = at_;
  for (skip_blanks(); redirection(statement); skip_blanks()) end = at_;
  if (statement.kind == Kind::simple && end > start && statement.redirections.empty()) {
    const Word& last = statement.words.empty() ? statement.assignments.back().value : statement.words.back();
    end = static_cast<std::size_t>(last.source.data() - text_.data()) + last.source.size();
  }
  while (end > start && contains(kBlanks, text_[end - 1])) --end;
  std::swap(at_, end);
  set_source(statement, start);
  at_ = end;

  line.needs_command = false;
  if (peek() == '(') throw SyntaxError{};
  for (const Operator& clause_end : kClauseEnds) {
    if (looks_at(clause_end.text)) return;
  }
  for (const Operator& link : kOperators) {
    if (!accept(link.text)) continue;
    if (link.text.ends_with('\n')) --at_;
    statement.link = link.link;
    line.needs_command = link.link != Link::next && link.link != Link::background;
    return;
  }
}

}  // namespace seatbelt::bash
