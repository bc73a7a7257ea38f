// The effects of what a database client is given: its statements, and the client's own commands.
#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "languages/cursor.hpp"
#include "languages/formats.hpp"
#include "languages/process.hpp"
#include "languages/sql_statements.hpp"

namespace seatbelt::languages {
namespace {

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

class SqlReader {
 public:
  explicit SqlReader(Process& process) : process_(process) {}

  void follow(const Value& code) {
    const Nesting nesting(depth_);
    // The server is not known, so what either kind would run counts.
    follow_dialect(code, SqlDialect::standard);
    const std::string_view text = code.pattern;
    if (text.find_first_of("\\#") != text.npos || contains(text, "--") || contains(text, "/*")) {
      follow_dialect(code, SqlDialect::mysql);
    }
  }

 private:
  void follow_dialect(const Value& code, SqlDialect dialect) {
    const std::vector<SqlStatement> statements = split_sql(code.pattern, dialect);
    const bool is_dynamic = std::ranges::any_of(statements, runs_text);
    for (const SqlStatement& statement : statements) {
      if (statement.client_command.empty()) {
        follow_statement(statement.tokens, code);
        if (is_dynamic) follow_assembled(statement.tokens, code);
      } else if (is_new(std::string(statement.client_command))) {
        follow_client_command(statement.client_command, code);
      }
    }
  }

  bool is_new(std::string text) { return seen_.insert(std::move(text)).second; }

  void record(Tokens tokens, const Value& code) {
    const std::string text = normal_form(tokens);
    if (is_new(text)) process_.machine.record(EffectKind::sql, code.with(text), process_.scope, code.flow);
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
    if (is_new("'" + text.pattern)) follow(text);
  }

  /// Where text is run, a string that starts as a change is taken for one.
  void follow_assembled(Tokens tokens, const Value& code) {
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (!is_string(tokens[at]) || !starts_with_change(tokens[at].text)) continue;
      const bool is_joined = at + 1 < tokens.size() && tokens[at + 1].is_any("|| + ,");
      const Tokens pieces = is_joined ? until_closed(tokens.subspan(at)) : tokens.subspan(at, 1);
      const Value format = code.with(assembled(pieces));
      follow_once(format_printf({&format, 1}, process_.machine.flows()));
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
      const Flow data = process_.machine.read(path, process_.scope).flow;
      if (before.front().is_any("select")) process_.print(data);
    }
  }

  void follow_client_command(std::string_view line, const Value& code) {
    Cursor cursor{line};
    const std::string name = cursor.skip("\\!") ? "\\!" : lower(cursor.take_until_any(kBlanks));
    const Value rest = code.with(trim(cursor.rest));
    const Value operand = code.with(trim(rest.pattern, "'\""));
    if (name == "\\copy") {
      follow_copy(rest);
    } else if (rest.pattern.empty()) {
      return;
    } else if (has_word("\\! .shell .system system pager", name)) {
      process_.run_shell(rest);
    } else if (has_word("\\i \\ir \\include \\include_relative \\. .read source", name)) {
      if (!follow_pipe(operand)) follow_file(operand);
    } else if (name == ".import") {
      // The file comes before the table, and after any options.
      const auto words = split_words(rest.pattern);
      if (words.size() > 1)
        process_.machine.read(code.with(trim(words[words.size() - 2], "'\"")), process_.scope);
    } else if (has_word("\\o \\out \\w \\write .output .once .backup .save tee", name)) {
      if (!follow_pipe(operand) && operand.pattern != "stdout") write(operand);
    }
  }

  /// `|command` in place of a file's name.
  bool follow_pipe(const Value& operand) {
    if (!operand.pattern.starts_with('|')) return false;
    process_.run_shell(operand.with(std::string_view(operand.pattern).substr(1)), Value::unknown());
    return true;
  }

  void follow_file(const Value& path) {
    follow(process_.machine.reveal(process_.machine.read(path, process_.scope)));
  }

  /// psql's `\copy` uses the client's files and programs.
  void follow_copy(const Value& rest) {
    follow_bare_copy(rest);
    for (const SqlStatement& statement : split_sql(rest.pattern, SqlDialect::standard)) {
      const Tokens tokens = statement.tokens;
      for (std::size_t at = 1; at < tokens.size(); ++at) {
        if (!is_string(tokens[at])) continue;
        const Value operand = rest.with(tokens[at].text);
        if (tokens[at - 1].is_any("program")) process_.run_shell(operand, Value::unknown());
        if (tokens[at - 1].is_any("from")) process_.machine.read(operand, process_.scope);
        if (tokens[at - 1].is_any("to")) write(operand);
      }
    }
  }

  /// A file's name needs no quotes there.
  void follow_bare_copy(const Value& rest) {
    Cursor cursor{rest.pattern};
    if (cursor.peek() == '(') cursor.take_delimited();
    const auto words = split_words(cursor.rest, " \t\r;");
    const auto direction =
        std::ranges::find_if(words, [](std::string_view word) { return has_word("from to", lower(word)); });
    if (words.end() - direction < 2) return;
    const std::string_view file = direction[1];
    if (file.starts_with('\'') || has_word("program stdin stdout pstdin pstdout", lower(file))) return;
    if (lower(*direction) == "to") return write(rest.with(file));
    process_.machine.read(rest.with(file), process_.scope);
  }

  void write(const Value& path) { process_.machine.write(path, Value::unknown(), process_.scope); }

  Process& process_;
  unsigned depth_ = 0;
  std::set<std::string> seen_;
};

}  // namespace

void follow_sql(Process& process, const Value& code) { SqlReader(process).follow(code); }

}  // namespace seatbelt::languages
