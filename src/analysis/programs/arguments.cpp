#include "analysis/programs/arguments.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "base/strings.hpp"

namespace seatbelt {
namespace {

/// Options can end at one of the first few operands only, which keeps parsing linear.
constexpr std::size_t kLeadingOperands = 4;

Argument part_of(const Argument& word, std::size_t from) {
  return {word.value.with(std::string_view(word.value.text).substr(from)), word.span};
}

bool holds(const Variant& variant, const Command& arguments) {
  return std::all_of(variant.tests.begin(), variant.tests.end(), [&](const Variant::Test& test) {
    return (match(test.pattern, arguments, Strictness::generous) == Truth::yes) != test.negated;
  });
}

/// Whether everything from this slot on belongs to something that the program starts.
bool takes_the_rest(const Slot& slot) {
  return slot.role == Role::run || slot.role == Role::argument || slot.role == Role::git_alias ||
         (slot.repeated && slot.role == Role::code && !slot.is(Refinement::script));
}

class OptionParser {
 public:
  OptionParser(std::span<const Argument> words, const Declaration* declaration) : words_(words) {
    parsed_.command.names = "program";
    parsed_.command.declared = declaration != nullptr;
    parsed_.operands.reserve(words.size());
    parsed_.command.operands.reserve(words.size());
    if (declaration != nullptr) enter(*declaration);
  }

  ParsedArguments parse() && {
    if (is(Trait::bare_flags) && !words_.empty() && is_letter(words_[0].value.text[0])) bundle(take(), 0);
    while (!words_.empty()) read(take());
    settle();
    apply_variants_to_options();
    const auto& operands = parsed_.command.operands;
    if (subcommands_.empty() && operands.size() > 1 && operands[0].text == "help")
      parsed_.traits.add(Trait::help);
    parsed_.command.subcommands = std::move(subcommands_);
    parsed_.command.undeclared_subcommand = undeclared_subcommand_;
    parsed_.command.dry_run = is(Trait::dry_run) || is(Trait::help);
    return std::move(parsed_);
  }

  void give(GivenOption given) {
    Option option{.names = std::string(given.declaration->names), .declared = true};
    if (!given.values.empty()) option.value = given.values[0].value;
    parsed_.command.options.push_back(std::move(option));
    parsed_.options.push_back(std::move(given));
  }

 private:
  bool is(Trait trait) const { return parsed_.traits.has(trait); }

  const Argument& take() {
    const Argument& word = words_.front();
    words_ = words_.subspan(1);
    return word;
  }

  void enter(const Declaration& declaration) {
    chain_.push_back(&declaration);
    parsed_.traits = declaration.body().behaviour.traits.applied_to(parsed_.traits);
  }

  /// Works out which `when` blocks and traits hold for the arguments read so far.
  void settle() {
    parsed_.behaviours.clear();
    Flags<Trait> traits, from_variants_on, from_variants_off;
    for (const Declaration* declaration : chain_) {
      parsed_.innermost = parsed_.behaviours.size();
      parsed_.behaviours.push_back(&declaration->body().behaviour);
      traits = declaration->body().behaviour.traits.applied_to(traits);
      for (const Variant& variant : declaration->body().variants) {
        if (!holds(variant, parsed_.command)) continue;
        parsed_.behaviours.push_back(&variant.behaviour);
        from_variants_on = variant.behaviour.traits.applied_to(from_variants_on);
        from_variants_off = from_variants_off | variant.behaviour.traits.off;
      }
    }
    for (std::size_t at = 0; at < parsed_.options.size(); ++at) {
      const OptionDeclaration* option = parsed_.options[at].declaration;
      if (option != nullptr) traits = option->traits.applied_to(traits);
      if (option == nullptr && has_word("--help -help", parsed_.command.options[at].names))
        traits.add(Trait::help);
    }
    parsed_.traits = TraitChange{from_variants_on, from_variants_off}.applied_to(traits);
  }

  /// A `when` block that holds can give another role to an option of its own command.
  void apply_variants_to_options() {
    for (const Declaration* declaration : chain_) {
      for (const Variant& variant : declaration->body().variants) {
        if (variant.behaviour.options.empty() ||
            std::ranges::count(parsed_.behaviours, &variant.behaviour) == 0)
          continue;
        for (const OptionDeclaration& changed : variant.behaviour.options) {
          const OptionDeclaration* typed = find(split_words(changed.names).front());
          for (GivenOption& given : parsed_.options) {
            if (given.as_typed == typed) given.declaration = &changed;
          }
        }
      }
    }
  }

  template <class Fits>
  const OptionDeclaration* find_if(Fits fits, std::ptrdiff_t outer_levels_skipped = 0) const {
    for (auto level = chain_.rbegin(); level != chain_.rend() - outer_levels_skipped; ++level) {
      const Declaration::Body& body = (*level)->body();
      for (const OptionDeclaration& option : body.behaviour.options) {
        if (fits(option)) return &option;
      }
      for (const Variant& variant : body.variants) {
        for (const OptionDeclaration& option : variant.behaviour.options) {
          if (fits(option)) return &option;
        }
      }
    }
    return nullptr;
  }

  const OptionDeclaration* find(std::string_view name) const {
    return find_if([&](const OptionDeclaration& option) { return is_spelled(option.names, name); });
  }

  const OptionDeclaration* find_long(const std::string& name) const {
    if (const auto* exact = find(name)) return exact;
    if (is(Trait::single_dash)) return find(name.starts_with("--") ? name.substr(1) : "-" + name);
    if (!is(Trait::abbreviates) || name.size() < 3) return nullptr;
    const auto fits = [&](const OptionDeclaration& option) {
      return option.names.view().starts_with(name) || contains(option.names, " " + name);
    };
    // A subcommand's own options do not compete with those of the program.
    const std::ptrdiff_t skipped = find_if(fits, std::ssize(chain_) - 1) ? std::ssize(chain_) - 1 : 0;
    const OptionDeclaration* first = find_if(fits, skipped);
    const auto is_rival = [&](const OptionDeclaration& other) {
      return fits(other) && other.names.view() != first->names.view();
    };
    return first != nullptr && find_if(is_rival, skipped) == nullptr ? first : nullptr;
  }

  void read(const Argument& word) {
    const std::string& text = word.value.text;
    const bool may_be_value = std::exchange(after_undeclared_, false);
    if (!options_ended_) {
      if (text == "--") {
        add_undeclared(text, std::nullopt);
        parsed_.before_dashes = parsed_.operands.size();
        options_ended_ = true;
        after_undeclared_ = false;
        return;
      }
      if (text.size() > 1 && text[0] == '-') return option(word);
      const bool is_sign = !text.empty() && contains("+!(),/", text[0]);
      if (const auto* declared = is_sign ? find(text) : nullptr) return add(*declared, std::nullopt);
      if (subcommand(word, may_be_value)) return;
    }
    operand(word);
    if (may_be_value) parsed_.command.options.back().next_operand = parsed_.operands.size() - 1;
  }

  bool subcommand(const Argument& word, bool may_be_value) {
    if (chain_.empty() || !parsed_.operands.empty() || chain_.back()->body().subcommands.empty())
      return false;
    if (const Declaration* found = chain_.back()->subcommand(word.value.text)) {
      subcommands_.emplace_back(has_word(found->names, word.value.text) ? std::string(found->names)
                                                                        : word.value.text);
      enter(*found);
      return true;
    }
    // In `tool --undeclared value delete`, the subcommand must not be lost.
    const auto& roles = chain_.back()->body().behaviour.operands;
    if (may_be_value && (roles.empty() || roles[0].role != Role::run) && has_subcommand_ahead()) {
      parsed_.command.options.back().value = word.value;
      parsed_.options.back().values.push_back(word);
      return true;
    }
    undeclared_subcommand_ = true;
    return false;
  }

  /// Among the next few words that are neither options nor their possible values.
  bool has_subcommand_ahead() {
    if (words_.size() > words_after_subcommand_) return true;
    std::size_t plain = 0;
    for (std::size_t at = 0; at < words_.size() && plain < 2 * kLeadingOperands; ++at) {
      if (chain_.back()->subcommand(words_[at].value.text) != nullptr) {
        words_after_subcommand_ = words_.size() - at - 1;
        return true;
      }
      if (!words_[at].value.text.starts_with('-') && (at == 0 || !words_[at - 1].value.text.starts_with('-')))
        ++plain;
    }
    return false;
  }

  void operand(const Argument& word) {
    const auto index = static_cast<std::uint32_t>(parsed_.operands.size());
    if (index < kLeadingOperands && !parsed_.command.unparsed_from && !chain_.empty()) {
      settle();
      const auto slots = parsed_.latest(&Behaviour::operands);
      const bool rest_follows = index + 1 < slots.size() && slots[index + 1].role == Role::argument;
      if (is(Trait::ordered) || rest_follows || (index < slots.size() && takes_the_rest(slots[index]))) {
        options_ended_ = true;
        parsed_.command.unparsed_from = index;
      }
    }
    parsed_.operands.push_back(word);
    parsed_.command.operands.push_back(word.value);
  }

  void option(const Argument& word) {
    const std::string& text = word.value.text;
    const auto equals = text.find('=');
    const std::string name = text.substr(0, equals);
    const auto attached = equals == text.npos ? std::nullopt : std::optional(part_of(word, equals + 1));
    const bool is_long = text[1] == '-' || is(Trait::single_dash) || chain_.empty();
    if (const auto* declared = is_long ? find_long(name) : name.size() > 2 ? find(name) : nullptr) {
      return add(*declared, attached);
    }
    if (name.starts_with("--no-")) {
      if (const auto* cancelled = find_long("--" + name.substr(5))) return cancel(*cancelled, name);
    }
    if (is_long || (parse_integer(text) && find(text.substr(0, 2)) == nullptr))
      return add_undeclared(name, attached);
    bundle(word, 1);
  }

  /// A shell reads `-oc pipefail` as `-o pipefail -c`, though zsh also takes `-opipefail`.
  bool takes_next_word(const OptionDeclaration& option, std::string_view rest) const {
    return option.slots[0].role == Role::shell_option && !words_.empty() &&
           is_identifier(words_[0].value.text) && std::ranges::all_of(rest, [&](char letter) {
             return find(std::string{'-', letter}) != nullptr;
           });
  }

  void bundle(const Argument& word, std::size_t first) {
    const std::string& text = word.value.text;
    bool understood = true;
    for (std::size_t at = first; at < text.size(); ++at) {
      const std::string name{'-', text[at]};
      const OptionDeclaration* declared = find(name);
      // After an undeclared letter the rest may be its value, which must not make a dry run.
      if (declared == nullptr || (!understood && (declared->traits.on.has(Trait::dry_run) ||
                                                  declared->traits.on.has(Trait::help)))) {
        understood = false;
        if (!is_identifier_char(text[at])) return;
        add_undeclared(name, std::nullopt);
      } else if (declared->takes_value && first > 0 && at + 1 < text.size() &&
                 !takes_next_word(*declared, std::string_view(text).substr(at + 1))) {
        return add(*declared, part_of(word, at + (text[at + 1] == '=' && at + 2 < text.size() ? 2 : 1)));
      } else {
        add(*declared, std::nullopt);
      }
    }
  }

  void add(const OptionDeclaration& declared, const std::optional<Argument>& attached) {
    after_undeclared_ = false;
    if (!declared.takes_value && attached) {
      const bool is_off = has_word("false no none off 0 f", lower(attached->value.text));
      const bool in_doubt = !attached->value.is_known() && declared.traits.on.has(Trait::dry_run);
      if (is_off || in_doubt)
        return cancel(declared, "--no-" + std::string(trim(split_words(declared.names).back(), "-")));
    }
    GivenOption given{&declared, &declared};
    if (attached) given.values.push_back(*attached);
    for (std::size_t at = given.values.size(); declared.takes_value && at < declared.slots.size(); ++at) {
      const Slot& slot = declared.slots[at];
      if (!slot.repeated && !slot.is(Refinement::attached) && !words_.empty()) given.values.push_back(take());
    }
    if (declared.takes_value && declared.slots.back().repeated)
      take_list(declared.slots.back(), given.values);
    give(std::move(given));
  }

  void take_list(const Slot& slot, std::vector<Argument>& values) {
    const bool ends_at_option =
        slot.until.empty() && (slot.role == Role::workspace || slot.role == Role::nx_task);
    while (!words_.empty() && !(ends_at_option && words_[0].value.text.starts_with('-'))) {
      const Argument& word = take();
      if (has_word(slot.until, word.value.text)) return;
      values.push_back(word);
    }
  }

  void add_undeclared(const std::string& name, const std::optional<Argument>& attached) {
    parsed_.command.options.push_back({name});
    parsed_.options.emplace_back();
    after_undeclared_ = !attached;
    if (!attached) return;
    parsed_.command.options.back().value = attached->value;
    parsed_.options.back().values.push_back(*attached);
  }

  void cancel(const OptionDeclaration& declared, const std::string& negation) {
    // Renaming in place leaves the indices of the other options as they are.
    for (std::size_t at = parsed_.options.size();
         at-- > 0 && parsed_.command.options[at].names != negation;) {
      if (parsed_.options[at].declaration != &declared) continue;
      parsed_.options[at] = {};
      parsed_.command.options[at] = {negation};
    }
    add_undeclared(negation, std::nullopt);
    after_undeclared_ = false;
  }

  std::span<const Argument> words_;
  ParsedArguments parsed_;
  /// The program, then its subcommands.
  std::vector<const Declaration*> chain_;
  /// Kept out of the command until the end, since `when` patterns leave subcommands out.
  std::vector<std::string> subcommands_;
  bool undeclared_subcommand_ = false;
  /// Of the one that was last found ahead, so that no word is searched twice.
  std::size_t words_after_subcommand_ = SIZE_MAX;
  bool options_ended_ = false;
  bool after_undeclared_ = false;
};

}  // namespace

ParsedArguments parse_arguments(std::span<const Argument> words, const Declaration* declaration) {
  return OptionParser(words, declaration).parse();
}

ParsedArguments given_arguments(std::vector<GivenOption> options, const Declaration& declaration) {
  OptionParser parser({}, &declaration);
  std::vector<Argument> operands;
  for (GivenOption& option : options) {
    if (option.declaration->takes_value && option.declaration->slots[0].repeated)
      operands.insert(operands.end(), option.values.begin(), option.values.end());
    parser.give(std::move(option));
  }
  ParsedArguments parsed = std::move(parser).parse();
  parsed.operands = std::move(operands);
  return parsed;
}

}  // namespace seatbelt
