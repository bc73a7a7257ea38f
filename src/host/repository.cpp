#include "host/repository.hpp"

#include <climits>

#include "host/links.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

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
