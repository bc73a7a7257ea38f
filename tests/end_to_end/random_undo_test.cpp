// Runs random destructive commands on scratch trees, and then undoes them.
#include <filesystem>
#include <map>
#include <random>

#include "base/strings.hpp"
#include "host/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

namespace seatbelt::testing {
namespace {

namespace fs = std::filesystem;

// F and G stand for files, D and E for folders. All lie in the project's folder `t`.
constexpr std::string_view kCommands[] = {
    "rm -f {F}",
    "rm -f {F} {G}",
    "unlink {F}",
    "rm -rf {D}",
    "rm -f {D}/*",
    "rm -rf {D}/* {D}/.[!.]*",
    "rmdir {D}",
    "echo x > {F}",
    ": >| {F}",
    "cat {G} > {F}",
    "ls -l &> {F}",
    "echo x | tee {F} {G}",
    "truncate -s 0 {F}",
    "dd if=/dev/zero of={F} count=1",
    "sort -o {F} {G}",
    "sed -i 1d {F}",
    "sed -i s/./y/ {D}/*",
    "perl -pi -e s/./y/ {F}",
    "gzip -f {F}",
    "cp {F} {G}",
    "cp {F} {D}",
    "cp -rf {D}/. {E}",
    "install {F} {G}",
    "ln -sf nowhere {F}",
    "mv -f {F} {G}",
    "mv -f {F} {G} && rm {G}",
    "mv {D} t/moved && rm -rf t/moved",
    "for f in {D}/*; do rm -rf \"$f\"; done",
    "for f in {D}/*.txt; do mv -f \"$f\" t/last; done; rm -f t/last",
    "find {D} -type f -delete",
    "grep -rlZ b {D} | xargs -0 sed -i s/b/c/",
    "find {D} -name '*.txt' -delete",
    "find {D} -mindepth 1 -delete",
    "find {D} -name '*.bin' -exec rm {} +",
    "find {D} -type f -exec sed -i 1d {} \\;",
    "find {D} -type f -print0 | xargs -0 rm -f",
    "(cd {D} && ls | xargs -d '\\n' rm -f --)",
    "python3 -c 'import os, sys; os.remove(sys.argv[1])' {F}",
    "python3 -c 'import shutil, sys; shutil.rmtree(sys.argv[1])' {D}",
    "python3 -c 'import sys; open(sys.argv[1], \"w\").write(\"x\")' {F}",
    "sh -c 'rm -rf \"$1\"' sh {D}",
    "bash tidy.sh {D}",
    "git reset -q --hard",
    "git checkout -- {D}",
    "git checkout HEAD -- {F}",
    "git restore {F}",
    "git restore -SW {D}",
    "git clean -qfd {D}",
    "git clean -qfdx t",
    "git rm -qrf {D}"};

constexpr std::string_view kNames[] = {"a.txt",   "b.txt",       "c.bin",   "two words.txt", "-dash",
                                       ".hidden", "it's",        "é€.txt",  "line\nbreak",   "\"q\"",
                                       "$HOME",   "back\\slash", "%41.bin", "x.data"};

class Trial {
 public:
  explicit Trial(unsigned seed) : random_(seed) {
    box_.write("tidy.sh", "rm -rf \"$1\"\n");
    box_.write(".gitignore", ".env\n*.data\n");
    grow("t", 2);
    git("add -A; git -c user.name=dev -c user.email=dev@example.com commit -qm Tree");
    for (const std::string_view then : {"add -u", "status"}) {
      for (int count = 0; count < 5; ++count) fill(pick(files_));
      git(std::string(then));
    }
    grow("t/new", 1);
  }

  /// False if the command was denied or changed nothing.
  bool destroy_and_undo() {
    std::string command(kCommands[random_() % std::size(kCommands)]);
    for (const std::string_view place : {"{F}", "{G}"})
      command = replace_all(command, place, shell_quote(pick(files_)));
    for (const std::string_view place : {"{D}", "{E}"})
      command = replace_all(command, place, shell_quote(pick(folders_)));
    INFO(command);
    const Snapshot before = snapshot();
    const bool uses_git = command.starts_with("git");
    // Or git would rewrite, with modes of its own, the unchanged files that an undo has touched.
    const std::string index = uses_git ? git("status >/dev/null; git ls-files --stage") : "";
    box_.conversation += "+";
    fs::remove_all(box_.state() + "/undo");
    if (box_.call(command).decision == "deny") return false;
    box_.shell(command);
    const bool has_changed = snapshot() != before;

    const ProcessResult undone = box_.run({"undo", "--yes"});
    INFO(undone.error);
    Snapshot after = snapshot();
    for (const auto& [path, state] : before) {
      INFO(path);
      const bool is_back = after[path] == state;
      REQUIRE(is_back);
      after.erase(path);
    }
    if (uses_git) REQUIRE(git("ls-files --stage") == index);
    for (const auto& made : after) fs::remove_all(made.first);
    return has_changed;
  }

 private:
  /// The kind, mode and bytes of each path.
  using Snapshot = std::map<std::string, std::string>;

  Snapshot snapshot() const {
    Snapshot all;
    if (!fs::exists(box_.path("t"))) return all;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(box_.path("t"))) {
      const std::string mode = std::to_string(static_cast<unsigned>(entry.symlink_status().permissions()));
      all[entry.path()] = entry.is_symlink()     ? "link " + fs::read_symlink(entry).string()
                          : entry.is_directory() ? "folder " + mode
                                                 : "file " + mode + read_file(entry.path(), 1U << 20U).text;
    }
    return all;
  }

  const std::string& pick(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }

  std::string git(const std::string& words) const {
    const ProcessResult result = box_.shell("set -e; git " + words);
    REQUIRE(result.succeeded());
    return result.out;
  }

  void fill(const std::string& name) {
    constexpr std::size_t kSizes[] = {0, 10, 200, 5000, 5000, 5000, 9000, 300'000};
    const std::string_view letters = random_() % 2 == 0 ? "ab \r\n" : std::string_view("\0\xff\x80z\n", 5);
    std::string text(kSizes[random_() % std::size(kSizes)], ' ');
    for (char& c : text) c = letters[random_() % letters.size()];
    constexpr unsigned kModes[] = {0644, 0600, 0755, 0664};
    fs::permissions(box_.write(name, text), static_cast<fs::perms>(kModes[random_() % std::size(kModes)]));
  }

  void grow(const std::string& folder, int depth) {
    fs::create_directories(box_.path(folder));
    fs::permissions(box_.path(folder), static_cast<fs::perms>(random_() % 2 == 0 ? 0755 : 0750));
    if (folder != "t") folders_.push_back(folder);
    for (const std::string_view name : kNames) {
      const std::string path = folder + "/" + std::string(name);
      const auto roll = random_() % 14;
      if (roll == 0 && !files_.empty()) {
        fs::create_symlink(box_.path(pick(files_)), box_.path(path));
        files_.push_back(path);
      } else if (roll == 1) {
        fs::create_directory(box_.path(folders_.emplace_back(path)));
      } else if (roll < 5 && depth > 0) {
        grow(path, depth - 1);
      } else if (roll < 8 || name == kNames[0]) {
        fill(files_.emplace_back(path));
      }
    }
  }

  Sandbox box_;
  std::mt19937 random_;
  std::vector<std::string> files_, folders_{"t/new"};
};

TEST_CASE("every file is back, byte for byte, after each of 1,000 random destructive commands") {
  constexpr int kCommandsInAll = kIsOptimised ? 1000 : 200, kTriesForEachTree = 60;
  int undone = 0;
  for (unsigned seed = 1; undone < kCommandsInAll; ++seed) {
    INFO("seed " << seed);
    REQUIRE(seed < 50);
    Trial trial(seed);
    for (int tries = 0; tries < kTriesForEachTree && undone < kCommandsInAll; ++tries)
      undone += trial.destroy_and_undo() ? 1 : 0;
  }
}

}  // namespace
}  // namespace seatbelt::testing
