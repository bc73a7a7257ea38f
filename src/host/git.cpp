#include "host/git.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <memory>
#include <set>
#include <string_view>

#include "effect/limits.hpp"
#include "host/descriptor.hpp"
#include "host/git_index.hpp"
#include "host/links.hpp"
#include "host/process.hpp"
#include "host/repository.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt::git {
namespace {

using Words = std::vector<std::string>;

constexpr std::chrono::milliseconds kTimeLimit{2000};
constexpr std::string_view kSeparator{"\0", 1};
/// The status of `git config` when no key matches.
constexpr int kNoSuchKey = 1;

/// Shuts out the pager, the file monitor, hooks, and the fetch of a partial clone's missing objects.
ProcessResult run(const std::string& folder, const Words& arguments, const Words& variables = {}) {
  ProcessRequest request{.arguments = {"git", "-C", folder, "--no-pager", "--no-optional-locks", "-c",
                                       "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"},
                         .environment = inherited_variables("PATH HOME XDG_CONFIG_HOME"),
                         .time_limit = kTimeLimit};
  request.arguments.insert(request.arguments.end(), arguments.begin(), arguments.end());
  request.environment->insert(request.environment->end(),
                              {"GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1", "EMPTY="});
  request.environment->insert(request.environment->end(), variables.begin(), variables.end());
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

std::optional<IndexExcerpt> index_below(const std::string& root, std::string_view path, const Host& host) {
  return excerpt_of(join_path(git_folder(root, host), "index"), trim(path.substr(root.size()), "/"));
}

/// A file without a name that holds the excerpt, and that git inherits. False if it cannot be written.
Descriptor store(const IndexExcerpt& excerpt) {
  const std::unique_ptr<FILE, int (*)(FILE*)> stream(std::tmpfile(), std::fclose);
  Descriptor file(stream ? dup(fileno(stream.get())) : -1);
  const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {excerpt.written, 0}}};
  const bool is_stored = write_all(file.get(), excerpt.text) && futimens(file.get(), times.data()) == 0;
  return is_stored ? std::move(file) : Descriptor();
}

/// The modified, staged and untracked files at or below the path, relative to the root.
std::optional<Words> changed_names(const std::string& root, const std::string& path, const Host& host) {
  const auto options = without_filters(root);
  if (!options) return std::nullopt;
  Words names, variables;
  const auto add = [&](std::string_view command, std::size_t bytes_before_name) {
    Words arguments = *options;
    arguments.insert(arguments.end(), {"--work-tree=.", "--literal-pathspecs"});
    for (const std::string_view word : split_words(command)) arguments.emplace_back(word);
    arguments.insert(arguments.end(), {"--", path});
    const ProcessResult result = run(root, arguments, variables);
    for (const std::string_view entry : split_words(result.out, kSeparator))
      names.emplace_back(entry.substr(std::min(bytes_before_name, entry.size())));
    return result.succeeded();
  };
  const auto excerpt = index_below(root, path, host);
  if (const Descriptor index = excerpt && !excerpt->text.empty() ? store(*excerpt) : Descriptor()) {
    variables = {"GIT_INDEX_FILE=/dev/fd/" + std::to_string(index.get())};
    // Against a part of the index, `git status` would read every tree of HEAD.
    if (add("ls-files -z --modified --others --exclude-standard", 0) &&
        add("diff-index -z --name-only --cached HEAD", 0))
      return names;
    names = variables = {};
  }
  const bool succeeded =
      add("status -z --porcelain --no-renames --untracked-files=all --ignore-submodules=dirty", 3);
  return succeeded ? std::optional(std::move(names)) : std::nullopt;
}

/// Git would enter a submodule with that submodule's filters on, so each is asked separately.
bool collect_uncommitted(const std::string& root, const std::string& path, const Host& host, Words& files) {
  const auto names = changed_names(root, path, host);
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

bool tracks_too_many(const std::string& folder, const Host& host) {
  const std::string real = as_git_sees(folder, host);
  const auto root = root_of(real, host);
  const auto excerpt = root ? index_below(*root, real, host) : std::nullopt;
  return excerpt && excerpt->files > kMaxTreeEntries;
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
