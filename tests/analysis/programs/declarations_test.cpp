// Each role and trait of docs/commands.md, on programs that are declared here.
#include <algorithm>

#include "analysis/analyse.hpp"
#include "base/strings.hpp"
#include "host/memory_host.hpp"
#include "policy/rules/policy.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt {
namespace {

constexpr std::string_view kDeclarations = R"(
form demo-place { case "{}:{}": send, remote destination  case "{}": destination }
command demo {
  is abbreviates
  option -C: chdir
  option -o --output: write
  option --pair: text, read
  option --color: attached read
  flag -r --recursive: recursive
  flag -n --dry-run: dry-run
  flag -v
  variable DEMO_PAGER: shell
  command erase rm { operands delete... }
  command put { operands copy..., demo-place }
  command pack { operands read...  when not `-o` { does write "{*}.packed" } }
  command get { option -X: method  option -H: header  option -d: body  operands connect... }
  command each { option -I: placeholder  operands run...  stdin item }
  command far { operands connect, remote shell... }
  command quiet { option -o  when `*` { option -o: read } }
  command pick { when `--mode=all` { does delete "all" } }
  command where { prints "{-o|cwd}/here" }
}
command demo-old { is bare-flags  flag -x  option -f: read  option -g: write }
command demo-go { is single-dash  option -out: write  flag -rf }
command demo-wipe { like demo erase  is recursive }
)";

struct Row {
  std::string_view command;
  /// The effects on files, hosts, branches and code, without the project's path.
  std::string_view effects;
};

MemoryHost state() {
  MemoryHost host;
  host.add_file("a.txt")
      .add_file("src/main.py")
      .add_link("shortcut", "src")
      .add_file(".git/refs/heads/topic/x");
  host.add_file("tidy.sh", "#!/bin/sh\r\nrm \"$1\"\r\n").add_file("loop.sh", "sh loop.sh; rm z\n");
  host.add_file("package.json", R"({"scripts": {"clean": "rm old", "again": "npm run again"}})");
  host.set_git_setting("alias.ship", "push origin HEAD:release");
  return host;
}

Loaded declare(Policy& policy, std::string_view text, const Host& host) {
  return load(policy, {.path = "/policy.seatbelt", .layer = Layer::user, .text = std::string(text)}, host);
}

std::string effects_of(std::string_view command) {
  const MemoryHost host = state();
  Policy policy = builtin_policy();
  REQUIRE(declare(policy, kDeclarations, host).diagnostics.empty());
  const Call call{.folder = std::string(MemoryHost::kProject),
                  .tool = "Bash",
                  .actions = {action::Shell{std::string(command)}}};
  const Analysis analysis = analyse(call, policy, host);

  std::vector<std::string> shown;
  for (const Effect& effect : analysis.effects) {
    if (has_word("tool run print getenv", name_of(effect.kind))) continue;
    if (effect.kind == EffectKind::eval && effect.target.is_known()) continue;
    std::string text = replace_all(analysis.describe(effect), std::string(MemoryHost::kProject) + "/", "");
    if (effect.recursive) text += " -r";
    if (!effect.resolved.empty()) text.append(" = ").append(effect.resolved);
    if (std::find(shown.begin(), shown.end(), text) == shown.end()) shown.push_back(std::move(text));
  }
  return join(shown, "; ");
}

void check(std::initializer_list<Row> rows) {
  for (const Row& row : rows) {
    INFO(row.command);
    CHECK(effects_of(row.command) == row.effects);
  }
}

TEST_CASE("options are read in every spelling") {
  check({
      {"demo -o x", "write x"},
      {"demo -vox", "write x"},
      {"demo -o=", "write ="},
      {"demo --output=x", "write x"},
      {"demo --out x", "write x"},
      {"demo --pair name file", "read file"},
      {"demo --color never", ""},
      {"demo --color=scheme", "read scheme"},
      {"demo -C src rm a -vr", "delete src/a -r"},
      {"demo erase -- -r", "delete -r"},
      {"demo erase -r --no-recursive a", "delete a"},
      {"demo --undeclared value erase a", "delete a"},
      {"demo -o x quiet -o y", "write x"},
      {"demo pick --mode all", "delete all"},
      {"demo pick --mode some", ""},
      {"demo-old xfg in out", "read in; write out"},
      {"demo-go -rf --out x", "write x"},
      {"demo-wipe a", "delete a -r"},
  });
}

TEST_CASE("only a real dry run changes nothing") {
  check({
      {"demo erase -n a", ""},
      {"demo erase --dry-run=false a", "delete a"},
      {"demo erase --dry-run=$MODE a", "delete a"},
      {"demo erase -n --no-dry-run a", "delete a"},
      {"demo erase -Zn a", "delete a"},
      {"demo erase a --help", "delete a"},
  });
}

TEST_CASE("copies, templates and forms name the paths that are touched") {
  check({
      {"demo put a.txt b", "read a.txt; write b"},
      {"demo put a.txt src", "read a.txt; write src/a.txt"},
      {"demo put a.txt example.com:/srv/",
       "read a.txt; connect example.com; send example.com; write remote /srv/a.txt"},
      {"demo pack a b", "read a; read b; write a.packed; write b.packed"},
      {"demo pack a -o b", "read a; write b"},
      {"rm \"$(demo where)\"", "delete here"},
      {"mv src lib", "read src -r; delete src -r; write lib -r"},
      {"cp -r src /tmp/c; cat /tmp/c/main.py",
       "read src -r; write /tmp/c -r; read /tmp/c/main.py; read src/main.py"},
      {"cp -r src/. .", "read src -r; write main.py"},
      {"undeclared a.txt missing.txt src", "read a.txt"},
      {"undeclared --env-file a.txt", ""},
  });
}

TEST_CASE("paths are resolved as the kernel would") {
  check({
      {"cat shortcut/main.py", "read shortcut/main.py = /home/dev/project/src/main.py"},
      {"rm shortcut", "delete shortcut"},
      {"rm -r shortcut/", "delete shortcut -r = /home/dev/project/src"},
      {"rm up/passwd; ln -s /etc up; rm up/passwd",
       "delete up/passwd; read /etc; write up; delete up/passwd = /etc/passwd"},
      {"ln -s /etc up; rm up/passwd", "read /etc; write up; delete up/passwd = /etc/passwd"},
      {"rm -r src/*", "delete src -r; delete src/main.py -r"},
      {"rm \"$OUT/home\"", "delete …/home; delete /home"},
      {"rm \"$OUT/absent\"", "delete …/absent"},
      {"rm -r $TMPDIR/absent", "delete /tmp/absent -r"},
      {"rm -r $TMPDIR/*", "delete /tmp -r; delete /tmp/* -r; delete / -r; delete /* -r"},
      {"rm -r ${TMPDIR:-/tmp}/home", "delete /tmp/home -r"},
      {"rm \"${OUT:?}/usr\"", "delete …/usr"},
      {"cat /dev/null > /dev/stderr", ""},
  });
}

TEST_CASE("a request is a send only if it carries something") {
  check({
      {"demo get h.example -X get -H \"Key: $KEY\"", "connect h.example"},
      {"demo get h.example -X DELETE", "connect h.example; send h.example"},
      {"demo get h.example -d x", "connect h.example; send h.example"},
      {"demo get h.example -H \"$(wc -c < a.txt)\"", "read a.txt; connect h.example"},
      {"demo get h.example -H \"$(head a.txt)\"", "read a.txt; connect h.example; send h.example"},
      {"ssh h.example true; ssh -p 2 h.example true", "connect h.example:22; connect h.example:2"},
      {"demo get file:///etc/hosts", "read /etc/hosts"},
      {"echo x > /dev/tcp/h.example/80", "connect h.example:80; send h.example:80"},
  });
}

TEST_CASE("commands that run commands are followed") {
  check({
      {"echo \"a 'b c'\" | demo each rm", "delete a; delete b c"},
      {"printf 'a b\\n' | demo each -I% rm %.o", "delete a b.o"},
      {"find src -name '*.o' | sort | demo each rm", "delete src/…"},
      {"demo far h.example rm -r /etc", "connect h.example; delete remote /etc -r"},
      {"DEMO_PAGER='rm a; demo' demo", "delete a"},
      {"$UNSET rm a", "eval unknown; delete a"},
      {"demo \"$(undeclared)\" a", "eval unknown"},
      {"cp /bin/rm x; ./x a", "read /bin/rm; write x; read x; delete a"},
      {"npm run clean", "delete old"},
      {"npm run again", ""},
  });
}

TEST_CASE("scripts are followed wherever their text comes from") {
  check({
      {"./tidy.sh x", "read tidy.sh; delete x"},
      {"cp tidy.sh t; sh t x", "read tidy.sh; write t; read t; delete x"},
      {"cat tidy.sh | sh -s x", "read tidy.sh; delete x"},
      {"echo 'rm y' >> tidy.sh; sh tidy.sh x", "write tidy.sh; read tidy.sh; delete x; delete y"},
      {"echo 'rm y' > tidy.sh; sh tidy.sh x", "write tidy.sh; read tidy.sh; delete y"},
      {"undeclared || echo true > tidy.sh; sh tidy.sh x", "write tidy.sh; read tidy.sh; delete x"},
      {"undeclared > s; sh s", "write s; read s; eval unknown"},
      {"sed -i s/a/b/ tidy.sh; sh tidy.sh", "read tidy.sh; write tidy.sh; eval unknown"},
      {"find . -name 't*.sh' -exec sh {} x ';'", "read tidy.sh; delete x"},
      {"false && echo true > tidy.sh; sh tidy.sh x", "write tidy.sh; read tidy.sh; delete x"},
      {"python3 tool.py a.txt --env-file src/main.py", "read a.txt; read tool.py"},
      {"sh missing.sh", "read missing.sh"},
      {"sh loop.sh", "read loop.sh; delete z"},
      {"PATH=.:/bin tidy.sh x", "read tidy.sh; delete x"},
  });
}

TEST_CASE("a file that keeps doubling becomes unknown") {
  std::string command = "echo x > f;";
  for (int round = 0; round < 24; ++round) command += "cat f >> f;";
  CHECK(effects_of(command + "sh f") == "write f; read f; eval unknown");
}

TEST_CASE("a push lands on the branch that git would choose") {
  const auto pushes = [](std::string_view command) {
    std::vector<std::string_view> branches;
    const std::string effects = effects_of(command);
    for (const std::string_view effect : split(effects, ';')) {
      if (trim(effect).starts_with("push ")) branches.push_back(trim(effect).substr(5));
    }
    return join(branches, " ");
  };
  CHECK(pushes("git push") == "main");
  CHECK(pushes("git push origin +a:refs/heads/b :c") == "b c");
  CHECK(pushes("git checkout -b fix && git push -u origin HEAD") == "fix");
  CHECK(pushes("git push --all") == "main topic/x");
  CHECK(pushes("git ship") == "release");
  CHECK(pushes("git -c alias.p='!git push origin' p dev") == "dev");
}

TEST_CASE("a policy's form may share a built-in form's name, and changes only its own commands") {
  Policy policy = builtin_policy();
  const MemoryHost host = state();
  std::string text;
  for (const Form& form : policy.parts[0].unit->declarations.forms) {
    text.append("form ").append(split_words(form.key)[0]).append(R"( { case "{}": text } )");
  }
  REQUIRE(declare(policy, text, host).diagnostics.empty());
  const Call call{.folder = "/", .tool = "Bash", .actions = {action::Shell{"dd of=x"}}};
  CHECK(std::ranges::count(analyse(call, policy, host).effects, EffectKind::write, &Effect::kind) == 1);
}

TEST_CASE("a mistake in a declaration is named") {
  const auto message = [](std::string_view text) {
    Policy policy = builtin_policy();
    const Diagnostics found = declare(policy, text, MemoryHost()).diagnostics;
    return found.empty() ? "" : found[0].message;
  };
  CHECK(message("command a { operands reed }") == "no role is named `reed`");
  CHECK(message("command a { flag -x: write }") == "no trait is named `write`");
  CHECK(message("command a { operands script }") == "`script` needs a language, as in `shell script`");
  CHECK(contains(message("command a { operands read write }"), "one role"));
  CHECK(contains(message("command a { like b } command b { like a }"), "`like` must name"));
  CHECK(contains(message("form a { case \"{}\": text }  form a { case \"{}\": read }"), "already in use"));
}

}  // namespace
}  // namespace seatbelt
