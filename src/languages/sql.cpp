// The effects of what a database client is given: its statements, and the client's own commands.
#include <algorithm>
#include <set>
#include <span>
#include <string>

#include "languages/cursor.hpp"
#include "languages/process.hpp"
#include "languages/sql_statements.hpp"

namespace seatbelt::languages {
namespace {

using Tokens = std::span<const SqlToken>;

constexpr std::string_view kChanges = "insert update delete merge drop truncate alter create grant revoke";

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
    for (const SqlStatement& statement : split_sql(code.pattern, dialect)) {
      if (statement.client_command.empty()) {
        follow_statement(statement.tokens, code);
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
        follow_string(verb, before, code.with(tokens[at].text));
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
      if (is_new("'" + text.pattern)) follow(text);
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

  void write(const Value& path) { process_.machine.write(path, Value::unknown(), process_.scope); }

  Process& process_;
  unsigned depth_ = 0;
  std::set<std::string> seen_;
};

}  // namespace

void follow_sql(Process& process, const Value& code) { SqlReader(process).follow(code); }

}  // namespace seatbelt::languages
