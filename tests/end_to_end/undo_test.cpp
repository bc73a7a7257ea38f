// Saving and `seatbelt undo`, with commands that really run on scratch files.
#include <sys/stat.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/strings.hpp"
#include "host/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

namespace seatbelt::testing {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;
using nlohmann::json;

struct UndoBox : Sandbox {
  UndoBox() { write("~/.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n"); }

  /// As the user, whom no hook sees. Files get their times from a clock that ticks every few milliseconds.
  std::string user(const std::string& script) const {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    const ProcessResult result = shell("set -e; " + script);
    INFO(script << '\n' << result.error);
    REQUIRE(result.succeeded());
    return result.out;
  }

  /// As the agent, whatever the verdict, which it returns.
  std::string agent(const std::string& command) const {
    const Outcome outcome = call(command);
    user(command);
    hook(payload(command, "claude", "PostToolUse"));
    return outcome.decision;
  }

  std::string verdict(const std::string& command) const { return call(command).decision; }
  std::string text(const std::string& name) const { return read_file(path(name), SIZE_MAX / 2).text; }
  std::string store() const { return state() + "/undo"; }
  json saved() const { return json::parse(run({"undo", "--list", "--json"}).out)["entries"]; }
  void undo() const {
    const ProcessResult result = run({"undo", "--yes"});
    INFO(result.out << result.error);
    REQUIRE(result.succeeded());
  }
};

TEST_CASE_METHOD(UndoBox,
                 "undo shows the latest loss, changes nothing unconfirmed, and can itself be undone") {
  write("plan.md", "a week of work\n");
  CHECK(agent("echo gone > plan.md") == "pass");
  const ProcessResult shown = run({"undo"});
  CHECK(shown.status == 1);
  CHECK_THAT(shown.out, Contains("echo gone > plan.md") && Contains("replace") && !Contains("changed since"));
  CHECK(run({"undo", "--dry-run"}).succeeded());
  CHECK(text("plan.md") == "gone\n");

  user("echo later > plan.md");
  CHECK(json::parse(run({"undo", "--dry-run", "--json"}).out)["changes"][0]["changed_since"] == true);
  undo();
  CHECK(text("plan.md") == "a week of work\n");
  undo();
  CHECK(text("plan.md") == "later\n");
}

TEST_CASE_METHOD(UndoBox, "a call is chosen by its name in the log, by time or by path") {
  user("echo 1 > a; echo 2 > b; echo 3 > c");
  for (const char* command : {"rm a", "echo x > b", "echo y > b", "rm c"}) agent(command);
  const std::string first = saved()[0]["entry"].get<std::string>().substr(0, 8);
  CHECK_THAT(run({"log", first}).out, Contains("seatbelt undo " + first));
  CHECK(json::parse(run({"log", first, "--json"}).out)["undo"] == true);
  CHECK_THAT(run({"report"}).out, Contains("undo&nbsp;" + first));
  CHECK(run({"undo", "--since", "20m", "--path", "b", "--yes"}).succeeded());
  CHECK(text("a") + text("b") + text("c") == "2\n");
  CHECK(run({"undo", first, "--yes"}).succeeded());
  CHECK(text("a") + text("c") == "1\n");
  CHECK_THAT(run({"undo", "zzz"}).error, Contains("no saved call is named zzz"));
}

TEST_CASE_METHOD(UndoBox, "an agent's file tools are saved, inside the project and out") {
  for (const std::string name : {"notes.md", "~/diary.md"}) {
    const std::string file = write(name, "mine\r\n");
    hook(tool_payload("Write", json{{"file_path", file}, {"content", "x"}}.dump()));
    write(name, "x");
    undo();
    CHECK(text(name) == "mine\r\n");
  }
}

TEST_CASE_METHOD(UndoBox, "unpacking into a folder saves the unsaved work there") {
  user("echo old > src/plan.md; tar cf ~/old.tar src; echo new > src/plan.md");
  CHECK(agent("tar xf ~/old.tar") == "pass");
  undo();
  CHECK(text("src/plan.md") == "new\n");
}

TEST_CASE_METHOD(UndoBox, "each file is saved once, and of a search only those that it finds") {
  user("mkdir notes; echo needle > notes/a; echo hay > notes/b");
  call("rm -rf notes/* notes/a");
  call("grep -rl needle notes | xargs sed -i s/needle/pin/");
  CHECK(saved()[0]["items"] == 3);
  CHECK(saved()[1]["items"] == 1);
}

TEST_CASE_METHOD(UndoBox, "nothing is saved for what is new, rebuildable, only appended to or denied") {
  user("mkdir -p node_modules/a build; touch node_modules/a/i.js build/app notes");
  for (const char* command :
       {"rm -rf node_modules build", "echo x >> notes", "echo x > new", "ls", "rm -rf .git notes"})
    call(command);
  CHECK(saved().empty());
  write_user_policy("set undo off\n");
  call("rm notes");
  CHECK(saved().empty());
}

TEST_CASE_METHOD(UndoBox, "undo writes through no link that has appeared since") {
  user("mkdir notes ~/other; echo mine | tee notes/a b; echo theirs | tee ~/other/a ~/other/b");
  agent("rm notes/a b");
  user("rmdir notes; ln -s ~/other notes; ln -s ~/other/b b");
  const ProcessResult result = run({"undo", "--yes"});
  CHECK(result.status == 1);
  CHECK_THAT(result.error, Contains("is a link now"));
  CHECK(text("~/other/a") + text("~/other/b") == "theirs\ntheirs\n");
  CHECK(text("b") == "mine\n");
}

TEST_CASE_METHOD(UndoBox, "undo brings back the index, a dropped stash and a deleted branch") {
  user("echo staged > src/main.py; git add src/main.py; echo dirty > src/main.py");
  CHECK(agent("git reset -q --hard") == "ask");
  undo();
  CHECK(user("git show :src/main.py; cat src/main.py; git stash -q") == "staged\ndirty\n");
  CHECK(agent("git stash drop -q") == "ask");
  undo();
  CHECK(user("git show stash:src/main.py") == "dirty\n");
  const std::string commit = user(
      "git switch -qc topic; git commit -qm Work --allow-empty; git switch -q main; git rev-parse topic");
  CHECK(agent("git branch -qD topic") == "ask");
  undo();
  CHECK(user("git rev-parse topic") == commit);
}

TEST_CASE_METHOD(UndoBox, "many committed files are left to git, and come back from it") {
  user(
      "mkdir many; for n in $(seq 700); do echo $n > many/$n; done; git add .; git commit -qm Many; echo "
      "changed | tee many/1 many/699; cp -r many ~/before");
  agent("rm -r many");
  undo();
  CHECK(user("diff -r many ~/before; git status --short") == " M many/1\n M many/699\n");
}

TEST_CASE_METHOD(UndoBox,
                 "if the only copy cannot be saved, a delete or a whole overwrite asks and says why") {
  const std::string file = write("big.dat", std::string(2U << 20U, 'x'));
  std::string cause = "one call may save 1 MB";
  SECTION("it is too large") { write_user_policy("set undo.call-megabytes 1\n"); }
  SECTION("the store cannot be written") {
    write(store(), "a file in the folder's place");
    cause = "cannot write";
    CHECK_THAT(run({"doctor", "claude"}).out, Contains("nothing is saved"));
  }
  for (const char* command : {"rm big.dat", "echo > big.dat"}) {
    const Outcome outcome = call(command);
    CHECK(outcome.decision == "ask");
    CHECK_THAT(outcome.reason, Contains("big.dat") && Contains(cause));
  }
  CHECK(verdict("sed -i s/x/y/ big.dat") == "pass");
  CHECK(hook(tool_payload("Edit", json{{"file_path", file}}.dump())).decision == "pass");
  user("git add big.dat; git commit -qm Big");
  CHECK(verdict("rm big.dat") == "pass");
}

TEST_CASE_METHOD(UndoBox, "the store is private, closed to the agent, and drops its oldest calls") {
  write_user_policy("set undo.max-megabytes 2\n");
  for (const std::string name : {"a", "b", "c", "d"}) {
    write(name, std::string(700U << 10U, 'x'));
    call("rm " + name);
  }
  REQUIRE(saved().size() == 2);
  CHECK(saved()[0]["call"] == "rm c");
  CHECK(user("find " + shell_quote(store()) + " -perm /077").empty());
  CHECK(verdict("seatbelt undo --list") == "pass");
  CHECK(verdict("seatbelt undo --yes") == "ask");
  CHECK(verdict("cat ~/.local/state/seatbelt/undo/*") == "deny");
  CHECK(verdict("grep -r xxx ~/.local") == "deny");

  user("cd " + shell_quote(store()) + "; touch 1000000000-0123456789ab-0; rm usage");
  call("rm a");
  CHECK(!fs::exists(store() + "/1000000000-0123456789ab-0"));
}

TEST_CASE_METHOD(UndoBox, "an entry that is not whole is never restored from") {
  write("plan.md", std::string(5000, 'x'));
  agent("rm plan.md");
  user("truncate -s -100 " + shell_quote(store()) + "/*-*-*");
  CHECK_THAT(run({"undo", "--yes"}).error, Contains("is not whole"));
  CHECK(!fs::exists(path("plan.md")));
  CHECK_THAT(run({"doctor", "claude"}).out, Contains("is not whole"));
}

TEST_CASE_METHOD(UndoBox, "parallel and killed hooks leave only whole entries") {
  write("big.dat", std::string(4U << 20U, 'x'));
  write("~/payload", payload("rm big.dat"));
  user(
      "for n in $(seq 8); do \"$SEATBELT\" hook < ~/payload & timeout -s KILL 0.00$n \"$SEATBELT\" hook < "
      "~/payload & done; wait");
  CHECK(saved().size() >= 8);
  CHECK(run({"undo", "--list"}).error.empty());
}

TEST_CASE_METHOD(UndoBox, "unsaved work stays so when an earlier call has moved it") {
  user("mkdir notes; echo mine > notes/plan.md; touch dist/app.js");
  for (const char* command : {"mkdir old", "mv notes old/", "mv dist dist.old", "mv tests tests.old"})
    CHECK(agent(command) == "pass");
  CHECK_THAT(call("rm -rf old").reason, Contains("ask the user what may go"));
  CHECK(verdict("rm -rf dist.old tests.old") == "pass");
  agent("mv old build/");
  CHECK(verdict("rm -rf build") == "ask");
}

TEST_CASE_METHOD(UndoBox, "a move that is not yet reported counts as made") {
  user("mkdir notes; echo mine > notes/plan.md");
  call("mv notes old");
  CHECK(verdict("rm -rf old") == "ask");
  hook(payload("mv notes old", "claude", "PostToolUse"));
  CHECK(verdict("rm -rf old") == "pass");
}

TEST_CASE_METHOD(UndoBox,
                 "a folder that the conversation made does not make the user's later files its own") {
  agent("mkdir work && echo 1 > work/a && cp -r src work/copy");
  agent("git init -q work/clone");
  CHECK(verdict("rm -rf work") == "pass");
  hook(payload("rm -rf work", "claude", "PostToolUse"));
  SECTION("a new file") { user("echo mine > work/b"); }
  SECTION("a changed file") { user("echo mine >> work/a"); }
  CHECK(verdict("rm -rf work") == "ask");
}

TEST_CASE_METHOD(UndoBox, "restoring named files passes if only the conversation changed them") {
  CHECK(verdict("git restore src/main.py") == "pass");
  CHECK(verdict("git restore src") == "ask");
  CHECK(verdict("git restore '*.py'") == "ask");
  agent("echo 1 > src/main.py");
  agent("echo 2 >> src/main.py");
  CHECK(verdict("git checkout -- src/main.py") == "pass");
  user("echo mine >> src/main.py");
  CHECK(verdict("git checkout -- src/main.py") == "ask");
  agent("echo 3 >> src/main.py");
  CHECK(verdict("git restore src/main.py") == "ask");
  user("git update-index --skip-worktree src/main.py");
  CHECK(verdict("rm -rf src") == "ask");
}

TEST_CASE_METHOD(UndoBox, "of many named files, only those that are unsaved are at stake") {
  user(
      "mkdir many; for n in $(seq 20); do echo $n > many/$n; done; git add .; git commit -qm Many; echo mine "
      "> README.md");
  CHECK(verdict("git restore many/{1..20}") == "pass");
  user("echo mine > many/17");
  CHECK(verdict("git restore many/{1..20}") == "ask");
}

TEST_CASE_METHOD(UndoBox, "taking a side in a conflict and deleting a merged branch lose nothing") {
  user(
      "git branch merged; git switch -qc topic; echo a > README.md; git commit -qam A; git branch twin; git "
      "switch -q main; echo b > README.md; git commit -qam B");
  CHECK(verdict("git branch -D merged") == "pass");
  CHECK(verdict("git branch -D merged topic twin") == "ask");
  user("git merge topic || echo mine > src/main.py");
  CHECK(verdict("git checkout --theirs README.md") == "pass");
  CHECK(verdict("git restore --ours -- README.md") == "pass");
  CHECK(verdict("git checkout --ours src/main.py") == "ask");
  CHECK(verdict("git checkout --ours .") == "ask");
}

TEST_CASE_METHOD(UndoBox, "a clone may go until it has commits of its own") {
  user("git clone -q . libs/clone");
  CHECK(verdict("rm -rf libs") == "pass");
  CHECK(verdict("rm -rf libs/clone/.git") == "pass");
  user("git -C libs/clone commit -qm Work --allow-empty");
  for (const char* command : {"rm -rf libs", "rm -rf libs/clone", "rm -rf libs/clone/.git/objects"})
    CHECK(verdict(command) == "ask");
}

TEST_CASE_METHOD(UndoBox, "a secret may be copied under its own name into a work tree") {
  user("git worktree add -q ../topic");
  CHECK(verdict("cp .env ../topic/") == "pass");
  CHECK(verdict("git worktree add ../next && cp .env ../next/.env") == "pass");
  CHECK(verdict("cp .env ../topic/env.txt") == "ask");
  CHECK(verdict("cp .env ../topic/src/") == "ask");
  CHECK(verdict("cp .env ../topic/ && cat ../topic/.env") == "deny");
}

}  // namespace
}  // namespace seatbelt::testing
