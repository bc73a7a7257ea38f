// One pass over bash text by bash's own lexical rules. It reads words, redirections and
// here-documents, and leaves the nesting of statements to Outline.
#include <algorithm>
#include <array>
#include <cstdint>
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
  Scanner(std::string_view text, Ast& tree) : text_(text), tree_(tree) {}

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
    /// What `!`, `coproc` and `name()` have said of the statement that comes next.
    Statement next;
  };

  // Characters. All but `text_` itself skip line continuations.
  int peek();
  bool accept(std::string_view expected);
  bool looks_at(std::string_view expected);
  bool accept_word(std::string_view expected);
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
  /// With a closer, it goes on up to that and not to the end of the line.
  List line(std::string_view closer = {});
  void piece(Line& line);
  bool prefix(Line& line);
  bool opening(Line& line);
  bool continuation(Line& line);
  void for_head(Statement& statement);
  void case_patterns(Line& line);
  void close(Line& line, std::string_view spelling);
  void test_words(Statement& statement);
  void simple_command(Statement& statement);
  void ending(Line& line, Statement& statement, std::size_t start);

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
  std::string_view parameter_name(bool braced);
  void parameter_operation(Inside& inside, bool quoted);

  std::string_view text_;
  Ast& tree_;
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

/// Bash stops at a syntax error, but zsh may know the syntax, so the lines after it are read too.
constexpr int kMostErrors = 16;

}  // namespace

Ast parse(std::string code, Grammar grammar) {
  Ast tree;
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

namespace {

// The scanner's reading of reserved words, operators and simple commands.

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

char closer_of(char opener) { return opener == '(' ? ')' : ']'; }

}  // namespace

Word Scanner::word(bool is_command_name) {
  if (at_word_end()) throw SyntaxError{};
  const std::size_t start = at_;
  Word word;
  // zsh's `=(...)` differs from `<(...)` only in using a file.
  if (accept("=(")) word.parts.push_back(substitution(Part::Kind::input_process, false));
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
constexpr std::array<std::string_view, 12> kOtherOperations{"##", "#", "%%", "%", "^^", "^",
                                                            ",,", ",", "~~", "~", "@",  "*"};

}  // namespace

void Scanner::dollar(Word& word, const Mode& mode) {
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

Part Scanner::braced_parameter(bool quoted) {
  auto inside = std::make_shared<Inside>();
  std::string_view flags;
  if (accept("(")) {
    flags = stretch({.stops = ")", .quoted = true, .is_document = true}).source;
    expect(")");
    inside->prefix = '(';
  } else if (accept("=") || accept("~") || accept("^") || accept("+")) {
    inside->prefix = '(';
  } else if ((peek() == '#' || peek() == '!') && !looks_at("#}") && !looks_at("!}") && !looks_at("#:")) {
    inside->prefix = text_[at_++];
  }
  // zsh lets an expansion stand in place of the name.
  const std::string_view name = looks_at("${") || looks_at("$(") ? "" : parameter_name(true);
  if (accept("[")) {
    inside->subscript = stretch({.stops = "]", .nests = '['});
    expect("]");
  }
  if (peek() != '}' || inside->prefix == '(') parameter_operation(*inside, quoted);
  expect("}");
  if (inside->prefix == '(') inside->operation = flags;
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
  } else if (accept(":")) {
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
      *document.body = inner(text, start).whole_text();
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
