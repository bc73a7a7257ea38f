// The effects of what a database client is given: its statements, and the client's own commands.
#include <algorithm>
#include <array>
#include <cstdint>
#include <ctime>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/code/code.hpp"
#include "analysis/code/runtime.hpp"
#include "base/cursor.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/line_search.hpp"
#include "host/packed_file.hpp"
#include "host/text_file.hpp"

namespace seatbelt::code {
namespace {

/// Splits what a database client is given into statements, and puts them in their normal form.
struct SqlToken {
  enum class Kind : std::uint8_t { word, symbol, string };
  Kind kind = Kind::word;
  /// In lower case, except for a string's contents.
  std::string text;

  bool is_any(std::string_view words) const;
};

struct SqlStatement {
  std::vector<SqlToken> tokens;
  /// Instead of tokens: a line for the client itself, such as `\i file` or `.read file`.
  std::string_view client_command;
};

/// Servers disagree on where a string or a comment ends. MySQL has backslash escapes and `#`
/// comments, and runs what stands in `/*! */`.
enum class SqlDialect : std::uint8_t { standard, mysql };

using Kind = SqlToken::Kind;

/// The statements that go on until a `;`.
constexpr std::string_view kVerbs =
    "select insert update delete create alter drop truncate with grant revoke merge replace do explain call "
    "prepare execute comment copy load rename";

constexpr std::string_view kEndOfRows = "\n\\.";

bool is_name_char(char c) { return is_word_char(c) || c == '$'; }

class StatementSplitter {
 public:
  /// In a `dump`, plain rows of data give no tokens.
  StatementSplitter(SqlDialect dialect, bool is_dump)
      : is_mysql_(dialect == SqlDialect::mysql), is_dump_(is_dump) {}

  /// Takes the statements off whole lines of code. Unless `is_last`, one that has not ended is left there.
  std::vector<SqlStatement> split(std::string_view& code, bool is_last) {
    if (!is_dump_) after_last_rows_ = code.size() - std::min(code.rfind(kEndOfRows) + 1, code.size());
    for (cursor_ = {code}; cursor_.skip_any(" \t\r\f\v"), !cursor_.done();) {
      if (tokens_.empty()) code = cursor_.rest;
      if (has_rows_ && cursor_.peek() == '\n') {
        skip_rows();
      } else if (cursor_.skip("\n")) {
        end_line();
      } else if (cursor_.skip(delimiter_) || cursor_.skip(";") || cursor_.skip("\\g") ||
                 cursor_.skip("\\G")) {
        end_statement();
      } else if (at_client_command()) {
        add_client_command();
      } else if (!skip_comment()) {
        add_token();
        if (is_dump_ && tokens_.size() > 1 && tokens_.back().is_any("values") &&
            tokens_[0].is_any("insert replace"))
          skip_values();
      }
    }
    if (!is_last) tokens_.clear();
    end_statement();
    return std::exchange(statements_, {});
  }

 private:
  /// Those that follow `COPY ... FROM stdin`.
  void skip_rows() {
    const std::size_t end = cursor_.rest.find(kEndOfRows);
    has_rows_ = end == cursor_.rest.npos;
    cursor_.take(has_rows_ ? std::max<std::size_t>(cursor_.rest.size() - 1, 1) : end + 3);
  }

  /// Up to anything but strings, numbers and the like.
  void skip_values() {
    const char* at = cursor_.rest.data();
    for (const char* const end = at + cursor_.rest.size(); at < end; ++at) {
      if (*at == '\'') {
        const char* close = at + 1;
        while (close < end && *close != '\'') close += is_mysql_ && *close == '\\' && close + 1 < end ? 2 : 1;
        if (close == end) break;
        at = close;
      } else if (*at == 'N' && std::string_view(at, end).starts_with("NULL")) {
        at += 3;
      } else if (!is_digit(*at) && *at != ',' && *at != '(' && *at != ')' && *at != ' ' && *at != '\n' &&
                 *at != '.') {
        break;
      }
    }
    cursor_.take(static_cast<std::size_t>(at - cursor_.rest.data()));
  }

  void end_statement() {
    if (tokens_.size() > 2 && tokens_[0].is_any("copy") && tokens_.back().is_any("stdin"))
      has_rows_ = is_dump_ || (!is_mysql_ && cursor_.rest.size() > after_last_rows_);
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
    const bool is_sql = tokens_.front().is_any(kVerbs);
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
  bool is_mysql_, is_dump_;
  bool has_rows_ = false;
  std::size_t after_last_rows_ = 0;
  std::string delimiter_ = ";";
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

bool SqlToken::is_any(std::string_view words) const { return kind != Kind::string && has_word(words, text); }

/// What does not start as SQL, such as a command of Redis or the MongoDB shell, ends with its line.
std::vector<SqlStatement> split_sql(std::string_view code, SqlDialect dialect) {
  code = without_byte_order_mark(code);
  return StatementSplitter(dialect, false).split(code, true);
}

/// The tokens one space apart, and each string as `''`. A MongoDB call has no spaces: `db.users.drop()`.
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

using Tokens = std::span<const SqlToken>;

constexpr std::string_view kChanges = "insert update delete merge drop truncate alter create grant revoke";
constexpr std::string_view kFileReaders =
    "readfile load_file pg_read_file pg_read_binary_file read_text read_blob read_csv read_csv_auto "
    "read_json "
    "read_json_auto";

bool is_string(const SqlToken& token) { return token.kind == SqlToken::Kind::string; }

/// Up to the bracket that closes around them.
Tokens until_closed(Tokens tokens) {
  int depth = 0;
  const auto end = std::ranges::find_if(tokens, [&](const SqlToken& token) {
    depth += static_cast<int>(token.is_any("(")) - static_cast<int>(token.is_any(")"));
    return depth < 0;
  });
  return {tokens.begin(), end};
}

/// Whether it runs text that may have been put together elsewhere. psql's `\gexec` arrives as `\g` and
/// `exec`.
bool runs_text(const SqlStatement& statement) {
  const auto is_dynamic = [](const SqlToken& verb, const SqlToken& next) {
    return verb.is_any("execute exec") && !next.is_any("function procedure on ,");
  };
  const Tokens tokens = statement.tokens;
  return (tokens.size() == 1 && tokens[0].is_any("exec")) ||
         std::ranges::adjacent_find(tokens, is_dynamic) != tokens.end();
}

bool starts_with_change(std::string_view text) {
  Cursor cursor{text};
  cursor.skip_any(kBlanks);
  return has_word(kChanges, lower(cursor.take_while(is_letter))) && cursor.peek() == ' ';
}

/// The string that starts the tokens with all that is joined to it, and holes for what is no string.
std::string assembled(Tokens tokens) {
  std::string text;
  for (const SqlToken& token : tokens) {
    if (is_string(token)) {
      text += token.text;
    } else if (!token.is_any("|| + ,") && !text.ends_with(kHole)) {
      text += kHole;
    }
  }
  return text;
}

/// A temporary table hides any other of its name, so to drop that name drops `temp.NAME`.
class TemporaryTables {
 public:
  /// The statement, with that name written out. It lasts until the next call.
  Tokens qualified(Tokens tokens) {
    const auto is_at = [&](std::size_t at, std::string_view words) {
      return at < tokens.size() && tokens[at].is_any(words);
    };
    const auto ends_early = [](const SqlToken& token) {
      return token.is_any("commit rollback discard rename");
    };
    if (std::ranges::any_of(tokens, ends_early)) {
      names_.clear();
    } else if (is_at(0, "create") && is_at(1, "temp temporary") && is_at(2, "table")) {
      const std::size_t name = is_at(3, "if") ? 6 : 3;
      if (name < tokens.size()) names_.insert(tokens[name].text);
    } else if (is_at(0, "drop")) {
      const bool is_alone = is_at(1, "table") && tokens.size() == (is_at(2, "if") ? 5 : 3);
      if (is_alone && names_.erase(tokens.back().text) > 0) {
        rewritten_.assign(tokens.begin(), tokens.begin() + 2);
        rewritten_.push_back({Kind::word, "temp." + tokens.back().text});
        return rewritten_;
      }
      for (const SqlToken& token : tokens) names_.erase(token.text);
    }
    return tokens;
  }

 private:
  std::set<std::string> names_;
  std::vector<SqlToken> rewritten_;
};

std::string without_long_numbers(std::string_view text) {
  std::string left;
  for (Cursor cursor{text}; !cursor.done();) {
    left += cursor.take_while(std::not_fn(is_digit));
    const std::string_view digits = cursor.take_while(is_digit);
    left += digits.size() > 1 ? "#" : digits;
  }
  return left;
}

/// What the first filters leave, as long as they only keep or drop lines.
std::string picked_lines(std::string text, const LineFilters& filters) {
  for (const LineFilter& filter : filters) {
    const LineSearch search(filter.search);
    if (filter.kind > LineFilter::Kind::drop || !search.is_exact()) break;
    std::string picked;
    for (const std::string_view line : lines_of(text)) {
      if (search.matches(line) == (filter.kind == LineFilter::Kind::keep)) picked.append(line) += '\n';
    }
    text = std::move(picked);
  }
  return text;
}

class SqlReader {
 public:
  explicit SqlReader(Process& process) : process_(process) {}

  void follow(const Value& code) {
    const Nesting nesting(depth_);
    const std::string_view text = code.text;
    if (text.starts_with(kHole) || contains(text, std::string{'\n', kHole})) follow_sources(code);
    // The server is not known, so what either kind would run counts.
    Connection standard, mysql;
    follow_statements(split_sql(text, SqlDialect::standard), code, standard);
    if (text.find_first_of("\\#") != text.npos || contains(text, "--") || contains(text, "/*"))
      follow_statements(split_sql(text, SqlDialect::mysql), code, mysql);
  }

 private:
  struct Connection {
    TemporaryTables temporary;
    bool is_dynamic = false;
  };

  /// Text that a pipeline makes of a file of SQL is taken to hold its statements.
  void follow_sources(const Value& code) {
    constexpr std::string_view kPacked = ".gz .bz2 .xz .zst .lz4";
    const Host& host = process_.state.host();
    if (!code.file().empty()) {
      // It may be unpacked first.
      const std::string path(code.file());
      for (const std::string_view ending : split(host.kind(path) == FileKind::missing ? kPacked : "", ' '))
        follow_dump(path + std::string(ending), {}, code.widened());
      return;
    }
    for (const EffectId id : process_.state.flows().origins(code.flow)) {
      const Effect read = process_.state.analysis().effects[id];
      const std::string name = lower(base_name(read.target.text));
      if (read.kind == EffectKind::read && !read.remote &&
          (name.ends_with(".sql") || contains(name, ".sql.") ||
           has_word(kPacked, name.substr(name.rfind('.') + 1).insert(0, "."))))
        follow_dump(read.target.text, read.filters ? *read.filters : LineFilters(), code.widened());
    }
  }

  void follow_dump(const std::string& path, const LineFilters& filters, const Value& code) {
    constexpr std::clock_t kMostTime = 3 * CLOCKS_PER_SEC;
    if (!is_new("<" + path)) return;
    struct Reading {
      StatementSplitter splitter;
      Connection connection;
      std::string text;
      std::size_t left_over = 0;
    };
    std::array<Reading, 2> readings{{{{SqlDialect::standard, true}}, {{SqlDialect::mysql, true}}}};
    const std::clock_t start = std::clock();
    const auto take = [&](std::string_view lines, bool is_last) {
      for (Reading& reading : readings) {
        reading.text += lines;
        // A long statement is not started anew for each part.
        if (reading.text.size() < 2 * reading.left_over && !is_last) continue;
        std::string_view rest = reading.text;
        follow_statements(reading.splitter.split(rest, is_last), code, reading.connection);
        reading.text = std::string(rest);
        reading.left_over = reading.text.size();
      }
      if (std::clock() - start > kMostTime)
        throw LimitExceeded("A file of SQL takes more than 3 seconds to read.");
    };
    std::string waiting;
    bool is_first = true, is_wide = false;
    const bool is_whole = read_unpacked(path, process_.state.host(), [&](std::string part) {
      if (std::exchange(is_first, false)) {
        is_wide = contains(std::string_view(part).substr(0, 4), '\0');
        if (!is_wide && contains(std::string_view(part).substr(0, part.find('\n')), '\0')) return false;
        part = as_plain_text(std::move(part));
      }
      if (contains(part, '\0')) std::erase(part, '\0');
      const std::size_t end = part.rfind('\n') + 1;
      waiting.append(part, 0, end);
      if (end > 0) take(picked_lines(std::exchange(waiting, {}), filters), false);
      waiting.append(part, end);
      return true;
    });
    take(picked_lines(std::move(waiting), filters), true);
    if (!is_whole) throw LimitExceeded("A compressed file of SQL could not be unpacked in time, or at all.");
  }

  void follow_statements(const std::vector<SqlStatement>& statements, const Value& code,
                         Connection& connection) {
    auto& [temporary, is_dynamic] = connection;
    is_dynamic = is_dynamic || std::ranges::any_of(statements, runs_text);
    for (const SqlStatement& statement : statements) {
      if (statement.client_command.empty()) {
        follow_statement(temporary.qualified(statement.tokens), code);
        if (is_dynamic) follow_assembled(statement.tokens, code);
      } else {
        // It may connect anew.
        temporary = {};
        if (is_new(std::string(statement.client_command)))
          follow_client_command(statement.client_command, code);
      }
    }
  }

  bool is_new(std::string text) { return seen_.insert(std::move(text)).second; }

  void record(Tokens tokens, const Value& code) {
    const std::string text = normal_form(tokens);
    // Among many statements, one that differs only in a long number tells nothing new.
    constexpr std::size_t kManyStatements = 1000;
    if (is_new(seen_.size() < kManyStatements ? text : without_long_numbers(text)))
      process_.state.record(EffectKind::sql, code.with(text), process_.scope, code.flow);
  }

  void follow_statement(Tokens tokens, const Value& code) {
    record(tokens, code);
    const auto has = [&](std::string_view words) {
      return std::ranges::any_of(tokens, [&](const SqlToken& token) { return token.is_any(words); });
    };
    const SqlToken& verb = tokens.front();
    const bool encloses = verb.is_any("with begin if for while declare else elsif loop copy prepare") ||
                          (verb.is_any("explain") && has("analyze analyse"));
    for (std::size_t at = 1; at < tokens.size(); ++at) {
      const SqlToken& before = tokens[at - 1];
      if (is_string(tokens[at])) {
        const bool is_joined = at + 1 < tokens.size() && tokens[at + 1].is_any("|| +");
        // The start of a longer statement is left to `follow_assembled`.
        if (!is_joined || !starts_with_change(tokens[at].text))
          follow_string(verb, before, code.with(tokens[at].text));
        follow_file_name(tokens.first(at), code.with(tokens[at].text));
      } else if (encloses && tokens[at].is_any(kChanges) && !before.is_any("for do on key")) {
        const Nesting nesting(depth_);
        const Tokens inner = until_closed(tokens.subspan(at));
        follow_statement(inner, code);
        at += inner.size();
      }
    }
  }

  /// Strings that are code.
  void follow_string(const SqlToken& verb, const SqlToken& before, const Value& text) {
    if (before.is_any("program")) {
      Scope server = process_.scope;
      server.remote = true;
      process_.launcher.run_shell(text, std::nullopt, server);
    } else if (verb.is_any("do execute exec") || before.is_any("execute exec immediate") ||
               (verb.is_any("prepare") && before.is_any("from"))) {
      follow_once(text);
    }
  }

  void follow_once(const Value& text) {
    if (is_new("'" + text.text)) follow(text);
  }

  /// Where text is run, a string that starts as a change is taken for one.
  void follow_assembled(Tokens tokens, const Value& code) {
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (!is_string(tokens[at]) || !starts_with_change(tokens[at].text)) continue;
      const bool is_joined = at + 1 < tokens.size() && tokens[at + 1].is_any("|| + ,");
      const Tokens pieces = is_joined ? until_closed(tokens.subspan(at)) : tokens.subspan(at, 1);
      const Value format = code.with(assembled(pieces));
      follow_once(format_printf({&format, 1}, process_.state.flows()));
      at += pieces.size() - 1;
    }
  }

  /// Functions such as sqlite3's `readfile(` and `writefile(`, and mysql's `local infile`, name a file.
  void follow_file_name(Tokens before, const Value& path) {
    if (before.size() < 2) return;
    const SqlToken& function = before[before.size() - 2];
    const bool is_called = before.back().is_any("(");
    if (is_called && function.is_any("writefile")) write(path);
    if ((is_called && function.is_any(kFileReaders)) ||
        (function.is_any("local") && before.back().is_any("infile"))) {
      const Flow data = process_.state.read(path, process_.scope).flow;
      if (before.front().is_any("select")) process_.print(data);
    }
  }

  void follow_client_command(std::string_view line, const Value& code) {
    Cursor cursor{line};
    const std::string name = cursor.skip("\\!") ? "\\!" : lower(cursor.take_until_any(kBlanks));
    const Value rest = code.with(trim(cursor.rest));
    const Value operand = code.with(trim(rest.text, "'\""));
    if (name == "\\copy") {
      follow_copy(rest);
    } else if (rest.text.empty()) {
      return;
    } else if (has_word("\\! .shell .system system pager", name)) {
      process_.run_shell(rest);
    } else if (has_word("\\i \\ir \\include \\include_relative \\. .read source", name)) {
      if (!follow_pipe(operand)) follow_file(operand);
    } else if (name == ".import") {
      // The file comes before the table, and after any options.
      const auto words = split_words(rest.text);
      if (words.size() > 1)
        process_.state.read(code.with(trim(words[words.size() - 2], "'\"")), process_.scope);
    } else if (has_word("\\o \\out \\w \\write .output .once .backup .save tee", name)) {
      if (!follow_pipe(operand) && operand.text != "stdout") write(operand);
    }
  }

  /// `|command` in place of a file's name.
  bool follow_pipe(const Value& operand) {
    if (!operand.text.starts_with('|')) return false;
    process_.run_shell(operand.with(std::string_view(operand.text).substr(1)), Value::unknown());
    return true;
  }

  void follow_file(const Value& path) {
    follow(process_.state.reveal(process_.state.read(path, process_.scope)));
  }

  /// psql's `\copy` uses the client's files and programs.
  void follow_copy(const Value& rest) {
    follow_bare_copy(rest);
    for (const SqlStatement& statement : split_sql(rest.text, SqlDialect::standard)) {
      const Tokens tokens = statement.tokens;
      for (std::size_t at = 1; at < tokens.size(); ++at) {
        if (!is_string(tokens[at])) continue;
        const Value operand = rest.with(tokens[at].text);
        if (tokens[at - 1].is_any("program")) process_.run_shell(operand, Value::unknown());
        if (tokens[at - 1].is_any("from")) process_.state.read(operand, process_.scope);
        if (tokens[at - 1].is_any("to")) write(operand);
      }
    }
  }

  /// A file's name needs no quotes there.
  void follow_bare_copy(const Value& rest) {
    Cursor cursor{rest.text};
    if (cursor.peek() == '(') cursor.take_delimited();
    const auto words = split_words(cursor.rest, " \t\r;");
    const auto direction =
        std::ranges::find_if(words, [](std::string_view word) { return has_word("from to", lower(word)); });
    if (words.end() - direction < 2) return;
    const std::string_view file = direction[1];
    if (file.starts_with('\'') || has_word("program stdin stdout pstdin pstdout", lower(file))) return;
    if (lower(*direction) == "to") return write(rest.with(file));
    process_.state.read(rest.with(file), process_.scope);
  }

  void write(const Value& path) { process_.state.write(path, Value::unknown(), process_.scope); }

  Process& process_;
  unsigned depth_ = 0;
  std::set<std::string> seen_;
};

}  // namespace

void follow_sql(Process& process, const Value& code) { SqlReader(process).follow(code); }

}  // namespace seatbelt::code
