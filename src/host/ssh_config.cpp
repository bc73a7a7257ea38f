#include "host/ssh_config.hpp"

#include <algorithm>
#include <vector>

#include "base/cursor.hpp"
#include "base/glob.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"

namespace seatbelt {
namespace {

using Words = std::vector<std::string_view>;

Words arguments_of(Cursor cursor) {
  Words words;
  while (cursor.skip_any(" \t"), !cursor.done() && cursor.peek() != '#')
    words.push_back(contains("\"'", cursor.peek()) ? cursor.take_delimited() : cursor.take_until_any(" \t"));
  return words;
}

/// One pattern must fit, and none that starts with `!`.
bool fits(const Words& patterns, std::string_view name) {
  bool found = false;
  for (const std::string_view pattern : patterns) {
    if (pattern.starts_with('!') && glob_match(pattern.substr(1), name)) return false;
    found = found || glob_match(pattern, name);
  }
  return found;
}

struct SshReader {
  std::string_view destination, keyword;
  const Host& host;
  std::optional<std::string> found, host_name;
  /// Ends a file that includes itself.
  std::vector<std::string> open_files;
  unsigned depth = 0;
  Budget budget;

  bool holds(const Words& criteria) const {
    for (std::size_t at = 0; at < criteria.size(); ++at) {
      const std::string criterion = lower(trim(criteria[at], "!"));
      bool is_met = criterion == "all" || criterion == "final";
      if (!is_met && ++at < criteria.size() && has_word("host originalhost", criterion)) {
        is_met = fits(split_words(lower(criteria[at]), ","),
                      lower(criterion == "host" && host_name ? *host_name : destination));
        if (criteria[at - 1].starts_with('!')) is_met = !is_met;
      }
      if (!is_met) return false;
    }
    return true;
  }

  void include(std::string_view glob) {
    const std::string whole = join_path(host.home() + "/.ssh", expand_home(glob, host.home()));
    for (const std::string& path : paths_matching(whole, host)) {
      if (std::ranges::count(open_files, path) > 0) continue;
      const FileText file = host.read(path, kMaxProgramBytes);
      if (file.problem == FileText::Problem::too_large)
        throw LimitExceeded("A file of settings is larger than 16 MB.");
      constexpr std::size_t kCostOfOpening = 8192;
      budget.spend(kCostOfOpening + file.text.size());
      const Nesting nesting(depth);
      open_files.push_back(path);
      read(file.text);
      open_files.pop_back();
    }
  }

  void read(std::string_view text) {
    bool applies = true;
    for (const std::string_view line : lines_of(text)) {
      if (found) return;
      Cursor cursor{trim(line)};
      const std::string name = lower(cursor.take_until_any(" \t="));
      cursor.skip_any(" \t=");
      if (name == "host") applies = fits(arguments_of(cursor), destination);
      if (name == "match") applies = holds(arguments_of(cursor));
      const Words arguments = applies ? arguments_of(cursor) : Words();
      if (arguments.empty()) continue;
      for (const std::string_view glob : name == "include" ? arguments : Words()) include(glob);
      if (name == "hostname" && !host_name) host_name = replace_all(arguments[0], "%h", destination);
      if (name == keyword) found = name == "hostname" ? *host_name : std::string(arguments.back());
    }
  }
};

}  // namespace

std::optional<std::string> ssh_setting(std::string_view text, std::string_view destination,
                                       std::string_view keyword, const Host& host) {
  SshReader reader{destination, keyword, host};
  reader.read(text);
  return reader.found;
}

}  // namespace seatbelt
