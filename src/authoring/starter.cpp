#include "authoring/starter.hpp"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "base/glob.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "embedded.hpp"

namespace seatbelt {
namespace {

constexpr std::string_view kSuits = "# suits:";
constexpr std::size_t kMaxFolderEntries = 10'000;

bool is_found(const std::string& project, std::string_view glob, const Host& host) {
  if (!is_glob(glob)) return host.kind(normalise_path(join_path(project, glob))) != FileKind::missing;
  const auto entries = host.list(normalise_path(join_path(project, parent_path(glob))), kMaxFolderEntries);
  return std::any_of(entries.begin(), entries.end(),
                     [&](const FolderEntry& entry) { return glob_match(base_name(glob), entry.name); });
}

}  // namespace

std::string starter_policy(const std::string& project, const Host& host) {
  std::vector<std::string> sections;
  for (const std::string_view starter : embedded::kStarters) {
    const std::string_view heading = starter.substr(0, starter.find('\n'));
    const auto globs = split_words(heading.substr(kSuits.size()));
    const auto found = std::find_if(globs.begin(), globs.end(),
                                    [&](std::string_view glob) { return is_found(project, glob, host); });
    if (found == globs.end()) continue;
    sections.push_back(replace_all(trim(starter.substr(heading.size())), globs.front(), *found));
  }
  return join(sections, "\n\n") + "\n";
}

}  // namespace seatbelt
