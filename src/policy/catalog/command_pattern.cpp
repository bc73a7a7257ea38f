#include "policy/catalog/command_pattern.hpp"

#include <algorithm>
#include <iterator>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/glob.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"

namespace seatbelt {
namespace {

using Word = flat::List<flat::Text>;

/// Whether the glob matches one of the space-separated names.
bool is_named(std::string_view glob, std::string_view names) {
  for (;;) {
    const auto end = static_cast<std::size_t>(std::ranges::find(names, ' ') - names.begin());
    if (glob_match(glob, names.substr(0, end))) return true;
    if (end == names.size()) return false;
    names.remove_prefix(end + 1);
  }
}

/// `-rf`, which may stand for `-r -f`.
bool is_bundle(std::string_view word) {
  return word.size() > 2 && word[0] == '-' && std::all_of(word.begin() + 1, word.end(), is_identifier_char);
}

/// `all`, `prod*` or `[Tt]rue`.
bool is_keyword(std::string_view glob) {
  if (glob.starts_with('[')) glob.remove_prefix(1);
  return !glob.empty() && is_letter(glob[0]) && glob.find_first_of("/=:") == glob.npos;
}

bool names_program(std::string_view glob, const Command& command, bool exact) {
  if (contains(command.names, kHole)) return !exact && glob == "*";
  if (glob == kUndeclared) return !command.declared && !command.foreign_path;
  if (!contains(glob, '/')) return !(exact && command.foreign_path) && is_named(glob, command.names);
  const std::string_view name = base_name(glob);
  if (!exact && !is_glob(name)) return is_named(name, command.names);
  if (!command.foreign_path) {
    return glob.starts_with('/') && parent_path(glob).ends_with("bin") && is_named(name, command.names);
  }
  const std::string wanted = normalise_path(glob);
  const std::string typed = normalise_path(*command.foreign_path);
  return glob_match(wanted, typed) || (!exact && glob_match("*/" + wanted, typed));
}

/// Tries each way in which the words after the program could stand for the command's arguments.
class Matcher {
 public:
  /// How far one such way has come.
  struct Progress {
    std::size_t word = 1, subcommand = 0, operand = 0;
    /// An operand or a value has been named, so option words may belong to an enclosed command.
    bool named_argument = false;
    bool options_ended = false;
    /// For exact patterns, by option: whether a word stands for it, and whether one tested its value.
    std::vector<bool> accounted, tested;
  };

  Matcher(const CommandPattern& pattern, const Command& command, bool exact, std::string_view home,
          Doubt doubt)
      : pattern_(pattern), command_(command), exact_(exact), doubt_(doubt), home_(home) {}

  Truth rest(const Progress& at) {
    if (at.word == pattern_.words.size()) return exact_ ? leftovers(at) : Truth::yes;
    if (steps_left_ == 0) return Truth::maybe;
    --steps_left_;
    Truth best = at.subcommand < command_.subcommands.size() ? as_subcommand(at) : as_operand(at);
    if (at.options_ended || (exact_ && at.operand > unparsed_from())) return best;
    for (const std::string_view choice : pattern_.words[at.word]) {
      if (best != Truth::yes && is_option_word(choice)) best = either(best, as_option(choice, at));
    }
    return best;
  }

 private:
  std::size_t unparsed_from() const { return command_.unparsed_from.value_or(command_.operands.size()); }

  Truth fits(std::string_view glob, std::string_view text) const {
    if (!home_.empty() && (glob == "~" || glob.starts_with("~/") || glob.starts_with("~:")) &&
        !text.starts_with('~')) {
      return fits(glob_escape(home_).append(glob.substr(1)), text);
    }
    const Truth as_typed = glob_truth(glob, text);
    if (exact_) {
      // `logs/*` must not loosen `logs/../secrets`.
      const bool may_escape = contains(glob, '/') && contains(text, "/..") && !contains(glob, "..");
      return may_escape ? both(as_typed, glob_truth(glob, normalise_path(text))) : as_typed;
    }
    const bool untidy = text.starts_with("./") || text.ends_with('/');
    return untidy ? either(as_typed, glob_truth(glob, normalise_path(text))) : as_typed;
  }

  Truth as_subcommand(Progress at) {
    const Word& word = pattern_.words[at.word++];
    const std::string& names = command_.subcommands[at.subcommand++];
    const auto is_it = [&](std::string_view choice) { return is_named(choice, names); };
    return std::any_of(word.begin(), word.end(), is_it) ? rest(at) : Truth::no;
  }

  bool may_be_option_value(std::size_t operand) const {
    return std::any_of(command_.options.begin(), command_.options.end(),
                       [&](const Option& option) { return !option.value && option.next_operand == operand; });
  }

  Truth as_operand(const Progress& at) {
    // Only its place tells an unknown program's subcommand from an argument.
    const bool in_place =
        (command_.undeclared_subcommand && at.operand == 0) || pattern_.words[0][0].view() == kUndeclared;
    Truth best = Truth::no;
    Truth tried = Truth::no;
    for (std::size_t index = at.operand; index < command_.operands.size() && tried != Truth::yes; ++index) {
      Truth found = Truth::no;
      for (const std::string_view choice : pattern_.words[at.word]) {
        const bool as_typed = at.options_ended || (exact_ && index >= unparsed_from());
        if (as_typed || !is_option_word(choice)) {
          found = either(found, fits(choice, command_.operands[index].text));
        }
      }
      if (doubt_ != Doubt::all) found = truth(found == Truth::yes);
      // The earliest fit leaves the most for later words, so a later one counts only if it is surer.
      if (found > tried) {
        tried = found;
        Progress next = at;
        ++next.word;
        next.operand = index + 1;
        next.named_argument = true;
        best = either(best, both(found, rest(next)));
      }
      if (exact_ || (in_place && (index > at.operand || !may_be_option_value(index)))) break;
    }
    return best;
  }

  bool spells(std::string_view name, std::string_view typed, bool declared) const {
    if (is_named(name, typed)) return true;
    return !exact_ && !declared && name.size() == 2 && is_bundle(typed) && contains(typed.substr(1), name[1]);
  }

  /// Whether an enclosed command, whose options were not parsed, is given the word.
  bool is_passed_on(std::string_view choice, const Progress& at) const {
    if (exact_ || !at.named_argument) return false;
    for (std::size_t index = unparsed_from(); index < command_.operands.size(); ++index) {
      const std::string& typed = command_.operands[index].text;
      if (is_option_word(typed) && spells(choice, typed, false)) return true;
    }
    return false;
  }

  /// Whether the command has the option. Those that have a value are left to `with_value`.
  bool take_flag(std::string_view name, Progress& at, bool value_follows) const {
    bool found = is_passed_on(name, at);
    for (std::size_t index = 0; index < command_.options.size(); ++index) {
      const Option& option = command_.options[index];
      // A declared program's bundles are already taken apart, so `kill -15` has no `-1`.
      if (!spells(name, option.names, command_.declared) || (option.value && value_follows)) continue;
      found = true;
      if (exact_ && !option.value) at.accounted[index] = true;
    }
    return found;
  }

  /// `at` is past the words that name the option and its value.
  Truth with_value(std::string_view name, std::span<const std::string_view> globs, Progress at) {
    Truth best = Truth::no;
    for (std::size_t index = 0; index < command_.options.size(); ++index) {
      const Option& option = command_.options[index];
      if (!is_named(name, option.names)) continue;
      const bool takes_operand = !option.value && option.next_operand;
      if (!option.value && !takes_operand) continue;
      if (exact_) at.tested[index] = true;
      if (exact_ && takes_operand && *option.next_operand != at.operand) continue;
      const Value& value = takes_operand ? command_.operands[*option.next_operand] : *option.value;
      Truth found = Truth::no;
      for (const std::string_view glob : globs) {
        const Truth fit = fits(glob, value.text);
        if (fit == Truth::yes || doubt_ != Doubt::keywords || (value.is_hole() && is_keyword(glob)))
          found = either(found, fit);
      }
      best = either(best, found);
      if (!exact_ || found != Truth::yes) continue;
      at.accounted[index] = true;
      if (takes_operand) ++at.operand;
    }
    at.named_argument = true;
    return best == Truth::no ? best : both(best, rest(at));
  }

  Truth as_option(std::string_view choice, Progress at) {
    const auto equals = choice.find('=');
    if (equals != choice.npos) {
      ++at.word;
      if (is_passed_on(choice, at)) return rest(at);
      const std::string_view glob = choice.substr(equals + 1);
      return with_value(choice.substr(0, equals), {&glob, 1}, std::move(at));
    }
    const Truth whole = as_single_option(choice, at);
    if (whole == Truth::yes || !is_bundle(choice)) return whole;
    for (const char letter : choice.substr(1, choice.size() - 2)) {
      if (!take_flag(std::string{'-', letter}, at, false)) return whole;
    }
    return either(whole, as_single_option(std::string{'-', choice.back()}, std::move(at)));
  }

  Truth as_single_option(std::string_view name, Progress at) {
    ++at.word;
    at.options_ended = name == "--";
    std::vector<std::string_view> values;
    if (at.word < pattern_.words.size()) {
      const Word& next = pattern_.words[at.word];
      std::remove_copy_if(next.begin(), next.end(), std::back_inserter(values), is_option_word);
    }
    Truth best = Truth::no;
    if (!values.empty()) {
      Progress past_value = at;
      ++past_value.word;
      best = with_value(name, values, std::move(past_value));
    }
    return best != Truth::yes && take_flag(name, at, !values.empty()) ? either(best, rest(at)) : best;
  }

  /// Whether an exact pattern tolerates the arguments that none of its words stood for.
  Truth leftovers(const Progress& at) const {
    const bool open = pattern_.open_ended;
    if (!open && (at.subcommand < command_.subcommands.size() || at.operand < command_.operands.size())) {
      return Truth::no;
    }
    const bool operands_name_the_action = !command_.declared || command_.undeclared_subcommand;
    Truth sure = Truth::yes;
    for (std::size_t index = 0; index < command_.options.size(); ++index) {
      const Option& option = command_.options[index];
      if (at.accounted[index] || option.names == "--") continue;
      // A second value for an option that the pattern pins down could replace the first.
      if (!open || at.tested[index]) return Truth::no;
      // In `tool --log status destroy`, `status` may be only the value of `--log`.
      if (operands_name_the_action && !option.value &&
          option.next_operand.value_or(at.operand) < at.operand) {
        sure = Truth::maybe;
      }
    }
    const auto may_be_option = [](const Value& operand) { return operand.text.starts_with(kHole); };
    const bool hides_option = std::any_of(command_.operands.begin(), command_.operands.end(), may_be_option);
    return !open && hides_option ? Truth::maybe : sure;
  }

  const CommandPattern& pattern_;
  const Command& command_;
  bool exact_;
  Doubt doubt_;
  std::string_view home_;
  /// Only a pattern with many words whose choices overlap runs out.
  unsigned steps_left_ = 10'000;
};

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

Truth match(const CommandPattern& pattern, const Command& command, Strictness strictness,
            std::string_view home, Doubt doubt) {
  if (pattern.words.empty()) return Truth::no;
  const bool exact = strictness == Strictness::exact;
  const Word& programs = pattern.words.front();
  const auto is_program = [&](std::string_view glob) { return names_program(glob, command, exact); };
  if (std::none_of(programs.begin(), programs.end(), is_program)) return Truth::no;
  const std::vector<bool> none(exact ? command.options.size() : 0);
  return Matcher(pattern, command, exact, home, doubt).rest({.accounted = none, .tested = none});
}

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
