#include "analysis/code/tokens.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/cursor.hpp"
#include "base/strings.hpp"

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

std::vector<Token> tokenise(std::string_view code, Language language) {
  return Tokeniser(without_byte_order_mark(code), language).tokenise();
}

}  // namespace seatbelt::code
