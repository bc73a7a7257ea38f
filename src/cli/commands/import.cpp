#include "authoring/import/import.hpp"

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include "cli/file_operands.hpp"
#include "cli/subcommand.hpp"
#include "guard/layers.hpp"
#include "host/descriptor.hpp"
#include "host/files.hpp"
#include "host/system_host.hpp"
#include "text/path.hpp"

namespace seatbelt {
namespace {

constexpr std::size_t kMaxFileBytes = 1 << 20;
constexpr std::size_t kMaxFolderEntries = 10'000;

std::vector<std::string> native_rule_files(const std::string& project, const Host& host) {
  std::vector<std::string> paths;
  for (const char* name : {".claude/settings.json", ".claude/settings.local.json"}) {
    if (host.kind(join_path(project, name)) != FileKind::missing) paths.push_back(join_path(project, name));
  }
  const std::string rules = join_path(project, ".codex/rules");
  for (const FolderEntry& entry : host.list(rules, kMaxFolderEntries)) {
    if (entry.name.ends_with(".rules")) paths.push_back(join_path(rules, entry.name));
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

int run(const Arguments& arguments) {
  const SystemHost host;
  std::vector<std::string> paths = arguments.all("FILE");
  if (const std::string project = project_of(working_folder(), host); paths.empty() && !project.empty()) {
    paths = native_rule_files(project, host);
  }
  if (paths.empty()) {
    throw std::runtime_error(
        "found no .claude/settings.json or .codex/rules/*.rules in a project here; name a file");
  }
  std::vector<Source> sources;
  sources.reserve(paths.size());
  for (const std::string& path : paths) {
    sources.push_back({.path = absolute_path(path), .text = read_named_file(path, kMaxFileBytes)});
  }
  const ImportedPolicy imported = import_policy(sources, host);
  print_out(imported.text);
  for (const std::string& note : imported.notes) print_error(note + "\n");
  return 0;
}

}  // namespace

Subcommand import_subcommand() {
  return {
      .name = "import",
      .summary = "Turn Claude Code's permissions or Codex's rules into a policy",
      .description =
          "Prints the policy, and names on standard error what it could not carry over. "
          "The policy grants no more than its sources. A file may hold up to 1 MiB.",
      .parameters =
          {{.name = "FILE",
            .help = "A settings.json of Claude Code or a .rules file of Codex; by default the project's",
            .count = Parameter::Count::many}},
      .run = run,
  };
}

}  // namespace seatbelt
