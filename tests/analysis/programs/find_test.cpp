// Real find is the referee for its expressions.
#include <algorithm>
#include <random>
#include <set>

#include "analysis/analyse.hpp"
#include "base/strings.hpp"
#include "host/file_tree.hpp"
#include "host/process.hpp"
#include "host/system_host.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"

namespace seatbelt::testing {
namespace {

using Paths = std::set<std::string>;

constexpr std::string_view kFiles = ".env a.py b.txt src/a.py src/A.txt src/lib/c.py lib/d.txt lib/src/.env";
/// The first ones are decided by a path's name and kind.
constexpr std::size_t kExactTests = 8;
constexpr std::string_view kTests[] = {"-name '*.py'",    "-name '.*'",    "-name src", "-name lib",
                                       "-path './src/*'", "-path '*/lib'", "-type f",   "-type d",
                                       "-prune",          "-print",        "-print",    "-iname 'a*'",
                                       "-regex '.*txt'",  "-size -9",      "-empty",    "-false"};

struct Finder {
  Finder() {
    for (const std::string_view file : split_words(kFiles)) scratch.write(file, "a");
  }

  std::string expression(unsigned depth, std::size_t tests) {
    const auto operand = [&] { return expression(depth - 1, tests); };
    if (depth == 0) return std::string(kTests[random() % tests]);
    // The value of the last is not certain.
    constexpr std::string_view kJoints[] = {" ", " -a ", " -o ", " -o ", " , "};
    std::string text = random() % 4 == 0 ? "! " : "";
    text += random() % 2 == 0 ? "\\( " + operand() + " \\)" : operand();
    return text.append(kJoints[random() % (std::size(kJoints) - (tests == kExactTests ? 1 : 0))]) + operand();
  }

  Paths printed(const std::string& command) const {
    const ProcessResult result = run_process({.arguments = {"sh", "-c", command}, .folder = scratch.root()});
    REQUIRE(result.succeeded());
    Paths paths;
    for (const std::string_view line : split_words(result.out)) paths.emplace(line.substr(1));
    paths.erase("");
    return paths;
  }

  Paths predicted(const std::string& command) const {
    const SystemHost host;
    const Call call{.folder = scratch.root(), .actions = {action::Shell{command + " | xargs cat"}}};
    Paths paths;
    for (const Effect& effect : analyse(call, builtin_policy(), host).effects) {
      if (!effect.selection) continue;
      Listings listings(host);
      FileTree tree(*effect.selection, false, listings);
      tree.walk("", [&](const std::string& folder, const FolderEntry& entry) {
        if (tree.selects(folder + "/" + entry.name, entry.kind)) paths.insert(folder + "/" + entry.name);
        return FileTree::Step::go_on;
      });
    }
    return paths;
  }

  ScratchFolder scratch;
  std::mt19937 random{1};
};

TEST_CASE_METHOD(Finder,
                 "an expression selects all that find prints, and no more if names and kinds decide") {
  constexpr int kTries = 400;
  for (int tried = 0; tried < kTries; ++tried) {
    const bool is_exact = tried % 2 == 0;
    // The root is not tested, so it must not be pruned.
    const std::string command = std::string("find . -mindepth 1 ") +
                                (random() % 3 == 0 ? "-name lib -prune -o " : "") +
                                expression(1 + random() % 3, is_exact ? kExactTests : std::size(kTests));
    INFO(command);
    const Paths real = printed(command), ours = predicted(command);
    CHECK(std::ranges::includes(ours, real));
    if (is_exact) CHECK(ours == real);
  }
}

}  // namespace
}  // namespace seatbelt::testing
