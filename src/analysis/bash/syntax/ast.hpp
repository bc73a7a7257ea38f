// Bash code as a syntax tree. Views point into Ast::texts. A hole in the code stays in the text it is in.
#pragma once

#include <cstdint>
#include <forward_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/strings.hpp"

namespace seatbelt::bash {

struct Inside;

struct Part {
  enum class Kind : std::uint8_t {
    text,
    parameter,
    arithmetic,
    substitution,
    /// `<(...)`
    input_process,
    /// `>(...)`
    output_process,
    /// The `(...)` of an assignment.
    array,
    /// How zsh reads the parts that follow, as in `$d:h`: a parameter, whose `inside` says how many they are.
    zsh_parameter
  };
  Kind kind = Kind::text;
  bool quoted = false;
  /// Text without its quotes, a parameter's name, or an array's source.
  std::string_view text;
  /// Null for text and for a bare `$name`.
  std::shared_ptr<const Inside> inside;
};

struct Word {
  std::vector<Part> parts;
  std::string_view source;
  Span span;

  /// The text of a word that has no quotes and no expansions; otherwise empty.
  std::string_view bare() const {
    return parts.size() == 1 && parts[0].kind == Part::Kind::text && !parts[0].quoted ? parts[0].text : "";
  }
};

/// `name[subscript]+=value`. The elements of an array have no name, and need no subscript.
struct Assignment {
  std::string_view name;
  std::optional<Word> subscript;
  bool appends = false;
  Word value;
};

struct Redirection {
  enum class Kind : std::uint8_t { read, write, append, read_write, duplicate, document, string };
  Kind kind = Kind::read;
  int descriptor = 0;
  /// `&>` and `&>>`, and `>&` if a file follows it.
  bool with_errors = false;
  /// The `name` of `{name}>file`.
  std::string_view variable;
  /// For a here-document, its body. Shared because the scanner fills that in after the line has ended.
  std::shared_ptr<Word> target;
};

/// The operator that follows a statement, or that ends a clause of `case`.
enum class Link : std::uint8_t { next, background, on_success, on_failure, pipe, fall_through, test_next };

struct Statement;
/// Pipelines and `&&` chains are runs of linked statements, so no list is deep however long it is.
using List = std::vector<Statement>;

struct Clause {
  std::vector<Word> patterns;
  List body;
  Link link = Link::next;
};

struct Statement {
  enum class Kind : std::uint8_t {
    simple,
    /// `[[ words ]]`
    test,
    /// `(( word ))`
    arithmetic,
    /// A second clause is zsh's `always` block.
    group,
    subshell,
    /// Clauses: condition, body, condition, body, ..., and that of `else` if their number is odd.
    conditional,
    /// Clauses: condition, body.
    while_loop,
    until_loop,
    /// `for` and `select`. Words: the variable, then its values. Assignments: zsh's further variables.
    for_loop,
    /// Words: start, condition, step.
    counting_loop,
    /// `case`. The one word is its subject.
    selection,
    /// Clauses: the code as zsh reads it and, if bash accepts any of it, as bash does.
    dialects,
    /// Source that is not valid.
    unparsed
  };
  Kind kind = Kind::simple;
  Link link = Link::next;
  /// `!` stands before the pipeline that starts here.
  bool negated = false;
  bool coprocess = false;
  /// For the interpreter: it has been followed past the exact budget.
  mutable bool is_visited = false;
  /// If set, the statement is not run but becomes the body of this function.
  std::string_view defines;
  std::vector<Assignment> assignments;
  std::vector<Word> words;
  std::vector<Redirection> redirections;
  std::vector<Clause> clauses;
  std::string_view source;
  Span span;
};

/// What stands between the brackets of a part.
struct Inside {
  /// Of a parameter: `#` or `!` before its name.
  char prefix = 0;
  std::optional<Word> subscript;
  /// Of a parameter: `:-`, `##`, `//`, `:`, `@` and so on.
  std::string_view operation;
  /// Of a parameter's operation, or the one expression of arithmetic.
  std::vector<Word> operands;
  List statements;
  std::vector<Assignment> elements;

  // zsh's additions to a parameter.
  /// The letters in `${(...)name}` with their arguments, and any of `=~^+`.
  std::string flags;
  /// An expansion in place of the name.
  std::optional<Word> nested;
  /// Such as `:h:t`. Between braces bash takes them for an offset, so they are the operands too.
  std::string_view modifiers;
  std::size_t replaced_parts = 0;
};

struct Ast {
  List statements;
  /// The code, and the pieces of it that had to be rewritten.
  std::forward_list<std::string> texts;
};

// Bash text to a syntax tree. Every byte ends up in the tree, in a comment or blank, or in an
// `unparsed` statement. Nesting past kMaxNesting throws LimitExceeded.

enum class Grammar : std::uint8_t {
  script,
  /// One argument. The tree has one statement with one word.
  word,
  /// Text in which only `$`, backticks and backslashes count, as in a here-document. Also one word.
  text
};

Ast parse(std::string code, Grammar grammar = Grammar::script, bool may_be_zsh = false);

/// One of zsh's history modifiers.
struct Modifier {
  char letter = 0;
  /// Of `:h2` and `:t2`.
  std::size_t count = 0;
  /// Of `:s/old/new/` and `:gs/old/new/`.
  std::string_view old_text, new_text;
  bool is_global = false;
};

/// Takes one, with its colon, off the front of the text. Only a `delimited` text can give it a count.
std::optional<Modifier> take_modifier(std::string_view& text, bool delimited);

// Backslash escapes, as `$'...'`, `printf` and `echo -e` read them.

enum class Escapes : std::uint8_t {
  /// `$'...'`: a NUL ends the text.
  quotes,
  /// The format of `printf`.
  format,
  /// `echo -e` and `%b`: octal may start with an extra 0, and `\c` ends the output.
  echo
};

struct Unescaped {
  std::string text;
  bool ends_output = false;
};

/// A value cannot hold a NUL, so `nul` is written in its place.
Unescaped unescape(std::string_view text, Escapes dialect, std::string_view nul = {});

}  // namespace seatbelt::bash
