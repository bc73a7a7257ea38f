// One pass over bash text by bash's own lexical rules. It reads words, redirections and
// here-documents, and leaves the nesting of statements to Outline.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shell/syntax/outline.hpp"
#include "shell/syntax/tree.hpp"

namespace seatbelt::bash {

class Scanner {
 public:
  Scanner(std::string_view text, Tree& tree) : text_(text), tree_(tree) {}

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

  // scanner.cpp: characters. All but `text_` itself skip line continuations.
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

  // scan_statements.cpp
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

  // scan_redirections.cpp
  bool redirection(Statement& statement);
  void await_document(Redirection& redirection, bool strips_tabs);
  /// Takes a newline, and the here-documents that wait for it.
  void newline();
  std::string_view document_text(const PendingDocument& document);

  // scan_words.cpp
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

  // scan_expansions.cpp
  void dollar(Word& word, const Mode& mode);
  Part substitution(Part::Kind kind, bool quoted, std::string_view closer = ")");
  Part backticks(const Mode& mode);
  Word arithmetic(std::string_view closer);
  Part braced_parameter(bool quoted);
  std::string_view parameter_name(bool braced);
  void parameter_operation(Inside& inside, bool quoted);

  std::string_view text_;
  Tree& tree_;
  /// Where the text stands in the code, and how deeply.
  std::size_t offset_ = 0;
  std::size_t depth_ = 0;
  /// If the text was rewritten, every part of it has the span of the whole.
  std::optional<Span> whole_span_;
  std::size_t at_ = 0;
  bool in_substitution_ = false;
  std::vector<PendingDocument> pending_;
};

}  // namespace seatbelt::bash
