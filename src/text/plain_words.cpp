#include "text/plain_words.hpp"

#include <utility>

#include "text/strings.hpp"

namespace seatbelt {

std::optional<std::vector<std::string>> plain_words(std::string_view command, Dollars dollars) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char c = command[at];
    if (quote == 0 && (c == ' ' || c == '\t')) {
      in_word = false;
      continue;
    }
    const bool expands = c == '`' || command.substr(at).starts_with(dollars == Dollars::kept ? "$(" : "$");
    if ((quote != '\'' && expands) || (quote == 0 && contains("|&;<>()\n", c))) return std::nullopt;
    if (!std::exchange(in_word, true)) words.emplace_back();
    const bool escapes = c == '\\' && quote != '\'' && at + 1 < command.size() &&
                         (quote == 0 || contains("\"\\$`", command[at + 1]));
    if (escapes) {
      words.back() += command[++at];
    } else if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return quote == 0 ? std::optional(words) : std::nullopt;
}

}  // namespace seatbelt
