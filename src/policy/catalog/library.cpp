#include "policy/catalog/library.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/strings.hpp"
#include "policy/catalog/declaration_words.hpp"

namespace seatbelt {
namespace {

using library::Function;
using library::Parameter;
using library::Result;
using Role = library::ParameterRole;
using syntax::Group;
using syntax::Member;
using syntax::Token;

using FunctionsByLanguage = std::map<Language, std::vector<Function>>;

bool is_word(const Token& token, std::string_view word) {
  return token.kind == Token::Kind::word && token.text == word;
}

bool leads_to_effects(const Function& function) {
  return !function.type.empty() || function.result == Result::environment ||
         function.result == Result::global || function.has_effect();
}

/// The first word of the name: code has to name a module before it can use one of its functions.
std::string trigger_of(std::string_view name) {
  const auto* const begin = std::ranges::find_if(name, is_identifier_char);
  return {begin, std::find_if_not(begin, name.end(), is_identifier_char)};
}

class LibraryCompiler {
 public:
  LibraryCompiler(const syntax::File& file, flat::Arena& arena, Diagnostics& diagnostics)
      : arena_(arena), words_(arena, diagnostics) {
    words_.source = file.source;
  }

  void add_library(const Member& declaration, FunctionsByLanguage& languages) {
    if (declaration.head.size() != 1 || declaration.head[0].size() != 1 || !declaration.tail.empty()) {
      return words_.refuse(declaration.keyword, "a library names one language",
                           "write `library python { ... }`");
    }
    const Token& name = declaration.head[0][0];
    const Language language = kLanguages.find(name.text).value_or(Language::other);
    if (!kLibraryLanguages.has(language)) {
      auto known = kLanguages.words();
      std::erase_if(known,
                    [](std::string_view word) { return !kLibraryLanguages.has(*kLanguages.find(word)); });
      return words_.refuse_unknown(name, "language", known, Code::bad_declaration);
    }
    for (const Member& member : declaration.body) add_member(member, languages[language]);
  }

 private:
  void add_member(const Member& member, std::vector<Function>& functions) {
    const bool is_variable = member.keyword.text == "variable";
    if ((!is_variable && member.keyword.text != "function") || !member.body.empty()) {
      words_.refuse(member.keyword, "a library holds functions and variables, which have names and no body",
                    "write `function \"os.system\": shell`");
      return;
    }
    Function function{.is_variable = is_variable};
    std::vector<Parameter> parameters;
    for (const Group& group : member.tail) {
      if (!add_property(group, function)) parameters.push_back(parameter(group));
    }
    function.parameters = arena_.list(parameters);
    for (const Group& names : member.head) {
      for (const Token& name : names) {
        function.name = arena_.text(name.text);
        functions.push_back(function);
      }
    }
  }

  /// False if the group is a parameter instead.
  bool add_property(const Group& group, Function& function) {
    const Token& keyword = group.front();
    if (group.size() == 1 && is_word(keyword, "shows")) return function.shows = true;
    if (group.size() == 1 && is_word(keyword, "skips-hidden")) return function.skips_hidden = true;
    if (!is_word(keyword, "gives") && !is_word(keyword, "as")) return false;
    if (group.size() != 2) {
      words_.refuse(keyword, "`" + keyword.text + "` takes one value", "separate the parts with commas");
    } else if (keyword.text == "as") {
      function.type = arena_.text(group[1].text);
    } else if (group[1].kind == Token::Kind::string) {
      function.result = Result::text;
      function.text = arena_.text(group[1].text);
    } else {
      function.result = words_.choose(group[1], library::kResults, "result").value_or(Result::outcome);
    }
    return true;
  }

  Parameter parameter(const Group& group) {
    Parameter parameter;
    std::vector<std::string_view> keywords;
    bool has_role = false;
    for (const Token& token : group) {
      if (token.kind == Token::Kind::string) {
        keywords.push_back(token.text);
      } else if (token.text == "recursive") {
        parameter.recursive = true;
      } else if (token.text == "...") {
        parameter.place = Parameter::Place::rest;
      } else if (token.text == "named") {
        parameter.place = Parameter::Place::named;
      } else if (token.text == "self") {
        parameter.place = Parameter::Place::self;
      } else if (token.text == "implies") {
        parameter.place = Parameter::Place::implied;
      } else if (std::exchange(has_role, true)) {
        words_.refuse(token, "a parameter has one role", "separate parameters with commas");
      } else {
        parameter.role = words_.choose(token, library::kParameterRoles, "role").value_or(Role::text);
      }
    }
    if (parameter.place == Parameter::Place::named && keywords.empty()) {
      words_.refuse(group.front(), "a `named` parameter needs its name", "write `named folder \"cwd\"`");
    }
    if (parameter.place == Parameter::Place::implied && keywords.size() != 1) {
      words_.refuse(group.front(), "`implies` takes a role and one template",
                    "write `implies sql \"flushall\"`");
    }
    parameter.keywords = arena_.text(join(keywords, " "));
    return parameter;
  }

  flat::Arena& arena_;
  DeclarationWords words_;
};

std::string_view name_of_function(const Function& function) { return function.name; }

library::Library index(Language language, std::vector<Function>& functions, flat::Arena& arena) {
  std::ranges::stable_sort(functions, {}, name_of_function);
  std::set<std::string> words;
  for (const Function& function : functions) {
    if (leads_to_effects(function)) words.insert(trigger_of(function.name));
  }
  std::vector<flat::Text> triggers;
  triggers.reserve(words.size());
  for (const std::string& word : words) triggers.push_back(arena.text(word));
  return {language, arena.list(functions), arena.list(triggers)};
}

}  // namespace

bool Function::has(Parameter::Place place) const {
  return std::ranges::count(parameters, place, &Parameter::place) > 0;
}

bool Function::has_effect() const { return std::ranges::any_of(parameters, &Parameter::has_effect); }

std::span<const Function> library::Library::find(std::string_view name) const {
  const auto found = std::ranges::equal_range(functions, name, {}, name_of_function);
  return {found.begin(), found.end()};
}

bool library::Library::is_trigger(std::string_view word) const {
  return std::ranges::binary_search(triggers, word, {}, &flat::Text::view);
}

Libraries compile_libraries(std::span<const syntax::File> files, flat::Arena& arena,
                            Diagnostics& diagnostics) {
  FunctionsByLanguage languages;
  for (const syntax::File& file : files) {
    for (const Member& declaration : file.declarations) {
      if (declaration.keyword.text != "library") continue;
      LibraryCompiler(file, arena, diagnostics).add_library(declaration, languages);
    }
  }
  std::vector<library::Library> libraries;
  libraries.reserve(languages.size());
  for (auto& [language, functions] : languages) libraries.push_back(index(language, functions, arena));
  return {arena.list(libraries)};
}

}  // namespace seatbelt
