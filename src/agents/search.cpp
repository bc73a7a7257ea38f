#include "agents/search.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "agents/fields.hpp"
#include "agents/tools.hpp"
#include "text/strings.hpp"

namespace seatbelt::agents {
namespace {

/// Each path gets its own copy of the pattern.
constexpr std::size_t kMaxSearchPaths = 200;

struct FileType {
  std::string_view names, glob;
};

/// The common values of `type`. A search with another is taken to cover every file.
constexpr std::array<FileType, 9> kFileTypes{{
    {"c cpp", "*.{[chCH],[ch]pp,[ch]xx,cc,hh,inl,cats,in}"},
    {"css", "*.{css,scss}"},
    {"go", "*.go"},
    {"html", "*.{htm,html,ejs}"},
    {"java", "*.{java,jsp,jspx,properties}"},
    {"js jsx", "*.{js,jsx,cjs,mjs,vue}"},
    {"py python", "*.{py,pyi}"},
    {"rust", "*.rs"},
    {"ts tsx typescript", "*.{ts,tsx,cts,mts}"},
}};

}  // namespace

action::Search ripgrep_search(const Json& input, const std::vector<std::string>& globs) {
  Selection files{.type = Selection::Type::file, .syntax = Selection::Syntax::extended};
  for (const std::string& glob : globs) {
    if (glob.starts_with('!')) {
      files.exclude.push_back(glob.substr(1));
    } else if (!glob.empty()) {
      files.include.push_back(glob);
    }
  }
  // A file that a glob names is searched even if it is ignored, or of another type.
  files.skips_ignored = files.include.empty();
  if (const auto type = optional_text(input, "type"); type && files.include.empty()) {
    for (const FileType& known : kFileTypes) {
      if (has_word(known.names, *type)) files.include.emplace_back(known.glob);
    }
  }
  std::string pattern = required_text(input, "pattern");
  if (!is_on(input["multiline"])) files.lines.push_back(std::move(pattern));
  files.ignores_case = is_on(input["-i"]);
  return {.selection = std::move(files)};
}

bool shows_lines(const Json& input, std::string_view default_mode) {
  const auto mode = optional_text(input, "output_mode");
  return !has_word("files_with_matches count", mode ? *mode : default_mode);
}

void add_search(action::Search search, std::vector<std::string> paths, Call& call) {
  if (paths.size() > kMaxSearchPaths) {
    throw UnreadablePayload(fmt::format("it searches more than {} paths", kMaxSearchPaths));
  }
  if (paths.empty()) paths.emplace_back();
  for (const std::string& path : paths) {
    for (std::string& reading : path_readings(path.empty() ? "." : path, call)) {
      search.path = std::move(reading);
      call.actions.emplace_back(search);
    }
  }
}

}  // namespace seatbelt::agents
