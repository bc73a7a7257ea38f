#include "policy/catalog/declaration_words.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/strings.hpp"

namespace seatbelt {
namespace {

using syntax::Group;
using syntax::Token;

std::optional<std::size_t> place_among(std::string_view word, std::string_view vocabulary) {
  const auto words = split_words(vocabulary);
  const auto found = std::ranges::find(words, word);
  return found == words.end() ? std::nullopt : std::optional<std::size_t>(found - words.begin());
}

/// Only a bare word has a meaning.
template <class Enum>
std::optional<Enum> meaning(const Token& token, std::string_view vocabulary) {
  const auto place = token.kind == Token::Kind::word ? place_among(token.text, vocabulary) : std::nullopt;
  return place ? std::optional(static_cast<Enum>(*place)) : std::nullopt;
}

bool is_traits(const Group& group) {
  const auto fits = [](const Token& token) {
    return token.text == "not" || has_word(kTraitWords, token.text);
  };
  return group.back().text != "not" && std::all_of(group.begin(), group.end(), fits);
}

}  // namespace

void DeclarationWords::refuse(const Token& token, std::string message, std::string help) {
  report(diagnostics_, Code::bad_declaration, source, token.span, std::move(message), std::move(help));
}

std::optional<std::size_t> DeclarationWords::choose(const Token& token, std::string_view words,
                                                    std::string_view what, Code code) {
  const auto place = place_among(token.text, words);
  if (!place) report_unknown(diagnostics_, code, source, token.span, what, split_words(words));
  return place;
}

void DeclarationWords::declare_form(const syntax::Member& form, std::size_t unit) {
  if (form.head.size() != 1 || form.head[0].size() != 1) return refuse(form.keyword, "a form has one name");
  const Token& name = form.head[0][0];
  if (has_word(kRoleWords, name.text) || has_word(kRefinementWords, name.text) ||
      has_word(kTraitWords, name.text) || forms_[name.text].is_own) {
    return refuse(name, "the name " + cited(name.text) + " is already in use");
  }
  forms_[name.text] = {arena_.text(name.text + " " + std::to_string(unit)), true};
}

flat::Text DeclarationWords::names(const Group& group) {
  std::vector<std::string_view> texts;
  for (const Token& token : group) texts.emplace_back(token.text);
  return arena_.text(join(texts, " "));
}

Slot DeclarationWords::slot(const Group& group) {
  Slot slot;
  bool has_role = false;
  for (auto token = group.begin(); token != group.end(); ++token) {
    const auto role = meaning<Role>(*token, kRoleWords);
    if (token->text == "...") {
      slot.repeated = true;
    } else if (token->text == "until" && slot.repeated) {
      slot.until = names(Group(token + 1, group.end()));
      break;
    } else if (const auto refinement = meaning<Refinement>(*token, kRefinementWords)) {
      slot.refinements.add(*refinement);
    } else if (!role && !forms_.contains(token->text)) {
      auto known = split_words(kRoleWords);
      if (diagnostics_.size() < kMaxSuggestions) {
        for (const auto& form : forms_) known.push_back(form.first);
      }
      report_unknown(diagnostics_, Code::unknown_role, source, token->span, "role", known);
    } else if (std::exchange(has_role, true)) {
      refuse(*token, "a value has one role; put a comma between the roles of two values");
    } else {
      slot.role = role.value_or(Role::form);
      if (!role) slot.form = forms_[token->text].key;
    }
  }
  if (slot.is(Refinement::script) && !is_code(slot.role))
    refuse(group[0], "`script` needs a language, as in `shell script`");
  return slot;
}

OptionDeclaration DeclarationWords::option(const Group& spellings, const std::vector<Group>& tail,
                                           bool takes_value) {
  OptionDeclaration option{.names = names(spellings), .takes_value = takes_value};
  std::vector<Slot> slots;
  for (const Group& group : tail) {
    if (is_traits(group)) {
      traits(group, option.traits);
    } else if (takes_value ||
               has_word("delete not or group-start group-end prune empty print", group[0].text)) {
      slots.push_back(slot(group));
    } else {
      report_unknown(diagnostics_, Code::unknown_role, source, group.back().span, "trait",
                     split_words(kTraitWords));
    }
  }
  if (takes_value && slots.empty()) slots.emplace_back();
  option.slots = arena_.list(slots);
  return option;
}

Implied DeclarationWords::implied(const Group& group, const Implied* previous) {
  if (group.back().kind != Token::Kind::string || (group.size() == 1 && previous == nullptr)) {
    refuse(group.back(), "expected a role and a quoted template, as in `does write \"{1}.gz\"`");
    return {};
  }
  return {group.size() == 1 ? previous->slot : slot(Group(group.begin(), group.end() - 1)),
          arena_.text(group.back().text)};
}

Output DeclarationWords::output(const Group& group, std::vector<flat::Text>& templates) {
  if (group.size() > 1) refuse(group[1], "`prints` takes one word, or templates with commas between them");
  if (group[0].kind == Token::Kind::string) {
    templates.push_back(arena_.text(group[0].text));
    return Output::templates;
  }
  const auto place = choose(group[0], kOutputWords, "kind of output");
  return place ? static_cast<Output>(*place) : Output::unspecified;
}

void DeclarationWords::traits(const Group& group, TraitChange& change) {
  bool negated = false;
  for (const Token& token : group) {
    const auto place = token.text == "not" ? std::nullopt : choose(token, kTraitWords, "trait");
    if (place) (negated ? change.off : change.on).add(static_cast<Trait>(*place));
    negated = token.text == "not";
  }
}

}  // namespace seatbelt
