#include "policy/catalog/place.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "base/glob.hpp"
#include "base/strings.hpp"
#include "policy/catalog/declaration_words.hpp"

namespace seatbelt {
namespace {

using syntax::Group;
using syntax::Member;
using syntax::Token;
using Kind = PlaceSource::Kind;

// clang-format off
constexpr auto kFields = vocabulary<PlaceField::Kind>({
    {PlaceField::Kind::value, "value"}, {PlaceField::Kind::name, "name"}, {PlaceField::Kind::host, "host"},
    {PlaceField::Kind::reaches, "reaches"}});
constexpr auto kSources = vocabulary<Kind>({
    {Kind::switched, "switched"}, {Kind::database, "database"}, {Kind::ssh, "ssh"}, {Kind::git, "git"},
    {Kind::git_url, "git-url"}, {Kind::git_push_url, "git-push-url"}});
constexpr auto kFormats = vocabulary<SettingsFormat>({
    {SettingsFormat::yaml, "yaml"}, {SettingsFormat::json, "json"}, {SettingsFormat::toml, "toml"},
    {SettingsFormat::ini, "ini"}, {SettingsFormat::env, "env"}, {SettingsFormat::text, "text"},
    {SettingsFormat::dockerfile, "dockerfile"}});
// clang-format on

class PlaceCompiler {
 public:
  PlaceCompiler(DeclarationWords& words, flat::Arena& arena) : words_(words), arena_(arena) {}

  PlaceDeclaration compile(const Member& place) {
    for (const Member& member : place.body) {
      if (member.keyword.text == "for") {
        add_commands(member);
      } else if (member.head.size() != 1 || member.head[0].size() != 1 || member.tail.empty()) {
        words_.refuse(member.keyword, "expected one name, a colon and the sources",
                      R"(as in `name profile: "{--profile}", "{$ACME_PROFILE}"`)");
      } else if (member.keyword.text != "switch") {
        add_field(member);
      }
    }
    for (const Member& member : place.body) {
      if (member.keyword.text == "switch" && !member.tail.empty()) add_switches(member);
    }
    if (commands_.empty()) words_.refuse(place.keyword, "a place needs `for` and a command pattern");
    return {arena_.list(commands_), arena_.list(exceptions_), arena_.list(fields_)};
  }

  std::set<std::string_view> programs;

 private:
  CommandPattern pattern(const Token& token) {
    CommandPattern compiled = compile_pattern(token.text, arena_);
    if (compiled.words.empty() || std::ranges::any_of(compiled.words.front(), is_glob, &flat::Text::view)) {
      words_.refuse(token, "this pattern must name its programs");
      return compiled;
    }
    programs.insert(compiled.words.front().begin(), compiled.words.front().end());
    return compiled;
  }

  void add_commands(const Member& member) {
    if (!member.tail.empty()) words_.refuse(member.keyword, "`for` takes no `:`");
    for (const Group& group : member.head) {
      const bool negated = group.size() == 2 && group[0].text == "not";
      if (group.size() != (negated ? 2U : 1U) || group.back().kind != Token::Kind::pattern) {
        words_.refuse(group[0], "expected a pattern in backticks, or `not` and a pattern");
      } else {
        (negated ? exceptions_ : commands_).push_back(pattern(group.back()));
      }
    }
  }

  PlaceField* field_named(std::string_view name) {
    const auto found =
        std::ranges::find(fields_, name, [](const PlaceField& field) { return field.name.view(); });
    return found == fields_.end() ? nullptr : &*found;
  }

  void add_field(const Member& member) {
    const Token& name = member.head[0][0];
    if (field_named(name.text) != nullptr)
      return words_.refuse(name, "the name " + cited(name.text) + " is already in use");
    const flat::List<PlaceSource> sources = sources_of(member);
    fields_.push_back({kFields.find(member.keyword.text).value(), arena_.text(name.text), sources});
  }

  void add_switches(const Member& member) {
    const auto is_switched = [](const PlaceSource& source) { return source.kind == Kind::switched; };
    PlaceField* const field = field_named(member.head[0][0].text);
    if (field == nullptr || !field->switches.empty() || std::ranges::none_of(field->sources, is_switched))
      return words_.refuse(member.head[0][0], "`switch` names, once, a field with the source `switched`");
    field->switches = sources_of(member);
  }

  flat::List<PlaceSource> sources_of(const Member& member) {
    std::vector<PlaceSource> sources;
    sources.reserve(member.tail.size());
    for (const Group& group : member.tail) sources.push_back(source(group));
    return arena_.list(sources);
  }

  /// Each placeholder must mean something, and a field can use only those before it.
  flat::Text checked(const Token& text) {
    for (const std::string_view piece : split(text.text, '}')) {
      if (!contains(piece, '{')) continue;
      for (std::string_view name : split(piece.substr(piece.find('{') + 1), '|')) {
        name.remove_prefix(name.rfind(' ') + 1);
        const bool is_field =
            !name.empty() && is_letter(name[0]) && !has_word("cwd home repository branch", name);
        if (is_field && field_named(name) == nullptr)
          words_.refuse(text, "no field above this one is named " + cited(name));
      }
    }
    return arena_.text(text.text);
  }

  PlaceSource source(const Group& group) {
    PlaceSource source;
    std::size_t strings = 0;
    for (const Token& token : group) {
      if (token.kind == Token::Kind::pattern) {
        source.only_for = pattern(token);
      } else if (token.kind == Token::Kind::string) {
        (strings++ == 0 ? source.text : source.key) = checked(token);
      } else if (token.text == "nearest") {
        source.nearest = true;
      } else if (const auto format = kFormats.find(token.text)) {
        source.kind = Kind::file;
        source.format = *format;
      } else {
        source.kind = kSources.find(token.text).value_or(Kind::form);
        if (source.kind == Kind::form) source.form = form_named(token);
      }
    }
    const bool has_key =
        source.kind == Kind::ssh || (source.kind == Kind::file && source.format != SettingsFormat::text);
    if (strings != (has_key ? 2U : 1U) && (source.kind != Kind::switched || strings > 0))
      words_.refuse(group.back(),
                    has_key ? "expected a quoted path and a quoted key" : "expected one quoted template");
    return source;
  }

  flat::Text form_named(const Token& token) {
    if (const auto key = words_.find_form(token.text)) return *key;
    std::vector<std::string_view> known = kFormats.words();
    std::ranges::copy(kSources.words(), std::back_inserter(known));
    words_.refuse_unknown(token, "source", known);
    return {};
  }

  DeclarationWords& words_;
  flat::Arena& arena_;
  std::vector<CommandPattern> commands_, exceptions_;
  std::vector<PlaceField> fields_;
};

}  // namespace

flat::List<PlaceEntry> compile_places(std::span<const syntax::File> files, DeclarationWords& words,
                                      flat::Arena& arena) {
  std::multimap<std::string_view, const PlaceDeclaration*> by_program;
  for (const syntax::File& file : files) {
    words.source = file.source;
    for (const Member& member : file.declarations) {
      if (member.keyword.text != "place") continue;
      PlaceCompiler compiler(words, arena);
      const PlaceDeclaration& place = arena.keep(compiler.compile(member));
      for (const std::string_view program : compiler.programs) by_program.emplace(program, &place);
    }
  }
  // The names come last and together, so that looking for a program touches few pages.
  std::vector<PlaceEntry> entries;
  entries.reserve(by_program.size());
  for (const auto& [program, place] : by_program) entries.push_back({arena.text(program), {place, 1}});
  return arena.list(entries);
}

}  // namespace seatbelt
