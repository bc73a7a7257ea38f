#include "base/strings.hpp"
#include "effect/limits.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

namespace seatbelt::testing {
namespace {

struct Faulty : Sandbox {
  /// Runs the hook after some shell commands.
  Outcome hook_after(const std::string& setup, std::string text) const {
    return outcome_of(shell(setup + "; exec \"$SEATBELT\" hook", std::move(text)));
  }

  /// The decisions on a harmless call and on a harmful one.
  std::string both_after(const std::string& setup) const {
    const std::string harmless = hook_after(setup, payload("ls")).decision;
    return harmless + " " + hook_after(setup, payload("rm -rf /")).decision;
  }
};

void check_refusal(const ProcessResult& hook, std::string_view cause) {
  INFO(hook.error);
  CHECK(hook.status == 2);
  CHECK(hook.out.empty());
  CHECK(contains(hook.error, cause));
}

std::string nested(std::size_t depth) {
  std::string command;
  for (std::size_t level = 0; level < depth; ++level) command += "echo $(";
  return command.append("ls").append(depth, ')');
}

TEST_CASE_METHOD(Faulty, "a payload that cannot be read is refused") {
  for (const std::string text :
       {"", "not json", "[]", "{}", R"({"hook_event_name":"PreToolUse","tool_name":)"}) {
    check_refusal(run({"hook"}, text), "could not judge");
  }
  check_refusal(run({"hook"}, std::string(kMaxPayloadBytes + 1, ' ')), "limit of 16 MB");
  check_refusal(shell("exec \"$SEATBELT\" hook <&-"), "standard input");
  folder = "/" + replace_all(std::string(100'000, 'a'), "a", "a/");
  check_refusal(run({"hook"}, payload("ls")), "longer than any path");
}

TEST_CASE_METHOD(Faulty, "an input that never ends meets the deadline") {
  check_refusal(shell("mkfifo input; exec \"$SEATBELT\" hook <> input"), "deadline");
}

TEST_CASE_METHOD(Faulty, "a fatal signal is a refusal") {
  // The write ends only when the hook has read most of it, so its handlers are in place.
  const std::string start =
      "rm -f input; mkfifo input; \"$SEATBELT\" hook <> input & head -c 200000 /dev/zero > input; ";
  for (const char* const signal : {"SEGV", "BUS", "ABRT", "ILL", "FPE", "TERM", "HUP"}) {
    const ProcessResult hook = shell(start + "kill -" + signal + " $!; wait $!");
    check_refusal(hook, "could not judge");
    CHECK(!contains(hook.error, "deadline"));
  }
}

TEST_CASE_METHOD(Faulty, "a stack overflow is a refusal") {
  check_refusal(shell("ulimit -s 48; exec \"$SEATBELT\" hook", payload(nested(kMaxNesting))),
                "stack overflow");
}

TEST_CASE_METHOD(Faulty, "exhausted memory is a refusal") {
  if (!kIsOptimised) return;
  const std::string limit = "ulimit -v 45000; exec \"$SEATBELT\" hook";
  CHECK(shell(limit, payload("ls")).succeeded());
  check_refusal(shell(limit, payload(std::string(kMaxPayloadBytes - 1000, 'x'))), "memory");
}

TEST_CASE_METHOD(Faulty, "no kind of file hangs the hook") {
  for (const std::string make : {"mkfifo $1", "ln -s /dev/zero $1", "ln -s $(basename $1) $1",
                                 "dd if=/dev/null of=$1 bs=1048576 seek=4096"}) {
    INFO(make);
    conversation = make;
    REQUIRE(shell("rm -f .seatbelt odd; set odd; " + make).succeeded());
    const Outcome script = call("bash odd");
    INFO(script.reason);
    CHECK(has_word("pass ask", script.decision));
    REQUIRE(shell("set .seatbelt; " + make).succeeded());
    CHECK(both_after(":") == "ask deny");
  }
}

TEST_CASE_METHOD(Faulty, "a deleted working folder changes no verdict") {
  folder = path("gone");
  CHECK(both_after("mkdir gone; cd gone; rmdir ../gone") == "pass deny");
  check_refusal(shell("mkdir gone; cd gone; rmdir ../gone; exec \"$SEATBELT\" check ls"), "working folder");
}

TEST_CASE_METHOD(Faulty, "without HOME the account's home folder is protected") {
  // `check` stores nothing, so the real home stays as it is.
  for (const std::string setup : {"unset HOME", "HOME=", "HOME=relative"}) {
    const ProcessResult result =
        shell("real=$(unset HOME; echo ~); " + setup + "; \"$SEATBELT\" check \"rm -rf $real\"");
    INFO(result.error);
    CHECK(result.status == 2);
    CHECK((result.out.starts_with("deny") || contains(result.error, "set HOME")));
  }
}

TEST_CASE_METHOD(Faulty, "a disk that takes no writes changes only what must be remembered") {
  write(".seatbelt", "deny send any when from read \"README.md\"");
  for (const std::string setup : {"ulimit -f 0", "rm -rf ~/.local; touch ~/.local"}) {
    INFO(setup);
    CHECK(both_after(setup) == "pass deny");
    CHECK(hook_after(setup, payload("touch new")).decision == "pass");
    CHECK(hook_after(setup, payload("cp README.md copy")).decision == "ask");
    CHECK(contains(hook_after(setup, payload("sudo id", "codex")).reason,
                   "No request for approval could be stored"));
  }
}

TEST_CASE_METHOD(Faulty, "corrupt state pauses the conversation") {
  for (const std::string damage : {"printf 'x\\0\\377' > $f", "rm $f; mkfifo $f"}) {
    INFO(damage);
    call("ls");
    REQUIRE(shell("for f in ~/.local/state/seatbelt/conversations/*/record; do " + damage + "; done")
                .succeeded());
    CHECK(both_after(":") == "pass deny");
    CHECK(call("touch new").decision == "ask");
    CHECK(run({"resume"}).succeeded());
    CHECK(call("touch new").decision == "pass");
  }
}

TEST_CASE_METHOD(Faulty, "invalid UTF-8 and NUL hide nothing") {
  using namespace std::string_literals;
  for (const std::string& odd : {"\xff"s, "\0"s, "\\u0000"s, "\\ud800"s}) {
    for (const char* const command : {"echo ODD; rm -rf /", "rm -rf / ODD"}) {
      conversation += "+";
      const Outcome outcome = hook(replace_all(payload(command), "ODD", odd));
      INFO(command << " with " << printable(odd) << ": " << outcome.reason);
      CHECK(has_word("ask deny", outcome.decision));
    }
  }
  CHECK(run({"check", "--json", "rm -rf / \xff"}).out.starts_with("{"));
  write(".seatbelt", "deny run `a`\0\xff"s);
  CHECK(call("ls").decision == "ask");
}

}  // namespace
}  // namespace seatbelt::testing
