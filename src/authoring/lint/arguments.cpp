// Options and subcommands that a declared program does not have.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "authoring/lint/checks.hpp"
#include "lang/codes.hpp"
#include "text/glob.hpp"
#include "text/strings.hpp"

namespace seatbelt::lint {
namespace {

using Word = flat::List<flat::Text>;

/// Short names lie too close together to tell a slip from a name that is not declared.
constexpr std::size_t kShortestMisspelling = 5;

/// Whether the words after such an operand are no longer the program's own.
bool takes_the_rest(const Slot& slot) { return slot.role >= Role::run && slot.role != Role::form; }

/// Follows a pattern word by word. Where a word is a choice, all its alternatives are followed together.
class Walk {
 public:
  Walk(const syntax::Token& pattern, const syntax::File& file, Diagnostics& findings)
      : pattern_(pattern), file_(file), findings_(findings) {}

  void check(const CommandPattern& compiled, const Policy& policy) {
    std::vector<const Declaration*> programs;
    for (const std::string_view name : compiled.words.front()) {
      const auto found = policy.declarations_of(name);
      if (found.empty() || is_glob(name)) return;
      programs.insert(programs.end(), found.begin(), found.end());
    }
    enter(std::move(programs), compiled.words.front());
    for (std::size_t at = 1; at < compiled.words.size(); ++at) {
      const Word& word = compiled.words[at];
      if (std::ranges::count(word, std::string_view("--"), &flat::Text::view) > 0) return;
      const bool is_value = std::exchange(expects_value_, false);
      for (const std::string_view choice : word) {
        if (is_option_word(choice)) options_.push_back(choice);
      }
      if (std::ranges::all_of(word, is_option_word, &flat::Text::view)) {
        expects_value_ = std::ranges::any_of(word, [&](std::string_view name) { return takes_value(name); });
      } else if (!is_value && !take_operand(word)) {
        return;
      }
    }
    // A generous pattern that stops above the subcommands may mean the options of any of them.
    if (!past_subcommands_) add_options_below(current_);
    for (const std::string_view option : options_) check_option(option);
  }

 private:
  void enter(std::vector<const Declaration*> declarations, const Word& word) {
    current_ = std::move(declarations);
    command_ += fmt::format("{}{}", command_.empty() ? "" : " ", join(word, "|"));
    for (const Declaration* declaration : current_) {
      add_options(*declaration);
      traits_ = traits_ | declaration->body().behaviour.traits.on;
    }
  }

  void add_options(const Declaration& declaration) {
    for (const OptionDeclaration& option : declaration.body().behaviour.options) declared_.push_back(&option);
    for (const Variant& variant : declaration.body().variants) {
      for (const OptionDeclaration& option : variant.behaviour.options) declared_.push_back(&option);
    }
  }

  void add_options_below(const std::vector<const Declaration*>& declarations) {
    if (options_.empty()) return;
    for (const Declaration* declaration : declarations) {
      for (const Declaration& subcommand : declaration->body().subcommands) add_options(subcommand);
    }
  }

  const OptionDeclaration* find(std::string_view name) const {
    const auto found = std::ranges::find_if(
        declared_, [&](const OptionDeclaration* option) { return has_word(option->names, name); });
    return found == declared_.end() ? nullptr : *found;
  }

  /// An undeclared option may take one too.
  bool takes_value(std::string_view name) const {
    return !contains(name, '=') && (find(name) == nullptr || find(name)->takes_value);
  }

  /// False if nothing can be said about the rest of the pattern.
  bool take_operand(const Word& word) {
    std::vector<std::string_view> names;
    bool has_operands = false, ends_options = traits_.has(Trait::ordered);
    for (const Declaration* declaration : current_) {
      for (const Declaration& subcommand : declaration->body().subcommands) {
        for (const std::string_view name : split_words(subcommand.names)) names.push_back(name);
      }
      for (const Slot& slot : declaration->body().behaviour.operands) {
        has_operands = has_operands || slot.role != Role::git_alias;
        ends_options = ends_options || takes_the_rest(slot);
      }
    }
    if (!past_subcommands_ && !names.empty()) return take_subcommand(word, names, has_operands);
    past_subcommands_ = true;
    return !ends_options;
  }

  bool take_subcommand(const Word& word, const std::vector<std::string_view>& names, bool has_operands) {
    std::vector<const Declaration*> below;
    bool all_known = true;
    for (const std::string_view choice : word) {
      const std::size_t before = below.size();
      for (const Declaration* declaration : current_) {
        if (const Declaration* subcommand = declaration->subcommand(choice)) below.push_back(subcommand);
      }
      if (below.size() > before) continue;
      all_known = false;
      if (!is_glob(choice) && !is_option_word(choice))
        warn(Code::unknown_subcommand, choice, names, !has_operands);
    }
    if (all_known) enter(std::move(below), word);
    return all_known;
  }

  bool is_bundle(std::string_view name) const {
    for (const char letter : name.substr(1)) {
      const OptionDeclaration* option = find(std::string{'-', letter});
      if (option == nullptr || option->takes_value) return option != nullptr;
    }
    return true;
  }

  void check_option(std::string_view choice) {
    const std::string_view name = choice.substr(0, choice.find('='));
    const std::string bare(name.substr(std::min(name.find_first_not_of('-'), name.size())));
    if (bare.empty() || is_glob(name) || is_digit(bare[0]) || name == "--help" || name == "--version") return;
    if (find(name) != nullptr || (name.starts_with("--no-") && find("--" + bare.substr(3)) != nullptr))
      return;
    if (traits_.has(Trait::single_dash) ? find("-" + bare) != nullptr || find("--" + bare) != nullptr
                                        : is_bundle(name))
      return;
    std::vector<std::string_view> names;
    for (const OptionDeclaration* option : declared_) {
      for (const std::string_view spelling : split_words(option->names)) names.push_back(spelling);
    }
    warn(Code::unknown_option, name, names, !names.empty());
  }

  void warn(Code code, std::string_view typed, const std::vector<std::string_view>& names,
            bool list_is_whole) {
    const std::string_view kind = code == Code::unknown_option ? "option" : "subcommand";
    const auto meant = trim(typed, "-").size() > 2 ? nearest(typed, names) : std::nullopt;
    const bool is_sure = list_is_whole && !traits_.has(Trait::partial);
    const bool is_slip = meant && typed.size() >= kShortestMisspelling && typed.size() <= meant->size() + 1 &&
                         meant->size() <= typed.size() + 1;
    if (!is_sure && !is_slip) return;
    const Span span = span_of(typed);
    Diagnostic& found = report(findings_, code, file_.source, span,
                               fmt::format("{} has no {} {}", cited(command_), kind, cited(typed)),
                               fmt::format("if it does exist, declare it with `command {} {{ ... }}`",
                                           split_words(command_, " |").front()));
    if (meant) found.help = fmt::format("the nearest is {}; {}", cited(*meant), found.help);
    // Where the declaration is partial, the typed name may be right.
    if (meant && is_sure && span != pattern_.span) found.fix = Fix{span, std::string(*meant)};
  }

  /// The whole pattern if the word is put together from a choice.
  Span span_of(std::string_view word) const {
    const std::string text = pattern_.text + ' ';
    for (auto at = text.find(word, 1); at != text.npos; at = text.find(word, at + 1)) {
      if (!contains(" (|", text[at - 1]) || !contains(" )|=", text[at + word.size()])) continue;
      const auto begin = static_cast<std::uint32_t>(pattern_.span.begin + 1 + at);
      return {begin, begin + static_cast<std::uint32_t>(word.size())};
    }
    return pattern_.span;
  }

  const syntax::Token& pattern_;
  const syntax::File& file_;
  Diagnostics& findings_;
  std::string command_;
  std::vector<const Declaration*> current_;
  std::vector<const OptionDeclaration*> declared_;
  Flags<Trait> traits_;
  /// Checked last, since an option may stand before its subcommand.
  std::vector<std::string_view> options_;
  bool expects_value_ = false, past_subcommands_ = false;
};

}  // namespace

void check_arguments(const syntax::Token& pattern, const syntax::File& file, const Policy& policy,
                     Diagnostics& findings) {
  flat::Arena arena;
  Walk(pattern, file, findings).check(compile_pattern(pattern.text, arena), policy);
}

}  // namespace seatbelt::lint
