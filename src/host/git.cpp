#include "host/git.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <climits>

#include "base/cursor.hpp"
#include "base/glob.hpp"
#include "base/hash.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/process.hpp"

namespace seatbelt {
namespace {

/// Without it, a repository that git cannot open would be answered for by the one around it.
constexpr const char* kOwnFolder = "--git-dir=.git";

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

std::string common_git_folder(const std::string& root, const Host& host) {
  const std::string own = git_folder(root, host);
  return own == join_path(root, ".git") ? own : path_in(own, "commondir", "", host).value_or(own);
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
  if (branch != ".invalid") return branch;
  const std::string answer =
      host.ask_git(*root, {kOwnFolder, "branch", "--show-current"}).value_or(std::string{kHole});
  return answer.empty() ? std::nullopt : std::optional(std::string(trim(answer)));
}

std::vector<std::string> local_branches(const std::string& root, const Host& host) {
  constexpr std::string_view kPrefix = "refs/heads/";
  constexpr std::size_t kMostBranches = 20'000, kMostBytes = 16U << 20U;
  const std::string common = common_git_folder(root, host);
  std::vector<std::string> branches;
  for (std::vector<std::string> folders{""}; !folders.empty() && branches.size() < kMostBranches;) {
    const std::string folder = std::move(folders.back());
    folders.pop_back();
    for (const FolderEntry& entry : host.list(join_path(common, kPrefix) + folder, kMostBranches)) {
      const bool nests = entry.kind == FileKind::folder;
      (nests ? folders : branches).push_back(folder + entry.name + (nests ? "/" : ""));
    }
  }
  FileText packed = host.read(common + "/packed-refs", kMostBytes);
  if (packed.problem == FileText::Problem::too_large || branches.size() >= kMostBranches ||
      host.kind(common + "/reftable") == FileKind::folder) {
    packed.text = host.ask_git(root, {kOwnFolder, "for-each-ref", "--format=%(refname)", "refs/heads"})
                      .value_or(std::string(kPrefix) + kHole);
  }
  for (const std::string_view word : split_words(packed.text)) {
    if (word.starts_with(kPrefix)) branches.emplace_back(word.substr(kPrefix.size()));
  }
  return branches;
}

std::vector<std::string> other_worktrees(const std::string& root, const Host& host) {
  constexpr std::size_t kMaxWorktrees = 1000;
  const std::string common = common_git_folder(root, host);
  const std::string real_root = resolve_links(root, host);
  std::vector<std::string> trees;
  if (common != git_folder(root, host) && base_name(common) == ".git")
    trees.emplace_back(parent_path(common));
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

constexpr std::size_t kMostSettingsBytes = 64U << 10U;

/// The repository's own comes last.
Words settings_files(const std::string& root, const Host& host) {
  return {"/etc/gitconfig",
          host.variable("XDG_CONFIG_HOME").value_or(host.home() + "/.config") + "/git/config",
          host.home() + "/.gitconfig", common_git_folder(root, host) + "/config"};
}

/// Whether the settings may name a filter other than that of Git LFS.
bool may_have_filters(const std::string& root, const Host& host) {
  // Only git can be sure where such files lead, and whether it trusts another user's.
  struct stat folder {};
  if (lstat((root + "/.git").c_str(), &folder) != 0 || !S_ISDIR(folder.st_mode) ||
      folder.st_uid != geteuid() || host.kind(root + "/.git/commondir") != FileKind::missing)
    return true;
  return std::ranges::any_of(settings_files(root, host), [&](const std::string& path) {
    const FileText file = host.read(path, kMostSettingsBytes);
    const std::string text = lower(replace_all(file.text, "[filter \"lfs\"]", ""));
    return (!file && file.problem != FileText::Problem::missing) || contains(text, "[filter") ||
           contains(text, "[include") || contains(text, "worktreeconfig");
  });
}

/// Options that turn off each content filter, which `git status` runs on files that look changed.
/// Unlike `-c`, `--config-env` can spell a filter whose name holds `=`.
std::optional<Words> without_filters(const std::string& root, const Host& host) {
  if (!may_have_filters(root, host))
    return Words{
        kOwnFolder, "-c", "filter.lfs.clean=", "-c", "filter.lfs.process=", "-c", "filter.lfs.required="};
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

GitEntry::State state_of(std::string_view code) {
  using enum GitEntry::State;
  if (code == "??" || code == "!!") return code == "??" ? untracked : ignored;
  return contains(code, 'U') || code == "AA" || code == "DD" ? conflicted : changed;
}

/// `git status` passes over files that are marked skip-worktree or assume-unchanged. False if git fails.
bool add_hidden_changes(const std::string& root, const std::string& path, const Host& host,
                        std::vector<GitEntry>& entries) {
  const ProcessResult listing =
      run(root, {"--literal-pathspecs", "ls-files", "-z", "-v", "--stage", "--", path});
  constexpr std::size_t kMostCompared = 200;
  Words files{"hash-object", "--no-filters", "--"}, blobs;
  for (const std::string_view line : split_words(listing.out, kSeparator)) {
    if (line[0] != 'S' && line[0] < 'a') continue;
    const std::string file = join_path(root, line.substr(line.find('\t') + 1));
    if (host.kind(file) != FileKind::file) continue;
    if (blobs.size() == kMostCompared) {
      entries.push_back({file});
    } else {
      files.push_back(file);
      blobs.emplace_back(split(line, ' ').at(2));
    }
  }
  const std::string now = blobs.empty() ? "" : run(root, files).out;
  const auto digests = split_words(now);
  for (std::size_t at = 0; at < blobs.size(); ++at) {
    if (at >= digests.size() || digests[at] != blobs[at]) entries.push_back({files[at + 3]});
  }
  return listing.succeeded();
}

/// Git would enter a submodule with that submodule's filters on, so each is asked separately.
bool collect_status(const std::string& root, const std::string& path, const Host& host,
                    std::vector<GitEntry>& entries) {
  auto arguments = without_filters(root, host);
  if (!arguments) return false;
  arguments->insert(arguments->end(), {"--work-tree=.", "--literal-pathspecs", "status", "-z", "--porcelain",
                                       "--no-renames", "--untracked-files=normal", "--ignored=matching",
                                       "--ignore-submodules=dirty", "--", path});
  const ProcessResult result = run(root, *arguments);
  if (!result.succeeded()) return false;
  constexpr std::size_t kStatusBytes = 3;
  for (const std::string_view line : split_words(result.out, kSeparator)) {
    if (line.size() <= kStatusBytes) continue;
    entries.push_back({normalise_path(join_path(root, line.substr(kStatusBytes))),
                       state_of(line.substr(0, 2)), !contains(" ?!", line[0])});
  }
  const bool is_untracked = !entries.empty() && entries.back().state >= GitEntry::State::untracked &&
                            is_within(path, entries.back().path);
  if (!is_untracked && !add_hidden_changes(root, path, host, entries)) return false;
  return std::ranges::all_of(submodules(root, host), [&](const std::string& tree) {
    return !is_within(tree, path) || collect_status(tree, tree, host, entries);
  });
}

Words lines_from(const std::string& root, const Words& arguments, const Host& host) {
  const std::string text = host.ask_git(root, arguments).value_or("");
  const auto lines = split_words(text, "\n");
  return {lines.begin(), lines.end()};
}

std::string complaint_of(const ProcessResult& result) {
  return result.succeeded() ? "" : "git says: " + std::string(trim(result.error));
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

std::optional<std::vector<GitEntry>> status(const std::string& path, const Host& host) {
  const auto root = root_of(path, host);
  std::vector<GitEntry> entries;
  return root && collect_status(*root, path, host, entries) ? std::optional(std::move(entries))
                                                            : std::nullopt;
}

std::optional<std::string> ask(const std::string& root, const std::vector<std::string>& arguments) {
  ProcessResult result = run(root, arguments);
  return result.succeeded() ? std::optional(std::move(result.out)) : std::nullopt;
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

std::optional<Settings> plain_settings(const std::string& root, const Host& host) {
  const Words paths = settings_files(root, host);
  Settings found;
  for (const std::string& path : paths) {
    const FileText file = host.read(path, kMostSettingsBytes);
    if (!file && (path == paths.back() || file.problem != FileText::Problem::missing)) return std::nullopt;
    std::string section;
    for (const std::string_view line : lines_of(file.text)) {
      Cursor cursor{trim(line)};
      if (cursor.done() || contains("#;", cursor.peek())) continue;
      if (cursor.rest.ends_with('\\')) return std::nullopt;
      if (cursor.skip("[")) {
        section = lower(cursor.take_until_any(" ]")) + '.';
        if (cursor.skip(" ")) section.append(cursor.take_delimited()) += '.';
        if (cursor.rest != "]" || section.starts_with("include") || section.starts_with("url."))
          return std::nullopt;
        continue;
      }
      const std::string key = section + lower(trim(cursor.take_through("=")));
      if (key == "extensions.worktreeconfig") return std::nullopt;
      if (!key.starts_with("remote.") && !key.starts_with("branch.")) continue;
      if (cursor.rest.find_first_of("\"\\#;") != line.npos || (key.ends_with("url") && found.contains(key)))
        return std::nullopt;
      found[key] = trim(cursor.rest);
    }
  }
  return found;
}

std::optional<std::vector<GitEntry>> staged(const std::string& root, const Host& host) {
  const auto names = host.ask_git(root, {"diff", "--cached", "--name-only", "-z", "--no-renames",
                                         "--no-ext-diff", "--ignore-submodules"});
  if (!names) return std::nullopt;
  std::vector<GitEntry> entries;
  for (const std::string_view name : split_words(*names, kSeparator))
    entries.push_back({join_path(root, name), GitEntry::State::changed, true});
  return entries;
}

bool tracks_below(const std::string& root, const std::string& folder, const Host& host) {
  return !lines_from(root, {"--literal-pathspecs", "ls-files", "--", folder}, host).empty();
}

std::vector<std::string> untracked_folders(const std::string& root, const std::string& folder,
                                           const Host& host) {
  const std::string names =
      host.ask_git(root, {"--work-tree=.", "--literal-pathspecs", "ls-files", "-z", "--others", "--directory",
                          "--exclude-standard", "--", folder})
          .value_or("");
  Words folders;
  for (const std::string_view name : split_words(names, kSeparator)) {
    if (name.ends_with('/')) folders.push_back(normalise_path(join_path(root, name)));
  }
  return folders;
}

bool has_unpushed(const std::string& root, const Host& host) {
  // Tags are left out, since a fetched one may lie on no branch.
  return host.ask_git(root, {kOwnFolder, "rev-list", "--max-count=1", "--exclude=refs/tags/*", "--all",
                             "--not", "--remotes"}) != "";
}

bool is_merged(const std::string& root, const std::string& branch, const std::vector<std::string>& gone,
               const Host& host) {
  const auto holds_it = [&](const std::string& ref) {
    const auto is_it = [&](const std::string& name) { return ref.ends_with("/" + name); };
    return !ref.ends_with("/HEAD") && !is_it(branch) && std::ranges::none_of(gone, is_it);
  };
  return std::ranges::any_of(lines_from(root,
                                        {"for-each-ref", "--format=%(refname)",
                                         "--contains=refs/heads/" + branch, "refs/heads", "refs/remotes"},
                                        host),
                             holds_it);
}

std::optional<std::string> committed_text(const std::string& path, const Host& host) {
  return host.ask_git(std::string(parent_path(path)),
                      {"cat-file", "blob", "HEAD:./" + std::string(base_name(path))});
}

std::uint64_t committed_digest(const std::string& path, const Host& host) {
  const auto text = committed_text(path, host);
  return text ? quick_hash(*text) : 0;
}

std::string head_commit(const std::string& root, const Host& host) {
  return std::string(trim(host.ask_git(root, {"rev-parse", "--verify", "HEAD"}).value_or("none")));
}

std::vector<std::string> branch_commit(const std::string& root, const std::string& branch, const Host& host) {
  Words lines =
      lines_from(root, {"for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads"}, host);
  std::erase_if(lines, [&](const std::string& line) { return line.substr(line.find(' ') + 1) != branch; });
  return lines;
}

std::vector<std::string> stashes(const std::string& root, const std::string& which, const Host& host) {
  Words lines = lines_from(
      root, {"log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "refs/stash", "--"}, host);
  const auto number = parse_integer(trim(which, "stash@{}"));
  if (!number) return {lines.rbegin(), lines.rend()};
  return *number >= 0 && *number < std::ssize(lines) ? Words{lines[static_cast<std::size_t>(*number)]}
                                                     : Words{};
}

std::string restore_branch(const std::string& root, const std::string& name, const std::string& commit) {
  return complaint_of(run(root, {"branch", "--", name, commit}));
}

std::string restore_stash(const std::string& root, const std::string& name, const std::string& commit) {
  return complaint_of(run(root, {"update-ref", "--create-reflog", "-m", name, "--", "refs/stash", commit}));
}

void restore_files(const std::string& root, const std::vector<std::string>& files) {
  run_process({.arguments = {"git", "-C", root, "checkout-index", "--quiet", "-z", "--stdin"},
               .input = join(files, kSeparator),
               .time_limit = std::chrono::hours(1)});
}

}  // namespace seatbelt::git
