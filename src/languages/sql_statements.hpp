// Splits what a database client is given into statements, and puts them in their normal form.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace seatbelt::languages {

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

/// What does not start as SQL, such as a command of Redis or the MongoDB shell, ends with its line.
std::vector<SqlStatement> split_sql(std::string_view code, SqlDialect dialect);

/// The tokens one space apart, and each string as `''`. A MongoDB call has no spaces: `db.users.drop()`.
std::string normal_form(std::span<const SqlToken> tokens);

}  // namespace seatbelt::languages
