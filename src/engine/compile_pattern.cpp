// Reads the text of a command pattern into its words and their choices.
#include <string>
#include <utility>
#include <vector>

#include "engine/command_pattern.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

/// Takes the first word off the text, and returns each of its spellings.
std::vector<std::string> take_word(std::string_view& text) {
  // The checker refuses a rule with more; a declaration's pattern is cut off here.
  constexpr std::size_t kMaxSpellings = 4096;
  std::vector<std::string> spellings{""};
  std::vector<std::string> choices{""};
  const auto close_choice = [&] {
    std::vector<std::string> longer;
    for (const std::string& start : spellings) {
      for (const std::string& choice : choices) {
        if (longer.size() < kMaxSpellings) longer.push_back(start + choice);
      }
    }
    spellings = std::move(longer);
    choices = {""};
  };
  bool in_choice = false;
  for (; !text.empty() && (in_choice || !contains(kBlanks, text[0])); text.remove_prefix(1)) {
    const char c = text[0];
    const auto closing_quote = c == '"' || c == '\'' ? text.find(c, 1) : text.npos;
    if (closing_quote != text.npos) {
      choices.back() += text.substr(1, closing_quote - 1);
      text.remove_prefix(closing_quote);
    } else if (c == '\\' && text.size() > 1) {
      choices.back() += text.substr(0, 2);
      text.remove_prefix(1);
    } else if (c == (in_choice ? ')' : '(')) {
      close_choice();
      in_choice = !in_choice;
    } else if (c == '|' && in_choice) {
      choices.emplace_back();
    } else if (!contains(kBlanks, c)) {
      choices.back() += c;
    }
  }
  close_choice();
  return spellings;
}

}  // namespace

CommandPattern compile_pattern(std::string_view text, flat::Arena& arena) {
  CommandPattern pattern;
  std::vector<flat::List<flat::Text>> words;
  for (text = trim(text); !text.empty(); text = trim(text)) {
    if (text == "...") {
      pattern.open_ended = true;
      break;
    }
    std::vector<flat::Text> choices;
    for (const std::string& spelling : take_word(text)) choices.push_back(arena.text(spelling));
    words.push_back(arena.list(choices));
  }
  pattern.words = arena.list(words);
  return pattern;
}

}  // namespace seatbelt
