#include <algorithm>
#include <chrono>

#include "host/git.hpp"
#include "host/process.hpp"
#include "host/system_host.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"

namespace seatbelt::testing {
namespace {

using Paths = std::vector<std::string>;

struct Repository {
  Repository() {
    scratch.write(".gitconfig",
                  "[user]\nname = dev\nemail = dev@example.com\n[protocol \"file\"]\nallow = always\n");
    scratch.write("repo/.gitignore", "build/\n");
    run("git init -qb main && mkdir src build && echo 1 | tee src/a src/b src/c build/out && git add . && "
        "git commit -qm Start");
  }

  void run(const std::string& script) const {
    auto environment = inherited_variables("PATH");
    environment.push_back("HOME=" + scratch.root());
    const ProcessResult result =
        run_process({{"sh", "-ec", script}, "", environment, root, std::chrono::minutes(1)});
    INFO(result.error);
    REQUIRE(result.succeeded());
  }

  /// Relative to the root, and sorted.
  Paths uncommitted(const std::string& below = "") const {
    Paths files;
    const std::vector<GitEntry> entries = SystemHost().git_status(root + below).value();
    for (const GitEntry& entry : entries) {
      if (entry.state != GitEntry::State::ignored) files.push_back(entry.path.substr(root.size() + 1));
    }
    std::ranges::sort(files);
    return files;
  }

  ScratchFolder scratch;
  std::string root = scratch.path("repo");
};

TEST_CASE_METHOD(Repository, "git tells what is uncommitted and what is ignored") {
  CHECK(uncommitted().empty());
  run("echo 2 > src/a; rm src/b; mkdir -p 'new [x]/deep'; touch 'new [x]/deep/f' staged; git add staged; ln "
      "-s src link");
  CHECK(uncommitted() == Paths{"link", "new [x]", "src/a", "src/b", "staged"});
  CHECK(uncommitted("/new [x]") == Paths{"new [x]"});
  CHECK(uncommitted("/new [x]/deep/f") == Paths{"new [x]/deep/f"});
  run("git update-index --skip-worktree src/c .gitignore && echo 2 > src/c");
  CHECK(uncommitted("/src/c") == Paths{"src/c"});
  CHECK(uncommitted("/.gitignore").empty());
  CHECK(uncommitted("/build").empty());
  const SystemHost host;
  CHECK(host.is_ignored(root + "/build/out"));
  CHECK(!host.is_ignored(root + "/src/a"));
  run("git config alias.st 'status -s'");
  CHECK(host.git_setting(root + "/src", "alias.st") == "status -s");
  CHECK(host.git_setting(root, "alias.none") == std::nullopt);
}

TEST_CASE_METHOD(Repository, "a repository's settings start no program") {
  run(R"sh(
    git clone -q . ../library && git submodule -q add ../library sub && git commit -qm Add
    printf '#!/bin/sh\ntouch "%s/ran-$1"\ncat\n' "$HOME" > ../spy && chmod +x ../spy
    for tree in . sub; do (
      cd $tree
      git config core.fsmonitor "$HOME/spy monitor-${tree#.} </dev/null"
      git config core.pager "$HOME/spy pager"
      git config "filter.a=b${tree#.}.clean" "$HOME/spy clean-${tree#.}"
      git config "filter.a=b${tree#.}.required" true
      git config filter.long.process "$HOME/spy process </dev/null"
      printf 'src/a filter=a=b%s\nsrc/b filter=long\n' "${tree#.}" > .gitattributes
      echo 2 > src/a
      touch -t 200101010000 src/a src/b src/c
    ) done
    cp ../spy .git/hooks/post-index-change)sh");
  const auto programs_run = [&] {
    Paths names;
    for (const FolderEntry& entry : SystemHost().list(scratch.root(), 100)) {
      if (entry.name.starts_with("ran-")) names.push_back(entry.name);
    }
    return names;
  };

  CHECK(uncommitted() == Paths{".gitattributes", "src/a", "sub/.gitattributes", "sub/src/a"});
  CHECK(SystemHost().is_ignored(root + "/sub/build/out"));
  CHECK(SystemHost().git_setting(root, "core.pager").has_value());
  CHECK(programs_run().empty());

  run("git status </dev/null || true; git -C sub status </dev/null || true");
  CHECK(programs_run().size() >= 5);
}

TEST_CASE_METHOD(Repository, "branches and work trees are read from git's files") {
  run("git worktree add -qb topic/x ../second && git worktree add -q --detach ../third"
      "&& mkdir .git/worktrees/forged && echo \"$HOME/.git\" > .git/worktrees/forged/gitdir");
  const SystemHost host;
  const std::string second = scratch.path("second"), third = scratch.path("third");
  CHECK(repository_root(root + "/src/missing", host) == root);
  CHECK(current_branch(root + "/src", host) == "main");
  CHECK(current_branch(second, host) == "topic/x");
  CHECK(current_branch(third, host) == std::nullopt);
  CHECK_THAT(local_branches(second, host), Catch::Matchers::UnorderedEquals(Paths{"main", "topic/x"}));
  CHECK_THAT(other_worktrees(root, host), Catch::Matchers::UnorderedEquals(Paths{second, third}));
  CHECK_THAT(other_worktrees(second, host), Catch::Matchers::UnorderedEquals(Paths{root, third}));
}

TEST_CASE_METHOD(Repository, "git is asked for the branches in a reftable") {
  /// Stands in for a git that is new enough.
  struct Answering : SystemHost {
    std::optional<std::string> ask_git(const std::string&, const Paths& arguments) const override {
      return SystemHost::ask_git(twin, arguments);
    }
    std::string twin;
  } host;
  host.twin = root;
  run("git checkout -qb topic/x");
  scratch.write("table/.git/HEAD", "ref: refs/heads/.invalid\n");
  scratch.write("table/.git/reftable/tables.list", "");
  const std::string table = scratch.path("table"), unknown(1, '\0');
  CHECK(current_branch(table, host) == "topic/x");
  CHECK(local_branches(table, host) == Paths{"main", "topic/x"});
  CHECK(current_branch(table, SystemHost()) == unknown);
  CHECK(local_branches(table, SystemHost()) == Paths{unknown});
}

TEST_CASE_METHOD(Repository, "plain settings agree with git's, and give way where only git can tell") {
  run("git remote add origin https://example.com/a.git && git config branch.Fix/x.pushRemote origin");
  const SystemHost host;
  const git::Settings plain = git::plain_settings(root, host).value(), all = git::settings(root, host);
  for (const char* const key : {"remote.origin.url", "branch.Fix/x.pushremote"})
    CHECK(plain.at(key) == all.at(key));
  run(GENERATE("git config include.path more", "git config url.ssh://a/.insteadOf https://example.com/",
               "git remote set-url --add origin https://example.com/b.git"));
  CHECK(!git::plain_settings(root, SystemHost()));
}

TEST_CASE_METHOD(Repository, "no filter runs, wherever the settings keep it") {
  run("printf 'src/a filter=lfs\\nsrc/b filter=x\\n' > .gitattributes && touch -t 200101010000 src/a src/b");
  run(GENERATE("git config filter.lfs.clean 'touch ran' && git config filter.lfs.required true",
               "printf '[core] [FILTER.x] clean = touch ran\\n' >> .git/config",
               "git config -f more filter.x.clean 'touch ran' && git config include.path ../more",
               "cp -r .git ../b && git config -f ../b/config filter.x.clean 'touch ran' && "
               "echo ../../b > .git/commondir"));
  CHECK(!uncommitted().empty());
  CHECK(SystemHost().kind(root + "/ran") == FileKind::missing);
}

TEST_CASE_METHOD(Repository, "a staged file is found, however HEAD has moved since") {
  CHECK(git::staged(root, SystemHost()).value().empty());
  run("echo 2 > src/a && git add src/a");
  run(GENERATE("true", "git checkout -qb topic", "echo 2 > src/b && git commit -qm Other src/b",
               "git commit -qm Next && git reset -q --soft HEAD~", "git write-tree && git gc -q"));
  CHECK(git::staged(root, SystemHost()).value().at(0).path == root + "/src/a");
}

TEST_CASE_METHOD(Repository, "a hidden change is found in every kind of index") {
  const std::string mark = GENERATE("--assume-unchanged", "--skip-worktree");
  run(GENERATE("true", "git update-index --split-index", "git update-index --index-version 4"));
  run("git update-index " + mark + " src/c && echo 2 > src/c");
  CHECK(uncommitted("/src") == Paths{"src/c"});
}

}  // namespace
}  // namespace seatbelt::testing
