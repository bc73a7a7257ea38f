// One pass over bash text by bash's own lexical rules. It reads words, redirections and
// here-documents, and leaves the nesting of statements to Outline. Code that zsh may run, and would
// read differently, gets a second pass by zsh's rules.
#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/bash/syntax/ast.hpp"
#include "analysis/bash/syntax/outline.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"

namespace seatbelt::bash {

class Scanner {
 public:
  Scanner(std::string_view text, Ast& tree, bool may_be_zsh)
      : text_(text), tree_(tree), may_be_zsh_(may_be_zsh) {}

  /// These three read all of the text, as Grammar describes.
  List whole_script();
  Word whole_word();
  Word whole_text();

 private:
  struct SyntaxError {};
  static constexpr int kEnd = -1;

  /// How a stretch of a word is read.
  struct Mode {
    /// The characters that end it.
    std::string_view stops;
    /// It stands between double quotes, or is read as if it did.
    bool quoted = false;
    /// An opening bracket: up to its match, nothing ends the stretch.
    char nests = 0;
    /// Quotation marks in it are ordinary text.
    bool is_document = false;
  };
  struct PendingDocument {
    std::string delimiter;
    bool expands = false;
    bool strips_tabs = false;
    std::shared_ptr<Word> body;
  };
  /// A line of statements that is being read; it goes on while one of them is open.
  struct Line {
    Outline outline;
    std::size_t open = 0;
    bool needs_command = false;
    /// No operator or newline has followed the last statement.
    bool is_unended = false;
    /// What `!`, `coproc` and `name()` have said of the statement that comes next.
    Statement next;
  };

  /// The first line that zsh may read differently: where it starts, and how many statements precede it.
  struct Parting {
    std::size_t offset = 0;
    std::size_t statements = 0;
  };

  // Characters. All but `text_` itself skip line continuations.
  int peek();
  /// Spares most tries a call, as a statement is tried for some forty words and operators.
  bool may_start(std::string_view expected) const {
    return at_ < text_.size() && (text_[at_] == expected[0] || text_[at_] == '\\');
  }
  bool accept(std::string_view expected) { return may_start(expected) && take_all(expected); }
  bool take_all(std::string_view expected);
  bool looks_at(std::string_view expected);
  bool accept_word(std::string_view expected);
  bool looks_at_any(std::string_view words);
  void expect(std::string_view expected);
  bool at_word_end();
  std::string_view take_while(bool (*belongs)(char));
  /// Blanks and a comment.
  void skip_blanks();
  void skip_lines();
  /// Whether the `((` that was just read is arithmetic, and not two subshells.
  bool closes_as_arithmetic() const;
  void check_depth(std::size_t more) const;
  std::string_view keep(std::string text);
  template <class Node>
  void set_source(Node& node, std::size_t start) const {
    node.source = text_.substr(start, at_ - start);
    node.span = span_from(start);
  }
  /// Where the text from `start` up to here stands in the code.
  Span span_from(std::size_t start) const;
  /// For `text`, which is what was read from `start` on, perhaps without some tabs or backslashes.
  Scanner inner(std::string_view text, std::size_t start) const;
  Statement unparsed_from(std::size_t start) const;

  // Statements.
  List lines(std::optional<Parting>& parting);
  /// With a closer, it goes on up to that and not to the end of the line.
  List line(std::string_view closer = {});
  void piece(Line& line);
  bool prefix(Line& line);
  bool opening(Line& line);
  bool continuation(Line& line);
  void for_head(Statement& statement);
  void for_values(Statement& statement);
  void case_patterns(Line& line);
  void close(Line& line, std::string_view spelling);
  void test_words(Statement& statement);
  void simple_command(Statement& statement);
  void ending(Line& line, Statement& statement, std::size_t start);

  // zsh's compound statements. Their short forms do not fit bash's grammar, so they are nested here.
  bool zsh_compound(Line& line);
  List block(Line& line, const std::function<bool()>& is_end);
  List block_before(std::string_view closers);
  List block_through(std::string_view closer);
  List condition();
  /// These say whether the statement has a closing word; otherwise its last command has ended it.
  bool short_body(Statement& statement);
  bool loop_body(Statement& statement);
  bool branches(Statement& statement);
  void zsh_for_head(Statement& statement);
  void repeat_head(Statement& statement);
  void anonymous_function(Statement& statement);

  // Redirections.
  bool redirection(Statement& statement);
  void await_document(Redirection& redirection, bool strips_tabs);
  /// Takes a newline, and the here-documents that wait for it.
  void newline();
  std::string_view document_text(const PendingDocument& document);

  // Words.
  Word word(bool is_command_name = false);
  void word_parts(Word& word, bool is_command_name);
  /// Reads an assignment, or else a word, which becomes the value of one without a name or subscript.
  Assignment assignment_or_word(bool in_array);
  Part array();
  Word stretch(const Mode& mode);
  void parts(Word& word, const Mode& mode);
  void backslash(Word& word, const Mode& mode);
  void single_quotes(Word& word);
  void double_quotes(Word& word);
  void escape_quotes(Word& word);

  // Expansions.
  void dollar(Word& word, const Mode& mode);
  Part substitution(Part::Kind kind, bool quoted, std::string_view closer = ")");
  Part backticks(const Mode& mode);
  Word arithmetic(std::string_view closer);
  Part braced_parameter(bool quoted);
  bool zsh_parameter(Word& word, const Mode& mode);
  void zsh_flags(Inside& inside);
  std::string_view parameter_name(bool braced);
  void parameter_operation(Inside& inside, bool quoted);

  std::string_view text_;
  Ast& tree_;
  bool may_be_zsh_;
  /// This is the pass by zsh's rules.
  bool is_zsh_ = false;
  /// Something was read that is valid in both shells, with different syntax.
  bool is_ambiguous_ = false;
  /// Where the text stands in the code, and how deeply.
  std::size_t offset_ = 0;
  std::size_t depth_ = 0;
  /// If the text was rewritten, every part of it has the span of the whole.
  std::optional<Span> whole_span_;
  std::size_t at_ = 0;
  bool in_substitution_ = false;
  std::vector<PendingDocument> pending_;
};

namespace {

// The scanner's entry points, and its reading of single characters.

using Kind = Statement::Kind;

/// A shell may go on after a syntax error, so the lines after it are read too.
constexpr int kMostErrors = 16;

void append(List& statements, List more) {
  if (statements.empty()) std::swap(statements, more);
  std::move(more.begin(), more.end(), std::back_inserter(statements));
}

/// Drops the statements from the first syntax error on, and says whether there was one.
bool cut_at_error(List& statements) {
  const auto error = std::ranges::find(statements, Statement::Kind::unparsed, &Statement::kind);
  const bool has_error = error != statements.end();
  statements.erase(error, statements.end());
  return has_error;
}

}  // namespace

Ast parse(std::string code, Grammar grammar, bool may_be_zsh) {
  Ast tree;
  Scanner scanner(tree.texts.emplace_front(std::move(code)), tree, may_be_zsh);
  if (grammar == Grammar::script) {
    tree.statements = scanner.whole_script();
  } else {
    tree.statements.emplace_back().words.push_back(grammar == Grammar::word ? scanner.whole_word()
                                                                            : scanner.whole_text());
  }
  return tree;
}

List Scanner::whole_script() {
  accept(kByteOrderMark);
  std::optional<Parting> parting;
  List statements = lines(parting);
  if (!parting || !may_be_zsh_ || is_zsh_) return statements;

  const auto parted = statements.begin() + static_cast<std::ptrdiff_t>(parting->statements);
  List as_bash(std::make_move_iterator(parted), std::make_move_iterator(statements.end()));
  statements.erase(parted, statements.end());
  at_ = parting->offset;
  is_zsh_ = true;
  Statement both{.kind = Kind::dialects};
  both.clauses.push_back({.body = lines(parting)});
  set_source(both, parting->offset);
  // If zsh rejects it too, the bash reading follows in full, with its errors.
  if (!cut_at_error(both.clauses[0].body)) {
    cut_at_error(as_bash);
    if (!as_bash.empty()) both.clauses.push_back({.body = std::exchange(as_bash, {})});
  }
  if (!both.clauses[0].body.empty()) statements.push_back(std::move(both));
  append(statements, std::move(as_bash));
  return statements;
}

List Scanner::lines(std::optional<Parting>& parting) {
  List statements;
  const std::size_t depth = depth_;
  for (int errors = 0; peek() != kEnd;) {
    const std::size_t start = at_;
    const std::size_t count = statements.size();
    try {
      append(statements, line());
    } catch (const SyntaxError&) {
      const std::size_t line_end = text_.find('\n', std::max(at_, start + 1) - 1);
      at_ = ++errors == kMostErrors || line_end == text_.npos ? text_.size() : line_end + 1;
      statements.push_back(unparsed_from(start));
      depth_ = depth;
      in_substitution_ = false;
      pending_.clear();
    }
    if (!parting && (errors > 0 || is_ambiguous_)) parting = {start, count};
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
  Scanner scanner(text, tree_, may_be_zsh_);
  scanner.is_zsh_ = is_zsh_;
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

inline int Scanner::peek() {
  while (at_ + 1 < text_.size() && text_[at_] == '\\' && text_[at_ + 1] == '\n') at_ += 2;
  return at_ < text_.size() ? static_cast<unsigned char>(text_[at_]) : kEnd;
}

bool Scanner::take_all(std::string_view expected) {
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

inline bool Scanner::looks_at(std::string_view expected) {
  const std::size_t start = at_;
  const bool found = accept(expected);
  at_ = start;
  return found;
}

inline bool Scanner::accept_word(std::string_view expected) {
  const std::size_t start = at_;
  if (accept(expected) && at_word_end()) return true;
  at_ = start;
  return false;
}

bool Scanner::looks_at_any(std::string_view words) {
  const std::size_t start = at_;
  const bool found = std::ranges::any_of(split_words(words), [&](auto word) { return accept_word(word); });
  at_ = start;
  return found;
}

void Scanner::expect(std::string_view expected) {
  if (!accept(expected)) throw SyntaxError{};
}

bool Scanner::at_word_end() {
  const int c = peek();
  if (c == ' ' || is_identifier_char(static_cast<char>(c))) return c == ' ';
  if (c == '<' || c == '>') return !looks_at("<(") && !looks_at(">(");
  // To zsh, a brace that ends a word closes a group.
  if (is_zsh_ && c == '}') return at_ + 1 == text_.size() || contains(" \t\r\n;&|)<>", text_[at_ + 1]);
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

namespace {

// The scanner's reading of reserved words, operators and simple commands.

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

constexpr std::array<Operator, 6> kOperators{{{"&&", Link::on_success},
                                              {"||", Link::on_failure},
                                              {"|&", Link::pipe},
                                              {"|", Link::pipe},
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
  if (continuation(line) || (is_zsh_ && zsh_compound(line)) || prefix(line) || opening(line)) return;
  const std::size_t start = at_;
  is_ambiguous_ = is_ambiguous_ || peek() == '{' || looks_at("repeat ") || looks_at("repeat\t");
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
      if (!accept_word("in") && !(is_zsh_ && accept("{"))) throw SyntaxError{};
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
    // zsh's groups are not nested by the outline, so there a brace can only end a `case`.
    close(line, is_zsh_ && closer == "}" ? "esac" : closer);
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
    for_values(statement);
  }
  skip_blanks();
  accept(";");
}

void Scanner::for_values(Statement& statement) {
  skip_lines();
  if (accept_word("in")) {
    for (skip_blanks(); !at_word_end(); skip_blanks()) statement.words.push_back(word());
  } else {
    statement.words.push_back({.parts = {{.kind = Part::Kind::parameter, .quoted = true, .text = "@"}}});
  }
}

void Scanner::case_patterns(Line& line) {
  skip_lines();
  if (accept_word("esac") || (is_zsh_ && accept_word("}"))) return close(line, "esac");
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
    const bool opens_group = is_zsh_ && !statement.words.empty() && peek() == '(' && !looks_at("()");
    if (at_word_end() && !opens_group) return;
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
  line.is_unended = true;
  if (peek() == '(') throw SyntaxError{};
  for (const Operator& clause_end : kClauseEnds) {
    if (looks_at(clause_end.text)) return;
  }
  for (const Operator& link : kOperators) {
    if (!accept(link.text)) continue;
    if (is_zsh_ && link.link == Link::background && !accept("|")) accept("!");
    line.is_unended = false;
    statement.link = link.link;
    line.needs_command = link.link != Link::next && link.link != Link::background;
    return;
  }
}

// The scanner's reading of zsh's compound statements.

bool Scanner::zsh_compound(Line& line) {
  if (!line.needs_command && accept(";")) return true;
  const std::size_t start = at_;
  const bool is_anonymous = accept("()") || (accept_word("function") && (skip_blanks(), peek() == '{'));
  if (!is_anonymous) at_ = start;
  if (!is_anonymous && peek() != '{' && !looks_at_any("if while until for foreach select repeat"))
    return false;

  Statement statement = std::exchange(line.next, {});
  check_depth(1);
  ++depth_;
  bool is_closed = true;
  if (is_anonymous) {
    anonymous_function(statement);
  } else if (accept("{")) {
    statement.kind = Kind::group;
    statement.clauses.push_back({.body = block_through("}")});
    skip_blanks();
    if (accept_word("always")) {
      skip_lines();
      expect("{");
      statement.clauses.push_back({.body = block_through("}")});
    }
  } else if (accept_word("if")) {
    is_closed = branches(statement);
  } else if (accept_word("foreach")) {
    zsh_for_head(statement);
    statement.clauses.push_back({.body = block_through("end")});
  } else {
    const std::string_view keyword = take_while(is_letter);
    if (keyword == "while" || keyword == "until") {
      statement.kind = keyword == "while" ? Kind::while_loop : Kind::until_loop;
      statement.clauses.push_back({.body = condition()});
    } else {
      keyword == "repeat" ? repeat_head(statement) : zsh_for_head(statement);
    }
    is_closed = loop_body(statement);
  }
  --depth_;
  set_source(statement, start);
  line.needs_command = line.is_unended = false;
  if (is_closed) ending(line, statement, start);
  line.outline.add_plain(std::move(statement));
  return true;
}

List Scanner::block(Line& line, const std::function<bool()>& is_end) {
  for (skip_blanks(); peek() != kEnd && (line.open > 0 || line.needs_command || !is_end()); skip_blanks()) {
    if (peek() == '\n') {
      newline();
      line.is_unended = false;
    } else {
      piece(line);
    }
  }
  std::optional<List> statements = std::move(line.outline).nest();
  if (!statements || line.needs_command) throw SyntaxError{};
  return std::move(*statements);
}

List Scanner::block_before(std::string_view closers) {
  Line line;
  return block(line, [&] { return looks_at_any(closers); });
}

List Scanner::block_through(std::string_view closer) {
  List statements = block_before(closer);
  expect(closer);
  return statements;
}

List Scanner::condition() {
  Line line;
  return block(line, [&] { return looks_at_any("then do") || (line.is_unended && peek() != '\n'); });
}

bool Scanner::short_body(Statement& statement) {
  if (accept("{")) {
    statement.clauses.push_back({.body = block_through("}")});
    return true;
  }
  Line line{.needs_command = true};
  List& body = statement.clauses.emplace_back(Clause{.body = block(line, [] { return true; })}).body;
  if (body.empty()) throw SyntaxError{};
  statement.link = std::exchange(body.back().link, Link::next);
  return false;
}

bool Scanner::loop_body(Statement& statement) {
  for (skip_lines(); accept(";");) skip_lines();
  if (!accept_word("do")) return short_body(statement);
  statement.clauses.push_back({.body = block_through("done")});
  return true;
}

bool Scanner::branches(Statement& statement) {
  statement.kind = Kind::conditional;
  bool needs_fi = false;
  do {
    statement.clauses.push_back({.body = condition()});
    needs_fi = accept_word("then");
    if (needs_fi) statement.clauses.push_back({.body = block_before("elif else fi")});
    if (!needs_fi && !short_body(statement)) return false;
    skip_blanks();
  } while (accept_word("elif"));
  if (accept_word("else")) {
    skip_lines();
    if (!needs_fi && peek() == '{') return short_body(statement);
    statement.clauses.push_back({.body = block_through("fi")});
  } else if (needs_fi) {
    expect("fi");
  }
  return true;
}

void Scanner::zsh_for_head(Statement& statement) {
  statement.kind = Kind::for_loop;
  skip_blanks();
  if (looks_at("((")) return for_head(statement);
  statement.words.push_back(bare_word(take_while(is_identifier_char)));
  for (skip_blanks(); is_identifier_char(static_cast<char>(peek())) && !looks_at_any("in do"); skip_blanks())
    statement.assignments.push_back({.name = take_while(is_identifier_char)});
  if (!accept("(")) return for_values(statement);
  for (skip_lines(); !accept(")"); skip_lines()) statement.words.push_back(word());
}

/// It counts down a variable of its own.
void Scanner::repeat_head(Statement& statement) {
  statement.kind = Kind::counting_loop;
  const std::string counter = "_repeat" + std::to_string(offset_ + at_);
  skip_blanks();
  Word start = word();
  start.parts.insert(start.parts.begin(), {.text = keep(counter + "=")});
  Word test = bare_word(keep(counter + "-- > 0"));
  test.source = test.bare();
  statement.words = {std::move(start), std::move(test), bare_word("0")};
}

/// It becomes a group that defines a function and calls it.
void Scanner::anonymous_function(Statement& statement) {
  constexpr std::string_view kName = "(anon)";
  skip_lines();
  const std::size_t start = at_;
  Statement function{.kind = Kind::group, .defines = kName};
  Statement call{.words = {{.parts = {{.quoted = true, .text = kName}}}}};
  const bool takes_words = short_body(function);
  set_source(function, start);
  skip_blanks();
  if (takes_words) simple_command(call);
  set_source(call, start);
  statement.kind = Kind::group;
  statement.clauses.push_back({.body = {std::move(function), std::move(call)}});
}

namespace {

// The scanner's reading of words, quotes and assignments.

constexpr std::string_view kWordEnds = " \t\n\r;&|()<>";

/// Joins the text to the part before it, if that is of its kind and touches it in the source.
void add_text(Word& word, std::string_view text, bool quoted) {
  if (!word.parts.empty()) {
    Part& last = word.parts.back();
    if (last.kind == Part::Kind::text && last.quoted == quoted &&
        last.text.data() + last.text.size() == text.data()) {
      last.text = {last.text.data(), last.text.size() + text.size()};
      return;
    }
  }
  word.parts.push_back({.quoted = quoted, .text = text});
}

/// Drops a brace that ends the word and matches none in it, and says whether there was one.
bool drop_closing_brace(Word& word) {
  const auto is_bare = [](const Part& part) { return part.kind == Part::Kind::text && !part.quoted; };
  if (word.parts.empty() || !is_bare(word.parts.back()) || !word.parts.back().text.ends_with('}'))
    return false;
  std::ptrdiff_t open = 0;
  for (const Part& part : word.parts) {
    if (is_bare(part)) open += std::ranges::count(part.text, '{') - std::ranges::count(part.text, '}');
  }
  if (open < 0) word.parts.back().text.remove_suffix(1);
  return open < 0;
}

char closer_of(char opener) { return opener == '(' ? ')' : ']'; }

}  // namespace

Word Scanner::word(bool is_command_name) {
  if (at_word_end() && (!is_zsh_ || peek() != '(')) throw SyntaxError{};
  const std::size_t start = at_;
  Word word;
  // zsh's `=(...)` differs from `<(...)` only in using a file.
  if (may_be_zsh_ && accept("=(")) word.parts.push_back(substitution(Part::Kind::input_process, false));
  word_parts(word, is_command_name);
  set_source(word, start);
  return word;
}

void Scanner::word_parts(Word& word, bool is_command_name) {
  for (;;) {
    parts(word, {.stops = kWordEnds});
    if (accept("<(")) {
      word.parts.push_back(substitution(Part::Kind::input_process, false));
    } else if (accept(">(")) {
      word.parts.push_back(substitution(Part::Kind::output_process, false));
    } else if (!at_word_end()) {
      add_text(word, text_.substr(at_++, 1), false);
    } else if (peek() != '(' || is_command_name) {
      if (is_zsh_ && drop_closing_brace(word)) --at_;
      return;
    } else if (text_[at_ - 1] == '=') {
      word.parts.push_back(array());
    } else {
      // An extended glob, or one of zsh's qualifiers.
      add_text(word, text_.substr(at_++, 1), false);
      parts(word, {.stops = ")", .nests = '('});
      expect(")");
      add_text(word, text_.substr(at_ - 1, 1), false);
    }
  }
}

Assignment Scanner::assignment_or_word(bool in_array) {
  const std::size_t start = at_;
  Assignment result;
  if (!in_array) result.name = take_while(is_identifier_char);
  const bool may_assign = in_array ? peek() == '[' : is_identifier(result.name);
  if (may_assign && accept("[")) {
    result.subscript = stretch({.stops = "]", .nests = '['});
    expect("]");
  }
  result.appends = may_assign && accept("+=");
  if (result.appends || (may_assign && accept("="))) {
    const std::size_t value_start = at_;
    word_parts(result.value, false);
    set_source(result.value, value_start);
    return result;
  }
  if (!result.subscript) {
    at_ = start;
    return {.value = word(!in_array)};
  }
  Word word{.parts = {{.text = result.name}, {.text = "["}}};
  word.parts.insert(word.parts.end(), result.subscript->parts.begin(), result.subscript->parts.end());
  word.parts.push_back({.text = "]"});
  word_parts(word, !in_array);
  set_source(word, start);
  return {.value = std::move(word)};
}

Part Scanner::array() {
  const std::size_t start = at_++;
  auto inside = std::make_shared<Inside>();
  check_depth(1);
  ++depth_;
  for (skip_lines(); !accept(")"); skip_lines()) inside->elements.push_back(assignment_or_word(true));
  --depth_;
  return {.kind = Part::Kind::array, .text = text_.substr(start, at_ - start), .inside = std::move(inside)};
}

Word Scanner::stretch(const Mode& mode) {
  const std::size_t start = at_;
  Word word;
  parts(word, mode);
  set_source(word, start);
  return word;
}

void Scanner::parts(Word& word, const Mode& mode) {
  check_depth(0);
  ++depth_;
  std::size_t open = 0;
  // In "${x:-'...'}" single quotes are text and substitutions run, yet they hide a closing brace.
  bool hidden = false;
  const auto is_inert = [whole_document = mode.is_document && mode.stops.empty()](char c) {
    return whole_document ? c != '\\' && c != '$' && c != '`' : is_identifier_char(c);
  };
  while (peek() != kEnd) {
    const char c = text_[at_];
    if (is_inert(c)) {
      const std::size_t start = at_;
      while (at_ < text_.size() && is_inert(text_[at_])) ++at_;
      add_text(word, text_.substr(start, at_ - start), mode.quoted);
    } else if (open == 0 && !hidden && contains(mode.stops, c)) {
      break;
    } else if (c == '\\') {
      backslash(word, mode);
    } else if (c == '$') {
      dollar(word, mode);
    } else if (c == '`') {
      word.parts.push_back(backticks(mode));
    } else if (c == '"' && !mode.is_document && !hidden) {
      double_quotes(word);
    } else if (c == '\'' && !mode.quoted) {
      single_quotes(word);
    } else if (!mode.quoted && mode.stops == "}" && accept("<(")) {
      word.parts.push_back(substitution(Part::Kind::input_process, false));
    } else {
      if (c == '\'' && mode.stops == "}") hidden = !hidden && text_.find('\'', at_ + 1) != text_.npos;
      if (mode.nests != 0 && c == mode.nests) ++open;
      if (open > 0 && c == closer_of(mode.nests)) --open;
      add_text(word, text_.substr(at_++, 1), mode.quoted);
    }
  }
  --depth_;
}

void Scanner::backslash(Word& word, const Mode& mode) {
  const std::string_view next = text_.substr(at_ + 1, 1);
  const bool escapes = !next.empty() && (!mode.quoted || contains("$`\\", next) ||
                                         contains(mode.stops, next) || (next == "\"" && !mode.is_document));
  add_text(word, escapes ? next : text_.substr(at_, 1 + next.size()), true);
  at_ += 1 + next.size();
}

void Scanner::single_quotes(Word& word) {
  const std::size_t start = at_ + 1;
  at_ = std::min(text_.find('\'', start), text_.size());
  add_text(word, text_.substr(start, at_ - start), true);
  expect("'");
}

void Scanner::double_quotes(Word& word) {
  ++at_;
  if (peek() == '"') add_text(word, "", true);
  parts(word, {.stops = "\"", .quoted = true});
  expect("\"");
}

void Scanner::escape_quotes(Word& word) {
  const std::size_t start = ++at_;
  while (at_ < text_.size() && text_[at_] != '\'')
    at_ += text_[at_] == '\\' && at_ + 1 < text_.size() ? 2 : 1;
  word.parts.push_back(
      {.quoted = true, .text = keep(unescape(text_.substr(start, at_ - start), Escapes::quotes).text)});
  expect("'");
}

namespace {

// The scanner's reading of what starts with `$` or a backtick.

constexpr std::string_view kSpecialParameters = "@*#?-$!";

/// The operand of these is text that takes the parameter's place, and not a pattern.
constexpr std::array<std::string_view, 8> kFallbacks{":-", ":=", ":?", ":+", "-", "=", "?", "+"};
constexpr std::array<std::string_view, 4> kReplacements{"//", "/#", "/%", "/"};
constexpr std::array<std::string_view, 13> kOtherOperations{":#", "##", "#",  "%%", "%", "^^", "^",
                                                            ",,", ",",  "~~", "~",  "@", "*"};

}  // namespace

void Scanner::dollar(Word& word, const Mode& mode) {
  if (may_be_zsh_ && zsh_parameter(word, mode)) return;
  const std::string_view sign = text_.substr(at_++, 1);
  const bool allows_quotes = !mode.quoted || mode.stops == "}";
  const std::size_t start = at_;
  const bool is_arithmetic = accept("((") && closes_as_arithmetic();
  if (!is_arithmetic) at_ = start;
  if (is_arithmetic || accept("[")) {
    auto inside = std::make_shared<Inside>();
    inside->operands.push_back(arithmetic(is_arithmetic ? "))" : "]"));
    word.parts.push_back(
        {.kind = Part::Kind::arithmetic, .quoted = mode.quoted, .inside = std::move(inside)});
  } else if (accept("(")) {
    word.parts.push_back(substitution(Part::Kind::substitution, mode.quoted));
  } else if (accept("{ ") || accept("{\t") || accept("{\n") || accept("{|")) {
    // Since version 5.3, bash runs the commands in `${ ...; }`.

    word.parts.push_back(substitution(Part::Kind::substitution, mode.quoted, "}"));
  } else if (accept("{")) {
    word.parts.push_back(braced_parameter(mode.quoted));
  } else if (allows_quotes && peek() == '\'') {
    escape_quotes(word);
  } else if (allows_quotes && peek() == '"') {
    double_quotes(word);
  } else if (const std::string_view name = parameter_name(false); !name.empty()) {
    word.parts.push_back({.kind = Part::Kind::parameter, .quoted = mode.quoted, .text = name});
  } else {
    word.parts.push_back({.quoted = mode.quoted, .text = sign});
  }
}

Part Scanner::substitution(Part::Kind kind, bool quoted, std::string_view closer) {
  check_depth(1);
  ++depth_;
  std::vector<PendingDocument> outer = std::exchange(pending_, {});
  const bool was_inside = std::exchange(in_substitution_, true);
  auto inside = std::make_shared<Inside>();
  inside->statements = line(closer);
  expect(closer);
  in_substitution_ = was_inside;
  outer.insert(outer.begin(), pending_.begin(), pending_.end());
  pending_ = std::move(outer);
  --depth_;
  return {.kind = kind, .quoted = quoted, .inside = std::move(inside)};
}

Part Scanner::backticks(const Mode& mode) {
  const std::size_t start = ++at_;
  const std::string_view escaped = mode.stops == "\"" ? "$`\\\"" : "$`\\";
  std::string code;
  for (; peek() != '`'; ++at_) {
    if (peek() == kEnd) throw SyntaxError{};
    if (text_[at_] == '\\' && at_ + 1 < text_.size() && contains(escaped, text_[at_ + 1])) ++at_;
    code += text_[at_];
  }
  auto inside = std::make_shared<Inside>();
  inside->statements = inner(keep(std::move(code)), start).whole_script();
  ++at_;
  return {.kind = Part::Kind::substitution, .quoted = mode.quoted, .inside = std::move(inside)};
}

Word Scanner::arithmetic(std::string_view closer) {
  Word word = stretch({.stops = closer.substr(0, 1), .quoted = true, .nests = closer == "]" ? '[' : '('});
  expect(closer);
  return word;
}

std::string_view Scanner::parameter_name(bool braced) {
  if (peek() == kEnd) return {};
  const char first = text_[at_];
  if (contains(kSpecialParameters, first) || (is_digit(first) && !braced)) return text_.substr(at_++, 1);
  return take_while(is_digit(first) ? is_digit : is_identifier_char);
}

/// zsh needs no braces around `$#a`, `$=a`, `$a[1]` and `$a:h`. Adds its reading, then bash's.
bool Scanner::zsh_parameter(Word& word, const Mode& mode) {
  const std::size_t start = at_;
  std::string_view rest = text_.substr(start + 1);
  const auto take = [&](const auto& belongs) {
    const std::string_view taken(rest.begin(), std::ranges::find_if_not(rest, belongs));
    rest.remove_prefix(taken.size());
    return taken;
  };
  // What is taken must not change where bash ends the word.
  const auto is_inert = [&](char c) {
    return !contains(mode.stops, c) && !contains(" \t\n;&|<>()[]{}'\"`\\", c);
  };
  const std::string_view signs = take([](char c) { return contains("#=~^+", c); });
  const bool is_special = rest.starts_with('@') || rest.starts_with('*');
  const std::string_view name =
      is_special ? std::exchange(rest, rest.substr(1)).substr(0, 1) : take(is_identifier_char);
  if (!is_identifier(name) && (!signs.empty() || !(is_special || parse_integer(name)))) return false;
  const std::string_view after_name = rest;
  std::string_view subscript;
  if (rest.starts_with('[') && !is_digit(name[0])) {
    rest.remove_prefix(1);
    subscript = take(is_inert);
    if (subscript.empty() || !rest.starts_with(']')) subscript = {};
    rest = after_name.substr(subscript.empty() ? 0 : subscript.size() + 2);
  }
  const std::string_view tail =
      rest.starts_with(':') ? take([&](char c) { return c != '$' && is_inert(c); }) : rest.substr(0, 0);
  std::string_view unread = tail;
  while (take_modifier(unread, false)) {
  }
  if (signs.empty() && unread.data() == after_name.data()) return false;

  auto inside = std::make_shared<Inside>();
  inside->prefix = contains(signs, '#') ? '#' : 0;
  inside->flags = replace_all(signs, "#", "");
  inside->modifiers = tail.substr(0, tail.size() - unread.size());
  if (!subscript.empty()) inside->subscript = inner(subscript, start).whole_text();
  word.parts.push_back(
      {.kind = Part::Kind::zsh_parameter, .quoted = mode.quoted, .text = name, .inside = inside});
  const std::size_t first = word.parts.size();
  at_ = static_cast<std::size_t>(unread.data() - text_.data());
  Scanner as_bash = inner(text_.substr(start, at_ - start), start);
  as_bash.may_be_zsh_ = false;
  as_bash.parts(word, {.quoted = mode.quoted});
  // The empty part keeps the text that follows from joining the last one.
  word.parts.emplace_back();
  inside->replaced_parts = word.parts.size() - first;
  return true;
}

void Scanner::zsh_flags(Inside& inside) {
  if (accept("(")) {
    inside.flags = stretch({.stops = ")", .quoted = true, .nests = '(', .is_document = true}).source;
    expect(")");
  }
  inside.flags += take_while([](char c) { return contains("=~^+", c); });
}

Part Scanner::braced_parameter(bool quoted) {
  auto inside = std::make_shared<Inside>();
  zsh_flags(*inside);
  if ((peek() == '#' || peek() == '!') && !looks_at("#}") && !looks_at("!}") && !looks_at("#:"))
    inside->prefix = text_[at_++];
  if (looks_at("${") || looks_at("$(") || peek() == '"') {
    check_depth(1);
    ++depth_;
    Word& nested = inside->nested.emplace();
    peek() == '"' ? double_quotes(nested) : dollar(nested, {.quoted = quoted});
    --depth_;
  }
  const std::string_view name = inside->nested ? "" : parameter_name(true);
  if (accept("[")) {
    inside->subscript = stretch({.stops = "]", .nests = '['});
    expect("]");
  }
  const std::size_t operation = at_;
  if (peek() != '}') parameter_operation(*inside, quoted);
  std::string_view rest = text_.substr(operation, at_ - operation);
  while (take_modifier(rest, true)) {
  }
  if (rest.empty()) inside->modifiers = text_.substr(operation, at_ - operation);
  expect("}");
  return {.kind = Part::Kind::parameter, .quoted = quoted, .text = name, .inside = std::move(inside)};
}

void Scanner::parameter_operation(Inside& inside, bool quoted) {
  const auto accept_any = [&](const auto& operations) {
    for (const std::string_view operation : operations) {
      if (accept(operation)) return inside.operation = operation, true;
    }
    return false;
  };
  if (accept_any(kFallbacks)) {
    inside.operands.push_back(stretch({.stops = "}", .quoted = quoted}));
  } else if (accept_any(kReplacements)) {
    // In `${x///}` the pattern is the slash.
    const bool starts_with_slash = inside.operation == "//" && accept("/");
    Word& pattern = inside.operands.emplace_back(stretch({.stops = "/}"}));
    if (starts_with_slash) pattern.parts.insert(pattern.parts.begin(), {.text = "/"});
    if (accept("/")) inside.operands.push_back(stretch({.stops = "}"}));
  } else if (!looks_at(":#") && accept(":")) {
    inside.operation = ":";
    inside.operands.push_back(stretch({.stops = ":}", .quoted = true, .nests = '('}));
    if (accept(":")) inside.operands.push_back(stretch({.stops = "}", .quoted = true}));
  } else {
    accept_any(kOtherOperations);
    inside.operands.push_back(stretch({.stops = "}"}));
  }
}

namespace {

/// The scanner's reading of redirections and here-documents.
struct Arrow {
  std::string_view text;
  Redirection::Kind kind;
  int descriptor;
  bool with_errors = false;
};

constexpr std::array<Arrow, 12> kArrows{{{"<<<", Redirection::Kind::string, 0},
                                         {"<<-", Redirection::Kind::document, 0},
                                         {"<<", Redirection::Kind::document, 0},
                                         {"<>", Redirection::Kind::read_write, 0},
                                         {"<&", Redirection::Kind::duplicate, 0},
                                         {"<", Redirection::Kind::read, 0},
                                         {">>", Redirection::Kind::append, 1},
                                         {">&", Redirection::Kind::duplicate, 1, true},
                                         {">|", Redirection::Kind::write, 1},
                                         {">", Redirection::Kind::write, 1},
                                         {"&>>", Redirection::Kind::append, 1, true},
                                         {"&>", Redirection::Kind::write, 1, true}}};

constexpr std::size_t kLongestDescriptor = 9;

/// The word without its quotes. Nothing in a delimiter is expanded.
std::string delimiter_of(const Word& word) {
  std::string delimiter;
  for (const Part& part : word.parts) {
    if (part.kind != Part::Kind::text) {
      delimiter = word.source;
      std::erase_if(delimiter, [](char c) { return contains("'\"\\", c); });
      break;
    }
    delimiter += part.text;
  }
  return delimiter;
}

bool is_continued(std::string_view line) {
  return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

}  // namespace

bool Scanner::redirection(Statement& statement) {
  const std::size_t start = at_;
  const std::string_view number = take_while(is_digit);
  std::string_view variable;
  if (number.empty() && accept("{")) {
    variable = take_while(is_identifier_char);
    if (!is_identifier(variable) || !accept("}")) at_ = start;
  }
  const bool is_arrow = peek() == '<' || peek() == '>' ? at_word_end() : at_ == start && looks_at("&>");
  if (!is_arrow || number.size() > kLongestDescriptor) {
    at_ = start;
    return false;
  }
  const Arrow& arrow = *std::find_if(kArrows.begin(), kArrows.end(), [&](auto& a) { return accept(a.text); });
  if (contains(arrow.text, '>')) {
    // zsh may put `&` last in `>>&`, and `!` or `|` after any arrow that writes.
    is_ambiguous_ = is_ambiguous_ || peek() == '!';
    if (is_zsh_ && arrow.text == ">>") accept("&");
    if (is_zsh_ && !accept("!")) accept("|");
  }
  skip_blanks();
  Redirection& added = statement.redirections.emplace_back(
      Redirection{.kind = arrow.kind,
                  .descriptor = static_cast<int>(parse_integer(number).value_or(arrow.descriptor)),
                  .with_errors = arrow.with_errors,
                  .variable = variable,
                  .target = std::make_shared<Word>(word())});
  if (arrow.kind == Redirection::Kind::document) await_document(added, arrow.text == "<<-");
  return true;
}

void Scanner::await_document(Redirection& redirection, bool strips_tabs) {
  Word& word = *redirection.target;
  const bool quoted =
      std::any_of(word.parts.begin(), word.parts.end(), [](auto& part) { return part.quoted; });
  // To bash a carriage return is part of the delimiter.
  pending_.push_back(
      {delimiter_of(word) + (looks_at("\r\n") ? "\r" : ""), !quoted, strips_tabs, redirection.target});
  word = {};
}

void Scanner::newline() {
  ++at_;
  for (const PendingDocument& document : std::exchange(pending_, {})) {
    const std::size_t start = at_;
    const std::string_view text = document_text(document);
    if (document.expands) {
      Scanner body = inner(text, start);
      *document.body = body.whole_text();
      is_ambiguous_ = is_ambiguous_ || body.is_ambiguous_;
    } else {
      document.body->parts.push_back({.quoted = true, .text = text});
      document.body->source = text;
      document.body->span = span_from(start);
    }
  }
}

std::string_view Scanner::document_text(const PendingDocument& document) {
  const auto take_line = [&] {
    const std::string_view line = text_.substr(at_, text_.find('\n', at_) - at_);
    at_ = std::min(at_ + line.size() + 1, text_.size());
    return line;
  };
  const std::size_t start = at_;
  std::size_t end = at_;
  std::string joined;
  std::string stripped;
  for (; at_ < text_.size(); end = at_) {
    std::string_view line = take_line();
    if (document.expands && is_continued(line)) {
      for (joined = line; is_continued(line) && at_ < text_.size(); joined += line) {
        joined.pop_back();
        line = take_line();
      }
      line = joined;
    }
    if (line == document.delimiter) break;
    if (document.strips_tabs) line.remove_prefix(std::min(line.find_first_not_of('\t'), line.size()));
    if (line == document.delimiter) break;
    // Inside `$(...)`, bash also ends it at a delimiter that has the closing bracket later on its line.
    if (in_substitution_ && line.starts_with(document.delimiter) &&
        contains(line.substr(document.delimiter.size()), ')')) {
      at_ -= line.size() - document.delimiter.size() + (text_[at_ - 1] == '\n' ? 1 : 0);
      break;
    }
    if (document.strips_tabs) stripped.append(line).append("\n");
  }
  const std::string_view text =
      document.strips_tabs ? keep(std::move(stripped)) : text_.substr(start, end - start);
  return document.delimiter.ends_with('\r') ? keep(replace_all(text, "\r\n", "\n")) : text;
}

}  // namespace seatbelt::bash
