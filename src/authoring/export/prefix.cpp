#include "authoring/export/prefix.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include "text/glob.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

using Declared = std::vector<const Declaration*>;

/// The one text that the glob matches, if there is just one.
std::optional<std::string> literal_of(std::string_view glob) {
  if (is_glob(glob)) return std::nullopt;
  std::string text;
  for (std::size_t at = 0; at < glob.size(); ++at) {
    if (glob[at] == '\\' && at + 1 < glob.size()) ++at;
    text += glob[at];
  }
  return text;
}

void add_spelling(std::vector<std::string>& word, std::string_view spelling) {
  if (std::find(word.begin(), word.end(), spelling) == word.end()) word.emplace_back(spelling);
}

void add_spellings(std::vector<std::string>& word, std::string_view names) {
  for (const std::string_view name : split_words(names)) {
    if (!is_glob(name)) add_spelling(word, name);
  }
}

/// Adds the other spellings of an option or a subcommand, and returns the subcommands that it names.
Declared add_declared(std::vector<std::string>& word, const std::string& typed, const Declared& commands) {
  Declared subcommands;
  for (const Declaration* command : commands) {
    for (const OptionDeclaration& option : command->body().behaviour.options) {
      if (has_word(option.names, typed)) add_spellings(word, option.names);
    }
    if (const Declaration* subcommand = command->subcommand(typed)) {
      add_spellings(word, subcommand->names);
      subcommands.push_back(subcommand);
    }
  }
  return subcommands;
}

/// Nothing if one of the words has only globs.
std::optional<Prefix> prefix_for(const std::string& program, const CommandPattern& pattern,
                                 const Policy& policy) {
  Prefix prefix{{program}};
  // Options are inherited, so they are looked up in every command on the way.
  Declared commands = policy.declarations_of(program);
  for (const Declaration* declaration : commands) add_spellings(prefix.front(), declaration->names);
  Declared innermost = commands;
  for (std::size_t index = 1; index < pattern.words.size(); ++index) {
    std::vector<std::string>& word = prefix.emplace_back();
    Declared named;
    for (const std::string_view choice : pattern.words[index]) {
      const auto typed = literal_of(choice);
      if (!typed) continue;
      add_spelling(word, *typed);
      const Declared found = add_declared(word, *typed, is_option_word(*typed) ? commands : innermost);
      named.insert(named.end(), found.begin(), found.end());
    }
    if (word.empty()) return std::nullopt;
    commands.insert(commands.end(), named.begin(), named.end());
    innermost = std::move(named);
  }
  return prefix;
}

template <class Word>
bool is_positional(const Word& word) {
  return std::none_of(word.begin(), word.end(),
                      [](std::string_view choice) { return is_option_word(choice); });
}

}  // namespace

Prefixes prefixes_of(const CommandPattern& pattern, const Policy& policy) {
  Prefixes result;
  for (const auto& word : pattern.words) {
    if (std::any_of(word.begin(), word.end(), [](std::string_view glob) { return is_glob(glob); })) {
      result.complete = false;
    }
  }
  for (const std::string_view choice : pattern.words.front()) {
    const auto program = literal_of(choice);
    if (auto prefix = program ? prefix_for(*program, pattern, policy) : std::nullopt) {
      result.prefixes.push_back(std::move(*prefix));
    }
  }
  return result;
}

bool may_fit(const Prefix& prefix, const CommandPattern& pattern) {
  const auto* wanted = pattern.words.begin();
  for (const std::vector<std::string>& word : prefix) {
    if (!is_positional(word)) continue;
    wanted = std::find_if(wanted, pattern.words.end(), is_positional<flat::List<flat::Text>>);
    if (wanted == pattern.words.end()) return pattern.open_ended;
    const auto fits = [](std::string_view glob, std::string_view text) { return glob_match(glob, text); };
    if (std::find_first_of(wanted->begin(), wanted->end(), word.begin(), word.end(), fits) == wanted->end()) {
      return false;
    }
    ++wanted;
  }
  return true;
}

}  // namespace seatbelt
