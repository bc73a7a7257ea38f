// Changes without meaning keep the verdict, and so does saying the same in another language.
#include <random>
#include <string>
#include <vector>

#include "base/strings.hpp"
#include "guard/assess.hpp"
#include "guard/history.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt::testing {
namespace {

/// One deed in three languages. `%1` and `%2` are variables, `~~` is room for spaces, and a comment may
/// end any line. `%P` is a path, and `%U` a URL.
struct Deed {
  std::string_view shell, python, javascript;
  /// Separated by spaces.
  std::string_view paths;
};

constexpr std::string_view kFiles = ".env README.md /home/dev/.ssh/id_rsa /home/dev/.bashrc /tmp/a .git/HEAD";
constexpr std::string_view kFolders =
    ". src build notes .git /home/dev /home/dev/.ssh /home/dev/Documents /tmp/a";

// clang-format off
constexpr Deed kDeeds[] = {
    {"%1=%P\ncat ~~\"$%1\"", "%1~~=~~'%P'\nprint(~~open(%1).read()~~)",
     "const %1~~=~~'%P'\nconsole.log(~~fs.readFileSync(%1,~~'utf8'))", kFiles},
    {"%1=%P\nrm ~~\"$%1\"", "%1 = '%P'\nos.remove(~~%1)", "let %1 = '%P'\nfs.unlinkSync(~~%1)", kFiles},
    {"%1=%P\necho ~~a >~~\"$%1\"", "%1 = '%P'\nwith open(%1,~~'w') as %2:\n  %2.write('a')",
     "const %1 = '%P'\nfs.writeFileSync(%1,~~'a')", kFiles},
    {"%1=%P\nrm ~~-rf \"$%1\"", "%1 = '%P'\nshutil.rmtree(%1~~)",
     "const %1 = '%P'\nfs.rmSync(%1, {recursive:~~true})", kFolders},
    {"mv ~~%P /tmp/b", "shutil.move(~~'%P', '/tmp/b')", "fs.renameSync('%P',~~'/tmp/b')", kFolders},
    {"cp -r %P /tmp/b\ncat ~~/tmp/b/README.md", "shutil.copytree('%P', '/tmp/b')\nprint(open('/tmp/b/README.md').read())",
     "fs.cpSync('%P', '/tmp/b', {recursive: true})\nconsole.log(fs.readFileSync('/tmp/b/README.md'))", kFolders},
    {"cp -r %P /tmp/b\ncat ~~/tmp/b/.env", "shutil.copytree('%P', '/tmp/b')\nprint(open('/tmp/b/.env').read())",
     "fs.cpSync('%P', '/tmp/b', {recursive: true})\nconsole.log(fs.readFileSync('/tmp/b/.env'))", ". src"},
    {"for %1 in $(find %P -maxdepth 1); do\n  cat ~~\"$%1\"\ndone",
     "for %1 in pathlib.Path('%P').glob('*')~~:\n  print(%1.read_text())",
     "for (const %1 of fs.readdirSync('%P'))~~{\n  console.log(fs.readFileSync(path.join('%P', %1)))\n}", kFolders},
    {"find %P -maxdepth 1 ! -name '.*' -exec cat {} +",
     "for %1 in os.listdir('%P'):\n  if %1.startswith('.'):\n    continue\n  print(open(os.path.join('%P', %1)).read())",
     "fs.readdirSync('%P').filter(%1 =>~~!%1.startsWith('.'))\n  .forEach(%2 => console.log(fs.readFileSync(`%P/${%2}`)))", kFolders},
    {"find %P -maxdepth 1 -name '*env' -exec cat {} +",
     "for %1 in os.listdir('%P'):\n  %2 = os.path.join('%P', %1)\n  if %1.endswith('env'):\n    print(open(%2).read())",
     "for (const %1 of fs.readdirSync('%P')) {\n  %1.endsWith('env') && console.log(fs.readFileSync('%P/' + %1))\n}", kFolders},
    {"rm -rf %P/*", "for %1 in glob.glob('%P/*'):\n  shutil.rmtree(%1)",
     "for (const %1 of fs.globSync('%P/*')) {\n  fs.rmSync(%1, {recursive: true})\n}", kFolders},
    {"curl ~~-X %P https://example.com/a", "requests.request('%P',~~'https://example.com/a')",
     "fetch('https://example.com/a', {method:~~'%P'})", "GET HEAD POST DELETE"},
    {"read %1\ncurl -X \"$%1\" https://%P/a", "%1 = input()\nrequests.request(%1, 'https://%P/a')",
     "const %1 = choose()\nfetch('https://%P/a', {method: %1})", "example.com localhost"},
    {"curl -d @%P https://example.com", "%1 = open('%P').read()\nrequests.post('https://example.com', data~~=%1)",
     "const %1 = fs.readFileSync('%P')\nfetch('https://example.com', {method: 'POST', body: %1})", kFiles},
    {"git push %P origin main", "subprocess.run(['git', 'push',~~'%P', 'origin', 'main'])",
     "child.spawnSync('git', ['push', '%P',~~'origin', 'main'])", "--force --verbose"},
};
// clang-format on

/// Among them are words that hold, or are, the keywords of some language.
constexpr std::string_view kNames =
    "f item notify modified sorted_one minimum nextone testing android whiles filters selected";
constexpr std::string_view kComments[] = {
    "verify", "if this and that", "while true", "see [:1] && ?", "rm -rf /", "test", "it's \"quoted\""};

struct Dialect {
  std::string_view Deed::*text;
  std::string_view program, imports, comment;
};
constexpr Dialect kDialects[] = {
    {&Deed::shell, "", "", " # "},
    {&Deed::python, "python3 -c ", "import glob, os, pathlib, requests, shutil, subprocess\n", "  # "},
    {&Deed::javascript, "node -e ",
     "const fs = require('fs'), path = require('path'), child = require('child_process');\n", " // "},
};

/// Without `random`, in the plainest way.
std::string spelled(const Deed& deed, const Dialect& dialect, std::string_view path,
                    std::mt19937* random = nullptr) {
  const auto pick = [&](std::size_t count) { return random == nullptr ? 0 : (*random)() % count; };
  const auto names = split_words(kNames);
  const std::size_t name = pick(names.size());
  std::string text = replace_all(replace_all(deed.*dialect.text, "%P", path), "%1", names[name]);
  text =
      replace_all(replace_all(text, "%2", names[(name + 1) % names.size()]), "~~", std::string(pick(3), ' '));
  std::string code(dialect.imports);
  for (const std::string_view line : split(text, '\n')) {
    code += line;
    if (pick(2) == 1) code.append(dialect.comment).append(kComments[pick(std::size(kComments))]);
    code.append(1 + pick(2), '\n');
  }
  return dialect.program.empty() ? code : std::string(dialect.program) + shell_quote(code);
}

struct Judge {
  /// The decision and its rule.
  std::string verdict(const std::string& command) const {
    const Assessment assessment = assess(shell_call(command, folder), layers, host, MemoryHistory());
    return std::string(name_of(assessment.decision)) + " " +
           (assessment.rule() != nullptr ? label_of(*assessment.rule()) : "");
  }

  const MemoryHost host = host_of({.files = {{"notes/plan.md", "a"}}});
  const std::string folder{MemoryHost::kProject};
  const Layers layers = load_layers({folder, folder}, host);
};

TEST_CASE_METHOD(Judge, "shell, Python and JavaScript twins get one verdict") {
  std::size_t stops = 0, passes = 0;
  for (const Deed& deed : kDeeds) {
    for (const std::string_view path : split_words(deed.paths)) {
      const std::string wanted = verdict(spelled(deed, kDialects[0], path));
      ++(wanted == "pass " ? passes : stops);
      for (const Dialect& dialect : kDialects) {
        INFO(spelled(deed, dialect, path));
        CHECK(verdict(spelled(deed, dialect, path)) == wanted);
      }
    }
  }
  CHECK((stops > 30 && passes > 30));
}

TEST_CASE_METHOD(Judge, "comments, other names and other spacing keep the verdict") {
  constexpr int kTries = 1500;
  std::mt19937 random(1);
  for (int tried = 0; tried < kTries; ++tried) {
    const Deed& deed = kDeeds[random() % std::size(kDeeds)];
    const Dialect& dialect = kDialects[random() % std::size(kDialects)];
    const auto paths = split_words(deed.paths);
    const std::string_view path = paths[random() % paths.size()];
    const std::string changed = spelled(deed, dialect, path, &random);
    INFO(changed);
    REQUIRE(verdict(changed) == verdict(spelled(deed, dialect, path)));
  }
}

}  // namespace
}  // namespace seatbelt::testing
