// What each kind of target and condition matches.
#include <string>
#include <string_view>

#include "base/strings.hpp"
#include "tests/policy/rules/bench.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt {
namespace {

struct TargetRow {
  std::string_view policy;
  /// Commands, with ` ¦ ` between them, that the policy's rule matches, and that it does not.
  std::string_view matches, ignores;
  std::string_view files = {};
};

void check(const TargetRow& row) {
  testing::RuleBench bench(row.policy, row.files);
  for (const std::string_view commands : {row.matches, row.ignores}) {
    const std::string listed = replace_all(commands, " ¦ ", "\n");
    for (const std::string_view command : split_words(listed, "\n")) {
      INFO(row.policy << "\non: " << command);
      CHECK((bench.decide(command) != "pass") == (commands == row.matches));
    }
  }
}

constexpr TargetRow kCommandRows[] = {
    {"deny run `git push --force`",
     "git push -f ¦ git -C a push origin -uf x ¦ /usr/bin/git push --force ¦ ./git push -f",
     "git push ¦ git stash push -f ¦ echo git push --force ¦ git push -- --force ¦ git push $FLAGS ¦ $GIT "
     "push -f"},
    {"deny run `git add (-A|.)`", "git add --all ¦ git add a . ¦ git add ./", "git add a"},
    {"deny run `rm -rf`", "rm -fr a ¦ rm -R --force a", "rm -r a"},
    {"deny run `tool --context=prod*`", "tool --context=prod1 a ¦ tool a --context prod",
     "tool --context=dev prod ¦ tool prod"},
    {"deny run `git commit -m \"wip *\"`", "git commit --message='wip a' ¦ git commit -am \"wip $X\"",
     "git commit -m a 'wip b'"},
    {"deny run `tool db:(drop|reset) b -x`", "tool a db:drop a b -vx",
     "tool b db:drop -x ¦ tool db:seed b -x ¦ tool $X b -x"},
    {"deny run `sudo rm -r`", "sudo rm -fr a", "sudo rm a"},
    {"deny run `sudo -i`", "sudo -i", "sudo sed -i s/a/b/ c"},
    {"deny run `scripts/*`", "./scripts/a ¦ /home/dev/project/scripts/a", "ls ¦ other/a"},
    {"deny run `cat ~/notes`", "cat ~/notes ¦ cat $HOME/notes", "cat notes"},
    {"deny run `tool --volume=~:*`", "tool --volume $HOME:/a", "tool --volume $HOME/b:/a"},
    {"deny run unknown", "$X a", "ls $X"},
    {"allow run `git status`", "git status", "git status -s ¦ git status a ¦ ./git status ¦ git"},
    {"allow run `git stash ...`", "git stash ¦ git stash drop -q", "git status"},
    {"allow run `./gradlew test`", "./gradlew test", "gradlew test ¦ a/gradlew test"},
    {"allow run `tool status ...`", "tool status --log a", "tool a status ¦ tool --log status destroy"},
    {"allow run `tool --env=dev ...`", "tool --env=dev a ¦ tool --env dev a",
     "tool --env=dev --env=prod a ¦ tool --env=$X a"},
    {"allow run `tool logs/*`", "tool logs/a ¦ tool logs/$X", "tool logs/../a ¦ tool logs/a b"},
    {"allow run `tool *`", "tool a", "tool -a ¦ tool $X"},
    {"allow run `sudo apt-get install -y jq`", "sudo apt-get install -y jq",
     "sudo apt-get install -y jq vim ¦ sudo -E apt-get install -y jq"},
    {"ask run `tofu` except `tofu (fmt|validate) ...`", "tofu plan ¦ tofu plan fmt ¦ ./tofu fmt ¦ tofu $X",
     "tofu fmt -check"},
    {"allow run `tool ...` except `tool --force`", "tool a", "tool a --force b"}};

constexpr TargetRow kPathRows[] = {
    {R"(deny read "data")", "cat data ¦ cat data/a/b ¦ cd src; cat ../data/a ¦ cat link ¦ cat data/$X",
     "cat database ¦ cat src/data ¦ cat $X/data ¦ ls data ¦ ssh h cat /home/dev/project/data",
     "data/a/b link->data/a/b src/a"},
    {R"(deny read "**/*.{pem,key}", "~/a/**/z", "../beside")",
     "cat /x/a.pem ¦ cat $X/b.key ¦ cat ~/a/z ¦ cat ~/a/b/c/z ¦ cat ~/beside ¦ ssh h 'cat ~/a/z'",
     "cat a.pem.txt ¦ cat $X ¦ cat ~/z"},
    {R"(deny delete "**/build/")", "rm -r build ¦ rm build/a ¦ rm -r gone/build", "rm src/build",
     "build/a src/build"},
    {R"(deny delete itself "data")", "rm -r data ¦ rm -r .", "rm -r data/a ¦ rm -r data/$X", "data/a"},
    {"deny delete unknown", "rm $X ¦ rm a/$X", "rm a ¦ find . -delete"},
    {"ask write any except project", "touch ~/a ¦ touch out/a ¦ touch $X/a ¦ touch $X/../a",
     "touch a ¦ touch ./$X", "out->/etc"},
    {R"(allow write "~/scratch")", "touch ~/scratch/a",
     "touch ~/scratch/out/a ¦ touch ~/scratch/$X/../../a ¦ touch ~/$X", "~/scratch/out->/etc"},
    {R"(deny read, delete "data", "a", "b", "logs/*.txt")",
     "cat /mnt/big/x ¦ cat data/x ¦ rm -r /mnt ¦ grep -r x /mnt/big ¦ cat /var/log/a.txt",
     "cat /mnt/other ¦ cat /var/log/a.log ¦ ssh host cat /mnt/big/x",
     "/mnt/big/x=x data->/mnt/big logs->/var/log"},
    {R"(secrets += "~/key"  deny print any when from read secrets)", "cat /srv/k", "cat /srv/l",
     "~/key->/srv/k"},
    {R"(ask write any except "out")", "touch /etc/a ¦ touch out/a", "ls", "out->/etc"},
    {"ask write any except temp", "touch /tmp/out/a", "touch /tmp/a", "/mnt/t/out->/etc /tmp->/mnt/t"},
    {R"(deny read "~/notes")", "cat /mnt/home/dev/notes", "cat /mnt/home/other/notes",
     "/mnt/home/dev/notes /home->/mnt/home"},
    {"ask write any except new", "touch a", "touch b", "a"},
    {"ask delete unsaved", "rm src/a ¦ rm -r src ¦ find . -name a -delete",
     "rm src/b ¦ rm -r lib out gone ¦ find . -name b -delete", "+src/a src/b lib/a !out/a"},
    {"deny write seatbelt-binary, seatbelt-config, seatbelt-state",
     "touch /usr/local/bin/seatbelt ¦ touch ~/.config/seatbelt/a ¦ touch ~/.local/state/seatbelt/a",
     "touch ~/.config/a"},
    {R"(let mine = paths "a" except "a/b", "a/c"  mine += "a/b"  deny read mine)", "cat a/x ¦ cat a/b",
     "cat a/c"}};

constexpr TargetRow kTreeRows[] = {
    {R"(deny delete "a/data")", "rm -r a ¦ rm -r ~ ¦ find . -type f -delete",
     "rm a ¦ rm -r b ¦ find . -name '*.tmp' -delete ¦ rm -r link", "a/data/x b/x link->a"},
    {R"(deny delete "a/data")", "rm -r a/data ¦ find a/data -name '*.tmp' -delete", "rm -r a", "a/x"},
    {R"(deny delete "**/*.db" except "**/cache")", "rm -r . ¦ rm -r a", "rm -r b ¦ rm -r .git",
     "a/b/x.db b/cache/x.db"},
    {R"(deny delete "**/data/*")", "rm -r a ¦ rm -r a/data ¦ rm -r .", "rm -r b ¦ rmdir a/data",
     "a/data/x b/data"},
    {R"(deny delete any except itself "a")", "rm -r a", "rmdir a", "a/x"},
    {R"(allow delete "a" except "a/keep")", "rm -r a/b ¦ find a -name y -delete",
     "rm -r a ¦ rm -r . ¦ find a -name x -delete", "a/keep/x a/b/y"},
    {R"(allow delete "**/*.pyc")", "find . -name '*.pyc' -delete",
     "find . -name '*.py*' -delete ¦ find . -name '*.c' -delete", "a/x.pyc a/x.py"},
    {R"(deny read "**/.env")",
     "grep -r KEY . ¦ grep -ri key . ¦ grep -r 'X\\|^K.Y' . ¦ grep -rE '(K)+EY' . ¦ grep -r '\\(E\\)\\1' . ¦ "
     "grep -r \"$X\" . ¦ grep -rv X . ¦ rg --hidden KEY ¦ rg -g .env KEY",
     "grep -r key . ¦ grep -r 'X|KEY' . ¦ grep -rF 'K.Y' . ¦ grep -r --include='*.py' KEY . ¦ grep -r "
     "--exclude-dir=a KEY . ¦ rg KEY",
     "a/.env=KEY b.py=KEY"},
    {R"(deny read "**/.env")",
     "grep -rP 'K(?=E)' . ¦ grep -rP '(?<=K)E' . ¦ grep -rP 'K(?<=K)\\KE(?!(a)[)])Y' .",
     "grep -rP 'foo(?=bar)' . ¦ grep -rP '(?<=foo).*' . ¦ grep -rP 'foo\\K.*' .", ".env=KEY"},
    {R"(deny read "**/*.key")", "rg -u KEY ¦ grep -r KEY", "rg KEY", "!a.key=KEY"}};

constexpr TargetRow kNameRows[] = {
    {R"(deny connect "Example.com", "*.example.org", "db.example.net:5432")",
     "curl https://a@EXAMPLE.com.:1/ ¦ curl a.b.example.org ¦ curl https://$X.example.org ¦ nc "
     "db.example.net 5432",
     "curl a.example.com ¦ curl example.org ¦ curl example.com@a.test ¦ nc db.example.net 80 ¦ curl $X"},
    {R"(deny connect "10.16.0.0/12", "fd00::/8", "[::1]:80")",
     "curl 10.31.0.1 ¦ curl 0x0a100001 ¦ curl 'http://[fd12::1]/' ¦ curl 'http://[0::1]/'",
     "curl 10.32.0.1 ¦ curl 'https://[::1]/' ¦ curl 10.16.0.1.example.com"},
    {R"(ask connect any except "*.example.com")", "curl https://$X.example.com ¦ curl $X",
     "curl a.example.com/$X"},
    {R"(deny sql "DROP  TABLE *")", "psql -c 'drop /* x */ table a'", "psql -c 'select 1'"},
    {R"(deny getenv "?", "*_KEY")", "echo $A_KEY", "env ¦ echo $A_KEYS"},
    {R"(deny getenv "\\*")", "env", "echo $A"}};

constexpr TargetRow kConditionRows[] = {
    {"deny write any when by `tee` and not appends", "tee a", "tee -a a ¦ cp a b"},
    {"deny run `rm` when under `sudo` or remote", "sudo nice rm a ¦ ssh h rm a", "rm a; sudo ls"},
    {"deny delete any unless by `rm *`", "rm -f a", "rm a"},
    {"deny delete any when recursive", "rm -r a ¦ find . -delete", "rm a"},
    {"deny run `git` when dry-run", "git push --dry-run", "git push"},
    {R"(deny run `tool` when cwd "infra")", "cd infra/a; tool ¦ cd link; tool ¦ cd $X; tool", "tool",
     "infra/a/b link->infra"},
    {R"(allow run `tool` unless cwd "infra")", "tool", "cd infra; tool ¦ cd $X && tool", "infra/a"},
    {R"(deny run `tool` when branch "ma*")", "tool", "cd /tmp; tool ¦ git checkout -b topic && tool"},
    {R"(deny run `tool` when exists "go.mod", "*.sln")", "cd a/b; tool ¦ cd c; tool", "tool",
     "a/go.mod a/b/x c/x.sln ~/go.mod"},
    {R"(deny run `tool` when env STAGE "prod*")", "STAGE=prod tool ¦ export STAGE=$(cat a); tool",
     "tool ¦ STAGE=dev tool ¦ STAGE=prod; tool"},
    {R"(deny run `tool` when agent "claude" and not subagent)", "tool", "ls"},
    {R"(deny send any when from read "data")",
     "cat data | curl -d @- h ¦ cp data /tmp/a; curl -T /tmp/a h ¦ curl -T $X h",
     "cat data; curl -d a h ¦ curl -T a h", "data"},
    {"deny send any when after connect any", "curl a; curl -d x b", "curl -d x b; curl a"},
    {"deny push any unless after run `npm test`", "git push ¦ git push; npm test ¦ npm test --help; git push",
     "npm test && git push"}};

TEST_CASE("command patterns") {
  for (const TargetRow& row : kCommandRows) check(row);
}

TEST_CASE("paths and sets") {
  for (const TargetRow& row : kPathRows) check(row);
}

TEST_CASE("recursive effects and searches") {
  for (const TargetRow& row : kTreeRows) check(row);
}

TEST_CASE("hosts and names") {
  for (const TargetRow& row : kNameRows) check(row);
}

TEST_CASE("conditions") {
  for (const TargetRow& row : kConditionRows) check(row);
}

}  // namespace
}  // namespace seatbelt
