// Reads the words of a declaration's members as roles and traits, and reports those that mean nothing.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/catalog/declaration.hpp"
#include "policy/syntax/diagnostic.hpp"

namespace seatbelt {

class DeclarationWords {
 public:
  DeclarationWords(flat::Arena& arena, Diagnostics& diagnostics) : arena_(arena), diagnostics_(diagnostics) {}

  /// The file that diagnostics point into.
  std::shared_ptr<const Source> source;

  /// Lets a form of an earlier unit be used as a role.
  void add_form(const Form& form) {
    forms_[form.key.view().substr(0, form.key.view().find(' '))] = {form.key};
  }
  /// The same for a form of unit number `unit`, which hides an earlier one of its name.
  void declare_form(const syntax::Member& form, std::size_t unit);
  flat::Text form_key(const syntax::Member& form) { return forms_[form.head[0][0].text].key; }

  flat::Text names(const syntax::Group& group);
  Slot slot(const syntax::Group& group);
  OptionDeclaration option(const syntax::Group& spellings, const std::vector<syntax::Group>& tail,
                           bool takes_value);
  /// A template alone has the role of the `previous` entry.
  Implied implied(const syntax::Group& group, const Implied* previous);
  Output output(const syntax::Group& group, std::vector<flat::Text>& templates);
  void traits(const syntax::Group& group, TraitChange& change);

  /// The token's place among the space-separated words. If it has none, that is reported as an unknown
  /// `what`.
  std::optional<std::size_t> choose(const syntax::Token& token, std::string_view words, std::string_view what,
                                    Code code = Code::unknown_role);
  void refuse(const syntax::Token& token, std::string message, std::string help = {});

 private:
  flat::Arena& arena_;
  Diagnostics& diagnostics_;
  struct KnownForm {
    flat::Text key;
    bool is_own = false;
  };
  std::map<std::string_view, KnownForm> forms_;
};

}  // namespace seatbelt
