#include "languages/sql_statements.hpp"

#include <algorithm>
#include <utility>

#include "languages/cursor.hpp"
#include "text/utf8.hpp"

namespace seatbelt::languages {
namespace {

using Kind = SqlToken::Kind;

/// The statements that go on until a `;`.
constexpr std::string_view kVerbs =
    "select insert update delete create alter drop truncate with grant revoke merge replace do explain call "
    "prepare execute comment copy load rename";

bool is_name_char(char c) { return is_word_char(c) || c == '$'; }

class Splitter {
 public:
  Splitter(std::string_view code, SqlDialect dialect)
      : cursor_{code}, is_mysql_(dialect == SqlDialect::mysql) {}

  std::vector<SqlStatement> split() {
    while (cursor_.skip_any(" \t\r\f\v"), !cursor_.done()) {
      if (cursor_.skip("\n")) {
        end_line();
      } else if (cursor_.skip(delimiter_) || cursor_.skip(";") || cursor_.skip("\\g") ||
                 cursor_.skip("\\G")) {
        end_statement();
      } else if (at_client_command()) {
        add_client_command();
      } else if (!skip_comment()) {
        add_token();
      }
    }
    end_statement();
    return std::move(statements_);
  }

 private:
  void end_statement() {
    if (!tokens_.empty()) statements_.push_back({std::exchange(tokens_, {})});
    brackets_ = 0;
  }

  void end_line() {
    if (tokens_.empty()) return;
    cursor_.skip_any(kBlanks);
    if (tokens_.back().is_any("go") && tokens_.size() > 1) {
      tokens_.pop_back();
      end_statement();
      return;
    }
    const bool selects_database =
        tokens_.size() == 2 && tokens_[0].is_any("select") && is_digit(tokens_[1].text[0]);
    const bool is_sql = tokens_.front().is_any(kVerbs) && !selects_database;
    if (!is_sql && brackets_ <= 0 && cursor_.peek() != '.') end_statement();
  }

  bool at_client_command() const {
    if (cursor_.peek() == '\\') return true;
    if (!tokens_.empty()) return false;
    const std::string word = lower(Cursor(cursor_).take_while(is_name_char));
    return cursor_.peek() == '.' || has_word("source system delimiter tee pager", word);
  }

  void add_client_command() {
    end_statement();
    const std::string_view start = cursor_.rest;
    const bool takes_line = start.starts_with("\\!") || start.starts_with(".sh") ||
                            start.starts_with(".sy") || lower(start.substr(0, 9)) == "delimiter";
    // Otherwise mysql ends it at `;`, and psql at `\\`.
    while (cursor_.peek() != '\n' &&
           (takes_line || (cursor_.peek() != ';' && !cursor_.rest.starts_with("\\\\"))))
      cursor_.take(1);
    const auto command = trim(cursor_.taken_since(start));
    cursor_.skip("\\\\");
    const auto words = split_words(command);
    if (words.size() == 2 && lower(words[0]) == "delimiter") delimiter_ = words[1];
    if (!words.empty()) statements_.push_back({.client_command = command});
  }

  bool skip_comment() {
    const bool dashes = cursor_.rest.starts_with("--") && (!is_mysql_ || contains(kBlanks, cursor_.peek(2)));
    if (dashes || (is_mysql_ && cursor_.peek() == '#') ||
        (tokens_.empty() && cursor_.rest.starts_with("//"))) {
      cursor_.take_until_any("\n");
    } else if (is_mysql_ && (cursor_.skip("/*!") || cursor_.skip("/*M!"))) {
      cursor_.take_while(is_digit);
    } else if (cursor_.skip("/*")) {
      skip_block_comment();
    } else {
      return cursor_.skip("*/");
    }
    return true;
  }

  void skip_block_comment() {
    for (std::size_t depth = 1; depth > 0 && !cursor_.done();) {
      if (cursor_.skip("*/")) {
        --depth;
      } else if (!is_mysql_ && cursor_.skip("/*")) {
        ++depth;
      } else {
        cursor_.take(1);
      }
    }
  }

  /// `$tag$`, if a dollar-quoted string starts here.
  std::string_view dollar_tag() const {
    Cursor ahead = cursor_;
    if (!ahead.skip("$")) return {};
    const auto tag = ahead.take_while(is_identifier_char);
    return ahead.skip("$") ? cursor_.rest.substr(0, tag.size() + 2) : std::string_view();
  }

  std::string take_quoted(bool has_escapes) {
    const std::string_view quote = cursor_.take(1);
    std::string text;
    while (!cursor_.done()) {
      if (cursor_.skip(quote) && cursor_.peek() != quote.front()) break;
      if (has_escapes) cursor_.skip("\\");
      text += cursor_.take(1);
    }
    return text;
  }

  void add_token() {
    const char next = cursor_.peek();
    if (const auto tag = dollar_tag(); !tag.empty()) {
      cursor_.skip(tag);
      tokens_.push_back({Kind::string, std::string(cursor_.take_through(tag))});
    } else if (lower(next) == 'e' && cursor_.peek(1) == '\'') {
      cursor_.take(1);
      tokens_.push_back({Kind::string, take_quoted(true)});
    } else if (next == '\'' || (next == '"' && !tokens_.empty() && !tokens_.front().is_any(kVerbs))) {
      tokens_.push_back({Kind::string, take_quoted(is_mysql_)});
    } else if (next == '"' || next == '`') {
      add_quoted_name(lower(take_quoted(is_mysql_ && next == '"')));
    } else if (is_name_char(next) || next == '.') {
      add_name(lower(next == '.' ? cursor_.take(1) : cursor_.take_while(is_name_char)));
    } else {
      brackets_ += static_cast<int>(contains("([{", next)) - static_cast<int>(contains(")]}", next));
      const bool is_pair = has_word("<> != <= >= || ::", cursor_.rest.substr(0, 2));
      tokens_.push_back({Kind::symbol, std::string(cursor_.take(is_pair ? 2 : 1))});
    }
  }

  /// A quoted name must not pass for several words, or for the clause that makes a statement safe.
  void add_quoted_name(std::string name) {
    std::ranges::replace_if(
        name, [](char c) { return !is_name_char(c) && c != '.' && c != '-'; }, '_');
    add_name(name.empty() || name == "where" ? name + "_" : name);
  }

  /// Dots join names into one token.
  void add_name(const std::string& name) {
    const bool after_name = !tokens_.empty() && tokens_.back().kind == Kind::word;
    if (after_name &&
        (name == "." || (tokens_.back().text.ends_with('.') && !is_digit(tokens_.back().text[0])))) {
      tokens_.back().text += name;
    } else {
      tokens_.push_back({Kind::word, name});
    }
  }

  Cursor cursor_;
  bool is_mysql_;
  std::string_view delimiter_ = ";";
  int brackets_ = 0;
  std::vector<SqlToken> tokens_;
  std::vector<SqlStatement> statements_;
};

bool calls_method(std::span<const SqlToken> tokens) {
  const auto is_call = [](const SqlToken& name, const SqlToken& next) {
    return name.kind == Kind::word && contains(name.text, '.') && next.is_any("(");
  };
  return !tokens.empty() && !tokens.front().is_any(kVerbs) &&
         std::ranges::adjacent_find(tokens, is_call) != tokens.end();
}

}  // namespace

bool SqlToken::is_any(std::string_view words) const { return kind != Kind::string && has_word(words, text); }

std::vector<SqlStatement> split_sql(std::string_view code, SqlDialect dialect) {
  return Splitter(without_byte_order_mark(code), dialect).split();
}

std::string normal_form(std::span<const SqlToken> tokens) {
  const bool is_tight = calls_method(tokens);
  std::string text;
  for (const SqlToken& token : tokens) {
    const bool joins_words = token.kind == Kind::word && !text.empty() && is_name_char(text.back());
    if (is_tight ? joins_words : !text.empty()) text += ' ';
    text += token.kind == Kind::string ? "''" : token.text;
  }
  return text;
}

}  // namespace seatbelt::languages
