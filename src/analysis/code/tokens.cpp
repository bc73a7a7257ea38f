#include "analysis/code/tokens.hpp"

#include <algorithm>
#include <string>

#include "base/cursor.hpp"

namespace seatbelt::code {
namespace {

using Kind = Token::Kind;

class Tokeniser {
 public:
  Tokeniser(std::string_view code, Language language)
      : cursor_{code}, is_perl_(language == Language::perl), is_ruby_(language == Language::ruby) {}

  std::vector<Token> tokenise() {
    while (cursor_.skip_any(" \t\r"), !cursor_.done()) {
      if (cursor_.skip("\n")) {
        end_line();
      } else if (skip_comment() || add_here_document() || add_quoted()) {
        continue;
      } else if (is_word_char(cursor_.peek()) || contains("$@", cursor_.peek())) {
        add_word();
      } else {
        add_symbol();
      }
    }
    return std::move(tokens_);
  }

 private:
  bool is_php() const { return !is_perl_ && !is_ruby_; }
  void add(Kind kind, std::string_view text) { tokens_.push_back({kind, text}); }

  /// If so, a `/` divides and does not open a pattern.
  bool after_operand() const {
    if (tokens_.empty()) return false;
    const Token& last = tokens_.back();
    if (last.kind == Kind::symbol) return has_word(") ] }", last.text);
    return last.kind != Kind::word ||
           !has_word("if unless and or not split grep print puts while until when next return", last.text);
  }

  void end_line() {
    if (is_ruby_ && after_operand()) add(Kind::symbol, ";");
    for (const auto& [index, end] : std::exchange(here_documents_, {})) {
      const std::string_view start = cursor_.rest;
      std::size_t length = 0;
      while (!cursor_.done() && trim(cursor_.take_through("\n"), " \t\r;") != end)
        length = start.size() - cursor_.rest.size();
      tokens_[index].text = start.substr(0, length);
    }
    if (cursor_.peek() == '=' && is_letter(cursor_.peek(1)))
      cursor_.take_through(is_ruby_ ? "\n=end" : "\n=cut");
    if (cursor_.skip("__END__") || cursor_.skip("__DATA__")) cursor_.rest = {};
  }

  bool skip_comment() {
    if (is_php() && cursor_.skip("/*")) {
      cursor_.take_through("*/");
      return true;
    }
    if (cursor_.peek() != '#' && !(is_php() && cursor_.rest.starts_with("//"))) return false;
    cursor_.take_until_any("\n");
    return true;
  }

  bool add_here_document() {
    Cursor ahead = cursor_;
    if (!ahead.skip("<<")) return false;
    ahead.skip_any("<~-");
    const char first = ahead.peek();
    if (!contains("'\"`", first) && first == lower(first)) return false;
    here_documents_.emplace_back(
        tokens_.size(), is_letter(first) ? ahead.take_while(is_identifier_char) : ahead.take_delimited());
    add(first == '\'' ? Kind::literal : first == '`' ? Kind::command : Kind::string, {});
    cursor_ = ahead;
    return true;
  }

  bool add_quoted() {
    const char next = cursor_.peek();
    if (contains("'\"`", next)) {
      add(next == '\''  ? Kind::literal
          : next == '"' ? Kind::string
                        : Kind::command,
          cursor_.take_delimited());
    } else if (next == '/' && !is_php() && !after_operand()) {
      add_pattern(false);
    } else if (is_ruby_ && next == '%' && contains("xwWqQr", cursor_.peek(1)) &&
               contains("([{</|!'\"", cursor_.peek(2))) {
      const char letter = cursor_.take(2).back();
      add_quote_like(letter == 'Q' ? "qq" : letter == 'q' ? "q" : std::string{'q', lower(letter)});
    } else {
      return false;
    }
    return true;
  }

  /// By Perl's name for the operator.
  void add_quote_like(std::string_view name) {
    if (has_word("m qr s tr y", name)) return add_pattern(!has_word("m qr", name));
    add(name == "q"    ? Kind::literal
        : name == "qq" ? Kind::string
        : name == "qx" ? Kind::command
                       : Kind::words,
        cursor_.take_delimited());
  }

  void add_pattern(bool has_replacement) {
    const bool is_bracketed = contains("([{<", cursor_.peek());
    const std::string_view start = cursor_.rest;
    const std::string_view pattern = cursor_.take_delimited();
    add(Kind::pattern, pattern);
    // The delimiter that closes the pattern opens the replacement.
    if (has_replacement && !is_bracketed)
      cursor_.rest = start.substr(std::min(pattern.size() + 1, start.size()));
    if (has_replacement) cursor_.skip_any(is_bracketed ? kBlanks : "");
    const std::string_view replacement = has_replacement ? cursor_.take_delimited() : "";
    if (contains(cursor_.take_while(is_letter), 'e') && has_replacement) {
      add(Kind::symbol, ";");
      add(Kind::word, "eval");
      add(Kind::literal, replacement);
    }
  }

  void add_word() {
    const std::string_view start = cursor_.rest;
    // Perl has variables such as `$#` and `$'`.
    if (cursor_.skip("$") && is_perl_ && contains("#'\"`/\\", cursor_.peek())) cursor_.take(1);
    cursor_.skip_any("@");
    do {
      cursor_.take_while(is_word_char);
    } while (cursor_.skip("::"));
    const bool is_ruby_method = is_ruby_ && !tokens_.empty() && tokens_.back().is(".");
    if (is_ruby_method) cursor_.skip("?");
    const std::string_view word = cursor_.taken_since(start);
    const bool is_member = !tokens_.empty() && (tokens_.back().is("->") || tokens_.back().is("-"));
    const bool is_delimited = !is_word_char(cursor_.peek()) && !contains(" \t\r\n,;)}=", cursor_.peek());
    if (is_perl_ && is_delimited && !is_member && has_word("q qq qx qw m qr s tr y", word))
      return add_quote_like(word);
    // A class is declared as the function that makes its objects.
    if (!is_php() || word != "new") add(Kind::word, word);
  }

  void add_symbol() {
    const bool is_pair = has_word("-> => == != =~ !~ <= >= .= += || && // ..", cursor_.rest.substr(0, 2));
    add(Kind::symbol, cursor_.take(is_pair ? 2 : 1));
  }

  Cursor cursor_;
  bool is_perl_;
  bool is_ruby_;
  std::vector<Token> tokens_;
  /// Those that start after this line: the token for the text, and the line that ends it.
  std::vector<std::pair<std::size_t, std::string_view>> here_documents_;
};

}  // namespace

Outline outline_of(const std::vector<Token>& tokens, Language language) {
  /// A pair of brackets, or a block of Ruby that runs to its `end`.
  struct Level {
    /// Where the statement at hand starts, and whether it is a loop or defines a function.
    std::size_t start = 0;
    bool is_loop = false, is_definition = false;
    bool in_function = false, in_block = false;
    /// The statement around it ends with it.
    bool ends_statement = false;
  };
  const bool is_ruby = language == Language::ruby;
  Outline outline{{}, std::vector<bool>(tokens.size()), std::vector<bool>(tokens.size())};
  std::vector<Level> levels(1);
  const auto end_statement = [&](std::size_t end) {
    Level& level = levels.back();
    if (level.is_loop) outline.open_loops.emplace_back(level.start, end);
    if (level.is_loop && !level.in_block)
      std::fill_n(outline.may_repeat.begin() + static_cast<std::ptrdiff_t>(level.start), end - level.start,
                  true);
    level.start = end;
    level.is_loop = level.is_definition = false;
  };
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const auto is = [&](std::string_view words, std::size_t ahead = 0) {
      return at + ahead < tokens.size() && tokens[at + ahead].is_one_of(words);
    };
    Level& level = levels.back();
    outline.in_function[at] = level.in_function;
    outline.may_repeat[at] = level.in_block;
    level.is_loop =
        level.is_loop || is("while until") || (is_ruby && is("loop")) || (is("for") && is(";", 2));
    level.is_definition = level.is_definition || is("sub def function");
    const bool is_first = at == level.start;
    // The `do` of Ruby's `while a do` belongs to the block that `while` opened.
    const bool is_optional =
        is("do") && level.start > 0 && tokens[level.start - 1].is_one_of("while until for");
    const bool opens_ruby = is_ruby && ((is("do begin def") && !is_optional) ||
                                        (is_first && is("while until for if unless case class module")));
    if (is("( [ {") || opens_ruby) {
      const bool is_block = !is("( [");
      // Only `do { } while` goes on after its block.
      const bool ends =
          is("{") && !is_ruby && at > 0 &&
          tokens[level.start].is_one_of("while until for foreach if elsif elseif else unless sub function");
      levels.push_back({at + 1, false, false, level.in_function || (is_block && level.is_definition),
                        level.in_block || is_block, ends});
    } else if (levels.size() > 1 && (is(") ] }") || (is_ruby && is("end")))) {
      end_statement(at);
      const bool ends = level.ends_statement;
      levels.pop_back();
      if (ends) end_statement(at + 1);
    } else if (is(";")) {
      end_statement(at + 1);
    }
  }
  for (; !levels.empty(); levels.pop_back()) end_statement(tokens.size());
  return outline;
}

std::vector<Token> tokenise(std::string_view code, Language language) {
  return Tokeniser(without_byte_order_mark(code), language).tokenise();
}

}  // namespace seatbelt::code
