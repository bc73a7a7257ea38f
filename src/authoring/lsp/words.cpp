#include "authoring/lsp/words.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "authoring/lsp/shipped.hpp"
#include "base/format.hpp"
#include "base/glob.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/system_host.hpp"
#include "policy/syntax/check.hpp"
#include "policy/syntax/continuations.hpp"
#include "policy/syntax/syntax_error.hpp"

namespace seatbelt::lsp {
namespace {

using Kind = Completion::Kind;
using Name = Continuations::Name;

/// The run of such characters around an offset.
template <class Predicate>
Span run_around(std::string_view text, std::uint32_t offset, Predicate belongs) {
  Span run{offset, offset};
  while (run.begin > 0 && belongs(text[run.begin - 1])) --run.begin;
  while (run.end < text.size() && belongs(text[run.end])) ++run.end;
  return run;
}

struct Spot {
  /// The quote of the string or pattern that it is in, `#` in a comment, or else NUL.
  char inside = '\0';
  /// That string or pattern, or else the name that it touches.
  Span token;
};

/// No token spans lines, so one line tells.
Spot spot_at(const Source& source, std::uint32_t offset) {
  const std::uint32_t line = source.line_around(offset).begin;
  // A sign in place of the rest joins the token that is open at the offset.
  const std::string text = std::string(Span{line, offset}.of(source.text)) + "!";
  Span last;
  for (Span token = token_from(text, 0); !token.empty(); token = token_from(text, token.end)) last = token;
  if (last.end < text.size()) return {'#'};
  if (contains("\"`", text[last.begin]))
    return {text[last.begin], token_from(source.text, line + last.begin)};
  return {'\0',
          run_around(source.text, offset, [](char c) { return is_identifier_char(c) || contains("-.", c); })};
}

Span pattern_word(std::string_view text, std::uint32_t offset) {
  return run_around(text, offset, [](char c) { return !contains(" \t\r\n`(|)", c); });
}

/// The nearest item of which `is_it` holds, with its file; or two nulls.
template <class Item, class Predicate>
std::pair<const syntax::File*, const Item*> find_item(const Scope& scope,
                                                      std::vector<Item> syntax::File::*items,
                                                      Predicate is_it) {
  for (const syntax::File* file : scope.files) {
    const auto found = std::ranges::find_if(file->*items, is_it);
    if (found != (file->*items).end()) return {file, &*found};
  }
  return {};
}

auto find_set(const Scope& scope, std::string_view name) {
  return find_item(scope, &syntax::File::sets,
                   [&](const auto& set) { return set.type && set.name.text == name; });
}

void offer(Completions& found, std::string_view word, Kind kind, std::string_view detail = {}) {
  if (!is_glob(word)) found.words.try_emplace(std::string(word), Completion{kind, std::string(detail)});
}

/// Without a type, all of them.
void offer_sets(Completions& found, const Scope& scope, std::optional<syntax::Type> type) {
  std::map<std::string_view, syntax::Type> nearest;
  for (const syntax::File* file : scope.files) {
    for (const syntax::Set& set : file->sets) {
      if (set.type) nearest.try_emplace(set.name.text, *set.type);
    }
  }
  for (const std::string_view name : syntax::kComputedSets.words())
    nearest.try_emplace(name, syntax::Type::paths);
  for (const auto& [name, its] : nearest) {
    if (type.value_or(its) == its) offer(found, name, Kind::set, syntax::kTypes.word(its));
  }
}

void offer_names(Completions& found, const Continuations& next, const Scope& scope) {
  if (next.names.has(Name::target)) {
    const syntax::Set* const extended = find_set(scope, next.owner).second;
    offer_sets(found, scope,
               next.type             ? next.type
               : extended != nullptr ? extended->type
                                     : syntax::Type::paths);
    for (const char* word : {"any", "unknown"}) offer(found, word, Kind::keyword);
  }
  if (next.names.has(Name::rule)) {
    for (const syntax::File* file : scope.files) {
      for (const syntax::Rule& rule : file->rules) {
        if (rule.name && !rule.is_protected)
          offer(found, rule.name->text, Kind::rule, rule.reason ? printable(rule.reason->text) : "");
      }
    }
  }
  if (next.names.has(Name::used)) {
    for (const Unit* pack : scope.policy.packs) offer(found, pack->pack, Kind::pack);
  }
  if (next.names.has(Name::setting) || next.names.has(Name::value)) {
    for (const std::string_view word : setting_words(next.owner)) offer(found, word, Kind::option);
  }
}

/// `before` holds the whole words of the pattern so far.
void offer_arguments(Completions& found, const std::string& before, const Policy& policy) {
  if (check_literal({syntax::Token::Kind::pattern, before}, syntax::Type::commands)) return;
  flat::Arena arena;
  const CommandPattern pattern = compile_pattern(before, arena);
  // The declarations whose subcommands may come next, and the options of all so far.
  std::vector<const Declaration*> current;
  std::map<std::string_view, bool> takes_value;
  bool is_value = false;
  for (const auto& word : pattern.words) {
    if (word.empty()) return;
    const bool was_value = std::exchange(is_value, false);
    if (is_option_word(word.front())) {
      is_value = takes_value.contains(word.front()) && takes_value[word.front()];
      continue;
    }
    if (was_value) continue;
    std::vector<const Declaration*> below;
    for (const std::string_view choice : word) {
      if (&word == pattern.words.begin())
        std::ranges::copy(policy.declarations_of(choice), std::back_inserter(below));
      for (const Declaration* declaration : current) {
        if (const Declaration* subcommand = declaration->subcommand(choice)) below.push_back(subcommand);
      }
    }
    current = std::move(below);
    const auto add = [&](const Behaviour& behaviour) {
      for (const OptionDeclaration& option : behaviour.options) {
        for (const std::string_view name : split_words(option.names)) takes_value[name] = option.takes_value;
      }
    };
    for (const Declaration* declaration : current) {
      add(declaration->body().behaviour);
      for (const Variant& variant : declaration->body().variants) add(variant.behaviour);
    }
  }
  for (const auto& [name, has_value] : takes_value)
    offer(found, name, Kind::option, has_value ? "takes a value" : "");
  if (is_value) return;
  for (const Declaration* declaration : current) {
    for (const Declaration& subcommand : declaration->body().subcommands) {
      for (const std::string_view name : split_words(subcommand.names)) offer(found, name, Kind::command);
    }
  }
}

Completions pattern_completions(std::string_view text, Span typed_pattern, const Policy& policy) {
  Completions found{{pattern_word(text, typed_pattern.end).begin, typed_pattern.end}};
  const std::string_view typed = typed_pattern.of(text);
  const std::string before(trim(typed.substr(0, typed.find_last_of(" \t") + 1)));
  if (!before.empty()) {
    offer_arguments(found, before, policy);
    return found;
  }
  for (const Policy::Part& part : policy.parts) {
    for (const auto& program : part.unit->declarations.programs) offer(found, program.name, Kind::command);
  }
  return found;
}

Meaning program_at(std::string_view text, Span pattern, std::uint32_t offset, const Scope& scope) {
  const Span word = pattern_word(text, offset);
  if (Span{pattern.begin, word.begin}.of(text).find_first_of(kBlanks) != text.npos) return {};
  Span name;
  const auto [file, declaration] =
      find_item(scope, &syntax::File::declarations, [&](const syntax::Member& member) {
        return member.keyword.text == "command" &&
               std::ranges::any_of(member.head, [&](const syntax::Group& group) {
                 return std::ranges::any_of(group, [&](const syntax::Token& spelling) {
                   name = spelling.span;
                   return spelling.text == word.of(text);
                 });
               });
      });
  return file == nullptr ? Meaning{} : Meaning{word, {}, file->source.get(), name, declaration->span};
}

/// `typed` follows `use`.
const Source* used_file(const Source& user, std::string_view typed, const Scope& scope) {
  const auto own =
      std::ranges::find(scope.files, user.path, [](const auto* file) { return file->source->path; });
  for (const syntax::File& file : shipped_files()) {
    if (pack_of(file) == typed) return file.source.get();
  }
  if (own == scope.files.end()) return nullptr;
  for (const syntax::Use& use : (*own)->uses) {
    if (use.what.span.of(user.text) != typed) continue;
    const std::string path =
        join_path(parent_path(user.path), expand_home(use.what.text, SystemHost().home()));
    for (const syntax::File* file : scope.files) {
      if (use.is_url() ? file->source->url == use.what.text : file->source->path == normalise_path(path))
        return file->source.get();
    }
  }
  return nullptr;
}

}  // namespace

Completions completions_at(const Source& source, std::uint32_t offset, const Scope& scope) {
  const auto [inside, token] = spot_at(source, offset);
  if (inside == '`') return pattern_completions(source.text, {token.begin + 1, offset}, scope.policy);
  if (inside != '\0') return {};
  Completions found{{token.begin, offset}};
  const Continuations next = continuations_of(Span{0, token.begin}.of(source.text));
  for (const auto& [word, topic] : next.keywords) offer(found, word, Kind::keyword, topic);
  // Only built-in rules may say it.
  found.words.erase("protected");
  offer_names(found, next, scope);
  if (next.names.has(Name::extended_set) && token.begin == source.line_around(offset).begin)
    offer_sets(found, scope, std::nullopt);
  return found;
}

Meaning meaning_at(const Source& source, std::uint32_t offset, const Scope& scope) {
  auto [inside, token] = spot_at(source, offset);
  if (inside == '`') return program_at(source.text, token, offset, scope);
  if (token.empty() && inside == '\0' && source.text[offset] == '"') token = token_from(source.text, offset);
  if (token.empty()) return {};
  const std::string_view word = token.of(source.text);
  const Continuations next = continuations_of(Span{0, token.begin}.of(source.text));
  const auto keyword = std::ranges::find(next.keywords, word, &Continuations::Keyword::word);
  if (keyword != next.keywords.end()) return {token, manual_entry(keyword->topic, word)};
  if (next.names.has(Name::used)) return {token, {}, used_file(source, word, scope)};
  if (next.names.has(Name::rule) || next.names.has(Name::new_rule)) {
    const auto [file, rule] = find_item(scope, &syntax::File::rules,
                                        [&](const auto& one) { return one.name && one.name->text == word; });
    return file == nullptr ? Meaning{} : Meaning{token, {}, file->source.get(), rule->name->span, rule->span};
  }
  if (!next.names.has(Name::target) && !next.names.has(Name::new_set) && !next.names.has(Name::extended_set))
    return {};
  const auto [file, set] = find_set(scope, word);
  const bool is_own = file != nullptr && file->source->path.starts_with('/');
  const std::string manual = is_own ? "" : manual_entry("built-in set", word);
  return file == nullptr ? Meaning{token, manual}
                         : Meaning{token, manual, file->source.get(), set->name.span, set->span};
}

std::string describe(const Meaning& meaning) {
  constexpr std::size_t kMaxShownBytes = 2000;
  if (meaning.source == nullptr || meaning.item.empty()) return meaning.manual;
  const Source& source = *meaning.source;
  Span shown = meaning.item;
  while (shown.begin > 0 && source.line_of(shown.begin - 1) < source.line_of(shown.begin)) {
    const Span above = source.line_around(shown.begin - 1);
    if (!above.of(source.text).starts_with('#')) break;
    shown.begin = above.begin;
  }
  std::string code =
      format_text("# {}:{}\n", printable(shown_path(source.path)), source.line_of(meaning.item.begin));
  const std::string text = replace_all(shorten(shown.of(source.text), kMaxShownBytes), "\t", "  ");
  for (const std::string_view line : split_words(text, "\r\n")) code += printable(line) + '\n';
  std::string fence = "```";
  while (contains(code, fence)) fence += '`';
  return format_text("{0}{1}{2}seatbelt\n{3}{2}", meaning.manual, meaning.manual.empty() ? "" : "\n\n", fence,
                     code);
}

}  // namespace seatbelt::lsp
