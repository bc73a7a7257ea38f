// Which of the project's files an import loads.
#include <algorithm>
#include <deque>
#include <map>

#include "analysis/code/code.hpp"
#include "base/cursor.hpp"
#include "base/path.hpp"

namespace seatbelt {
namespace {

constexpr std::string_view kScriptEndings = ".js .ts .mjs .cjs .mts .cts .jsx .tsx";

std::string_view ending_of(std::string_view path) {
  const std::string_view name = base_name(path);
  return name.substr(std::min(name.rfind('.'), name.size()));
}

/// The paths, without their ending, that a name may stand for, in the order in which they are tried.
std::vector<std::string> python_stems(std::string_view name, const std::string& here,
                                      const std::string& top) {
  const std::size_t dots = std::min(name.find_first_not_of('.'), name.size());
  const std::string below = replace_all(name.substr(dots), ".", "/");
  std::string_view folder = here;
  for (std::size_t up = 1; up < dots; ++up) folder = parent_path(folder);
  std::vector<std::string> stems{join_path(folder, below)};
  if (dots > 0) return stems;
  while (folder != top && is_within(folder, top))
    stems.push_back(join_path(folder = parent_path(folder), below));
  if (folder != top) stems.push_back(join_path(top, below));
  stems.push_back(join_path(top, "src/" + below));
  return stems;
}

std::vector<std::string> javascript_stems(std::string_view name, const std::string& here,
                                          const std::string& top) {
  if (name.starts_with('.') || name.starts_with('/')) return {join_path(here, name)};
  // By convention these stand for the project's sources.
  if (!name.starts_with("@/") && !name.starts_with("~/")) return {};
  return {join_path(top + "/src", name.substr(2)), join_path(top, name.substr(2))};
}

void add_python_imports(std::string_view code, std::vector<std::string>& names) {
  for (std::size_t at = code.find("import"); at != code.npos; at = code.find("import", at + 1)) {
    const std::size_t start = at == 0 ? 0 : code.find_last_of("\n;:", at - 1) + 1;
    const auto before = split_words(code.substr(start, at - start));
    const bool has_source = before.size() == 2 && before[0] == "from";
    if (has_source) names.emplace_back(before[1]);
    Cursor cursor{code.substr(at)};
    cursor.take_while(is_identifier_char);
    cursor.skip_any(" \t");
    const bool is_called = cursor.peek() == '(' && !has_source;
    const std::string_view list = cursor.take_until_any(cursor.peek() == '(' ? ")" : "\n;#");
    at = code.size() - cursor.rest.size() - 1;
    if (!has_source && !before.empty() && !is_called) continue;
    for (const std::string_view name : split_words(list, " \t\r\n,()'\"\\")) {
      names.push_back(!has_source
                          ? std::string(name)
                          : std::string(before[1]).append(before[1].ends_with('.') ? "" : ".").append(name));
    }
  }
}

}  // namespace

const std::vector<std::string>& imports_of(const std::string& file, Language language, Scope scope,
                                           CallState& state) {
  const auto [known, is_new] = state.imports.try_emplace(file);
  if (!is_new) return known->second;
  scope.script = file;
  for (const std::string& name :
       imported_names(state.reveal(state.peek({file}, scope), kMaxProgramBytes).text, language)) {
    if (auto imported = module_file(name, language, scope, state))
      known->second.push_back(std::move(*imported));
  }
  return known->second;
}

bool is_module_name(std::string_view path, Language language) {
  return language == Language::python
             ? path.ends_with(".py")
             : language == Language::javascript && has_word(kScriptEndings, ending_of(path));
}

std::optional<std::string> module_file(std::string_view name, Language language, const Scope& scope,
                                       CallState& state) {
  if (scope.remote || name.empty() || contains(name, kHole)) return std::nullopt;
  const bool is_python = language == Language::python;
  const std::string& top = scope.folder.text;
  const std::string here = scope.script.empty() ? top : std::string(parent_path(scope.script));
  const auto is_file = [&](const std::string& path) { return state.kind({path}, scope) == FileKind::file; };
  for (std::string& stem : is_python ? python_stems(name, here, top) : javascript_stems(name, here, top)) {
    stem = normalise_path(stem);
    if (!is_python && is_module_name(stem, language)) {
      if (is_file(stem)) return state.resolve({stem}, scope);
      // TypeScript imports `a.ts` as `a.js`.
      stem.resize(stem.rfind('.'));
    }
    for (const std::string& start : {stem, stem + (is_python ? "/__init__" : "/index")}) {
      for (const std::string_view ending : split_words(is_python ? ".py" : kScriptEndings)) {
        if (const std::string path = start + std::string(ending); is_file(path))
          return state.resolve({path}, scope);
      }
    }
  }
  return std::nullopt;
}

std::vector<std::string> imported_names(std::string_view code, Language language) {
  std::vector<std::string> names;
  if (language == Language::python) {
    add_python_imports(code, names);
    return names;
  }
  std::string_view before;
  for (const std::string_view word : split_words(code, " \t\r\n;,'\"`()=}")) {
    if (before == "from" || before == "import" || before == "require") names.emplace_back(word);
    before = word;
  }
  return names;
}

bool has_authored_module(Language language, const CallState& state) {
  return std::ranges::any_of(state.authored(), [&](std::string_view path) {
    return is_module_name(path, language) || state.host().kind(std::string(path)) == FileKind::folder;
  });
}

std::optional<std::vector<std::string>> imports_to_authored(const std::string& file, Language language,
                                                            const Scope& scope, CallState& state) {
  std::map<std::string, std::string> importers{{file, {}}};
  for (std::deque<std::string> waiting{file}; !waiting.empty(); waiting.pop_front()) {
    if (state.is_authored(waiting.front())) {
      std::vector<std::string> chain;
      for (std::string at = waiting.front(); at != file; at = importers[at]) chain.push_back(at);
      return chain;
    }
    for (const std::string& imported : imports_of(waiting.front(), language, scope, state)) {
      if (importers.try_emplace(imported, waiting.front()).second) waiting.push_back(imported);
    }
  }
  // None of these leads anywhere, so no later search need pass through them.
  for (const auto& reached : importers) state.imports[reached.first].clear();
  return std::nullopt;
}

}  // namespace seatbelt
