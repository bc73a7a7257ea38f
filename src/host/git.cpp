#include "host/git.hpp"

#include <algorithm>
#include <chrono>
#include <climits>
#include <set>

#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/process.hpp"

namespace seatbelt {
namespace {

/// The one line of a file such as HEAD, after `prefix`.
std::optional<std::string> line_of(const std::string& path, std::string_view prefix, const Host& host) {
  const FileText file = host.read(path, PATH_MAX);
  if (!file || !file.text.starts_with(prefix) || contains(file.text, '\0')) return std::nullopt;
  return std::string(trim(std::string_view(file.text).substr(prefix.size())));
}

/// The path that a file in `folder` holds.
std::optional<std::string> path_in(const std::string& folder, std::string_view name, std::string_view prefix,
                                   const Host& host) {
  const auto line = line_of(join_path(folder, name), prefix, host);
  return line ? std::optional(resolve_links(join_path(folder, *line), host)) : std::nullopt;
}

}  // namespace

std::string git_folder(const std::string& root, const Host& host) {
  std::string folder = join_path(root, ".git");
  return host.kind(folder) == FileKind::folder ? folder
                                               : path_in(root, ".git", "gitdir:", host).value_or(folder);
}

std::optional<std::string> repository_root(std::string_view folder, const Host& host) {
  if (!folder.starts_with('/')) return std::nullopt;
  for (;; folder = parent_path(folder)) {
    if (host.kind(join_path(folder, ".git")) != FileKind::missing) return std::string(folder);
    if (folder == "/") return std::nullopt;
  }
}

std::optional<std::string> current_branch(std::string_view folder, const Host& host) {
  if (!folder.starts_with('/')) return std::nullopt;
  const auto root = repository_root(resolve_links(folder, host), host);
  if (!root) return std::nullopt;
  auto branch = line_of(join_path(git_folder(*root, host), "HEAD"), "ref: refs/heads/", host);
  // A repository that keeps its refs in a reftable has this placeholder in HEAD.
  return branch == ".invalid" ? std::nullopt : branch;
}

std::vector<std::string> other_worktrees(const std::string& root, const Host& host) {
  constexpr std::size_t kMaxWorktrees = 1000;
  const std::string own = git_folder(root, host);
  const std::string common = path_in(own, "commondir", "", host).value_or(own);
  const std::string real_root = resolve_links(root, host);
  std::vector<std::string> trees;
  if (common != own && base_name(common) == ".git") trees.emplace_back(parent_path(common));
  const std::string records = join_path(common, "worktrees");
  for (const FolderEntry& entry : host.list(records, kMaxWorktrees)) {
    const std::string record = join_path(records, entry.name);
    const auto link = path_in(record, "gitdir", "", host);
    if (!link) continue;
    // Only a tree that points back counts, or a repository could claim any folder as its own.
    std::string tree(parent_path(*link));
    if (tree != real_root && git_folder(tree, host) == resolve_links(record, host))
      trees.push_back(std::move(tree));
  }
  return trees;
}

}  // namespace seatbelt

namespace seatbelt::git {
namespace {

using Words = std::vector<std::string>;

constexpr std::chrono::milliseconds kTimeLimit{2000};
constexpr std::string_view kSeparator{"\0", 1};
/// The status of `git config` when no key matches.
constexpr int kNoSuchKey = 1;

/// Shuts out the pager, the file monitor, hooks, and the fetch of a partial clone's missing objects.
ProcessResult run(const std::string& folder, const Words& arguments) {
  ProcessRequest request{.arguments = {"git", "-C", folder, "--no-pager", "--no-optional-locks", "-c",
                                       "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"},
                         .environment = inherited_variables("PATH HOME XDG_CONFIG_HOME"),
                         .time_limit = kTimeLimit};
  request.arguments.insert(request.arguments.end(), arguments.begin(), arguments.end());
  request.environment->insert(request.environment->end(),
                              {"GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1", "EMPTY="});
  return run_process(request);
}

/// Options that turn off each content filter, which `git status` runs on files that look changed.
/// Unlike `-c`, `--config-env` can spell a filter whose name holds `=`.
std::optional<Words> without_filters(const std::string& root) {
  const ProcessResult keys = run(root, {"config", "-z", "--name-only", "--get-regexp", "^filter\\."});
  if (!keys.succeeded() && keys.status != kNoSuchKey) return std::nullopt;
  Words options;
  for (const std::string_view key : split_words(keys.out, kSeparator)) {
    options.push_back(std::string("--config-env=").append(key).append("=EMPTY"));
  }
  return options;
}

/// The submodules that are checked out, as absolute paths.
Words submodules(const std::string& root, const Host& host) {
  if (host.kind(join_path(root, ".gitmodules")) != FileKind::file) return {};
  const ProcessResult paths = run(root, {"config", "-z", "-f", ".gitmodules", "--get-regexp", "\\.path$"});
  Words found;
  for (const std::string_view entry : split_words(paths.out, kSeparator)) {
    std::string tree = resolve_links(join_path(root, entry.substr(entry.find('\n') + 1)), host);
    if (tree != root && is_within(tree, root) && repository_root(tree, host) == tree)
      found.push_back(std::move(tree));
  }
  return found;
}

/// The modified, staged and untracked files at or below the path, relative to the root.
std::optional<Words> changed_names(const std::string& root, const std::string& path) {
  auto arguments = without_filters(root);
  if (!arguments) return std::nullopt;
  arguments->insert(arguments->end(),
                    {"--work-tree=.", "--literal-pathspecs", "status", "-z", "--porcelain", "--no-renames",
                     "--untracked-files=all", "--ignore-submodules=dirty", "--", path});
  const ProcessResult result = run(root, *arguments);
  if (!result.succeeded()) return std::nullopt;
  constexpr std::size_t kStatusBytes = 3;
  Words names;
  for (const std::string_view entry : split_words(result.out, kSeparator))
    names.emplace_back(entry.substr(std::min(kStatusBytes, entry.size())));
  return names;
}

/// Git would enter a submodule with that submodule's filters on, so each is asked separately.
bool collect_uncommitted(const std::string& root, const std::string& path, const Host& host, Words& files) {
  const auto names = changed_names(root, path);
  if (!names) return false;
  for (const std::string& name : std::set(names->begin(), names->end())) {
    std::string file = normalise_path(join_path(root, name));
    if (host.kind(file) != FileKind::missing) files.push_back(std::move(file));
  }
  for (const std::string& tree : submodules(root, host)) {
    if (is_within(tree, path) && !collect_uncommitted(tree, tree, host, files)) return false;
  }
  return true;
}

/// Git tracks a link, not what it leads to, and takes no path through one.
std::string as_git_sees(const std::string& path, const Host& host) {
  return resolve_links(path, false,
                       [&](const std::string& candidate) { return host.link_target(candidate); });
}

std::optional<std::string> root_of(const std::string& path, const Host& host) {
  if (contains(path, '\0')) return std::nullopt;
  return repository_root(host.kind(path) == FileKind::folder ? path : parent_path(path), host);
}

}  // namespace

std::optional<std::vector<std::string>> uncommitted(const std::string& path, const Host& host) {
  const std::string real = as_git_sees(path, host);
  const auto root = root_of(real, host);
  Words files;
  if (!root || !collect_uncommitted(*root, real, host, files)) return std::nullopt;
  for (std::string& file : files) {
    if (is_within(file, real)) file.replace(0, real.size(), path);
  }
  return files;
}

bool is_ignored(const std::string& path, const Host& host) {
  const std::string real = as_git_sees(path, host);
  const auto root = root_of(real, host);
  // Search tools go by the ignore files alone, and reading a large index is slow.
  return root &&
         run(*root, {"--work-tree=.", "check-ignore", "--no-index", "--quiet", "--", real}).succeeded();
}

Settings settings(const std::string& folder, const Host& host) {
  const auto root = root_of(resolve_links(folder, host), host);
  const ProcessResult listing = run(root.value_or("/"), {"config", "-z", "--list"});
  Settings found;
  for (const std::string_view entry : split_words(listing.out, kSeparator)) {
    const std::size_t end = entry.find('\n');
    if (end != entry.npos) found[std::string(entry.substr(0, end))] = entry.substr(end + 1);
  }
  return found;
}

}  // namespace seatbelt::git
