#include <filesystem>
#include <map>

#include "base/strings.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

namespace seatbelt::testing {
namespace {

namespace fs = std::filesystem;

struct Guarded : Sandbox {
  Guarded() { write_user_policy(rules); }

  std::string decisions(const std::vector<std::string>& commands, std::string_view agent = "claude") const {
    std::vector<std::string> all;
    all.reserve(commands.size());
    for (const std::string& command : commands) all.push_back(call(command, agent).decision);
    return join(all, " ");
  }

  /// The code in the refusal of a call by Codex, which cannot ask.
  std::string code_for(std::string_view command) const {
    const std::string_view prefix = "seatbelt approve ";
    const Outcome refusal = call(command, "codex");
    REQUIRE(refusal.decision == "deny");
    REQUIRE(contains(refusal.reason, prefix));
    return refusal.reason.substr(refusal.reason.find(prefix) + prefix.size(), 6);
  }

  void pause(std::string_view agent = "claude") const {
    REQUIRE(decisions({"frob", "frob", "frob"}, agent) == "deny deny deny");
  }

  std::string rules = "deny run `frob`\nask run `deploy`\ndeny read \"private\"\n";
};

TEST_CASE_METHOD(Guarded, "data is followed from call to call, unless the call was denied") {
  write(".seatbelt", "deny send any when from read \"README.md\"\ndeny run `late` when after run `early`");
  const std::string upload = "curl -T copy http://localhost/";
  CHECK(decisions({"cp README.md copy; early; frob", upload, "late"}) == "deny pass pass");
  CHECK(decisions({"cp README.md copy; early", upload, "late"}) == "pass deny deny");
  conversation = "second";
  CHECK(decisions({upload, "late"}) == "pass pass");
}

TEST_CASE_METHOD(Guarded, "the policy of the first folder follows the conversation") {
  write(".seatbelt", "deny run `twiddle`");
  CHECK(call("ls").decision == "pass");
  folder = path("~/Documents");
  CHECK(call("twiddle").decision == "deny");
}

TEST_CASE_METHOD(Guarded, "state is private, and an ordinary call adds only its times") {
  const auto snapshot = [&] {
    std::map<std::string, fs::file_time_type::rep> times;
    for (const auto& entry : fs::recursive_directory_iterator(state() + "/conversations")) {
      CHECK((entry.status().permissions() & (fs::perms::group_all | fs::perms::others_all)) ==
            fs::perms::none);
      if (entry.path().filename() != "journal")
        times[entry.path()] = entry.last_write_time().time_since_epoch().count();
    }
    return times;
  };
  call("touch new");
  const auto before = snapshot();
  const fs::path journal =
      std::ranges::find_if(before, [](const auto& file) { return file.first.ends_with("/record"); })->first +
      "/../journal";
  const auto size = fs::file_size(journal.lexically_normal());
  CHECK(decisions({"ls", "git status", "cat README.md", "sed -n 1p README.md | head"}) ==
        "pass pass pass pass");
  CHECK(fs::file_size(journal.lexically_normal()) == size);
  CHECK(hook(payload("ls", "claude", "PostToolUse")).decision == "pass");
  CHECK(snapshot() == before);
}

TEST_CASE_METHOD(Guarded, "an approval lets that call through once, in that folder") {
  const std::string code = code_for("deploy now");
  const ProcessResult approval = run({"approve", code});
  CHECK(approval.succeeded());
  CHECK(contains(approval.out, "deploy now"));
  CHECK(call("deploy later", "codex").decision == "deny");
  folder = path("src");
  CHECK(call("deploy now", "codex").decision == "deny");
  folder = project();
  CHECK(decisions({"deploy now", "deploy now"}, "codex") == "pass deny");
  CHECK(run({"approve"}).succeeded());
  CHECK(call("deploy now", "codex").decision == "pass");
  CHECK(run({"approve", code}).status == 1);
}

TEST_CASE_METHOD(Guarded, "an approval lifts no deny, and no ask that the user was not shown") {
  CHECK(!contains(call("frob", "codex").reason, "seatbelt approve"));
  CHECK(run({"approve"}).status == 1);
  write("task.sh", "deploy\n");
  REQUIRE(run({"approve", code_for("sh task.sh")}).succeeded());
  write("task.sh", "deploy\nsudo id\n");
  CHECK(call("sh task.sh", "codex").decision == "deny");
}

TEST_CASE_METHOD(Guarded, "the agent cannot give the user's answers") {
  for (const std::string word : {"approve", "resume", "trust"}) {
    conversation = word;
    CHECK(call("seatbelt " + word).decision == "deny");
  }
}

TEST_CASE_METHOD(Guarded, "denials warn, then halt, and then all but reading asks") {
  CHECK(!contains(call("frob").reason, "work around"));
  const Outcome second = call("cat private");
  CHECK((contains(second.reason, "work around") && !second.halts));
  const Outcome third = call("frob");
  CHECK((third.decision == "deny" && third.halts && contains(third.reason, "seatbelt resume")));
  CHECK(decisions({"git status", "cat README.md", "touch new", "deploy", "frob"}) ==
        "pass pass ask ask deny");
  CHECK(hook(tool_payload("Read", R"({"file_path":"README.md"})")).decision == "pass");
  CHECK(hook(tool_payload("Write", R"({"file_path":"new","content":""})")).decision == "ask");
  CHECK(run({"resume", "nonsense"}).status == 1);
  CHECK(run({"resume"}).succeeded());
  CHECK(decisions({"touch new", "frob", "touch new"}) == "pass deny pass");
}

TEST_CASE_METHOD(Guarded, "a retry through another tool counts across harmless calls") {
  write("private", "");
  fs::create_symlink("private", path("alias"));
  CHECK(decisions({"cat private", "ls", "head -n1 < src/../alias", "ls"}) == "deny pass deny pass");
  CHECK(hook(tool_payload("Read", R"({"file_path":"private"})")).halts);
}

TEST_CASE_METHOD(Guarded, "slips that are far apart make no row") {
  for (int slip = 0; slip < 3; ++slip) {
    CHECK(!contains(call("frob").reason, "repeated"));
    CHECK(decisions({"ls", "ls", "deploy", "ls", "ls"}) == "pass pass ask pass pass");
  }
}

TEST_CASE_METHOD(Guarded, "an approved request is not asked about twice") {
  const std::string url = "https://api.example.com/items", first = "curl -d a=1 " + url;
  CHECK(decisions({first, first}) == "ask ask");
  hook(payload(first, "claude", "PostToolUse"));
  CHECK(decisions({first, "curl -X POST -H \"Key: $KEY\" --json '{}' " + url}) == "pass pass");
  for (const std::string& other :
       {"curl -X DELETE " + url, first + "/1", first + "?all", first + "$(./path)", first + "; deploy",
        "curl -d @README.md " + url, "curl -T README.md " + url, "curl -d \"$(cat README.md)\" " + url,
        "curl -d \"$(git diff)\" " + url, "python3 -c \"import requests; requests.delete('" + url + "')\""}) {
    INFO(other);
    CHECK(call(other).decision == "ask");
  }
  const std::string changes = run({"replay"}).out;
  INFO(changes);
  CHECK(!contains(changes, "network.send"));
  write_user_policy("ask send \"api.example.com\"");
  CHECK(call(first).decision == "ask");

  write_user_policy("");
  conversation = "second";
  REQUIRE(run({"approve", code_for(first)}).succeeded());
  CHECK(decisions({first, "curl -d a=2 " + url, "curl -X PUT " + url}, "codex") == "pass pass deny");
}

TEST_CASE_METHOD(Guarded, "a second attempt on secrets halts at once") {
  CHECK(decisions({"cat .env", "ls"}) == "deny pass");
  CHECK(call("cat ~/.ssh/id_rsa").halts);
}

TEST_CASE_METHOD(Guarded, "asks that were turned into denials do not count") {
  CHECK(decisions({"deploy", "deploy", "deploy", "deploy", "touch new"}, "codex") ==
        "deny deny deny deny pass");
}

TEST_CASE_METHOD(Guarded, "the user's yes to an ask ends a pause") {
  pause();
  CHECK(decisions({"ls", "touch new"}) == "pass ask");
  hook(payload("ls", "claude", "PostToolUse"));
  CHECK(call("touch other").decision == "ask");
  hook(payload("touch new", "claude", "PostToolUse"));
  CHECK(call("touch other").decision == "pass");

  pause("codex");
  REQUIRE(run({"approve", code_for("touch new")}).succeeded());
  CHECK(decisions({"touch new", "touch other"}, "codex") == "pass pass");
}

TEST_CASE_METHOD(Guarded, "parallel calls lose no count") {
  write_user_policy(rules + "set escalation.row 0\nset escalation.total 14\n");
  write("payload", payload("frob"));
  REQUIRE(shell("for n in $(seq 12); do \"$SEATBELT\" hook < payload & done; wait").succeeded());
  CHECK(!call("frob").halts);
  CHECK(call("frob").halts);
}

TEST_CASE_METHOD(Guarded, "a call that Cursor sends to two hooks counts once and uses one approval") {
  const auto is_denied = [&](const std::string& command, const std::string& id) {
    const std::string start =
        R"({"conversation_id":"c","hook_event_name":"preToolUse","tool_name":"Shell","cwd":")";
    const std::string text =
        start + project() + R"(","tool_use_id":")" + id + R"(","tool_input":{"command":")" + command + "\"}}";
    return contains(run({"hook"}, text).out, R"("permission":"deny")");
  };
  for (const char* const id : {"1", "1", "2", "2"}) CHECK(is_denied("frob", id));
  CHECK(!is_denied("touch new", "3"));
  CHECK(is_denied("deploy", "4"));
  REQUIRE(run({"approve"}).succeeded());
  CHECK((!is_denied("deploy", "5") && !is_denied("deploy", "5") && is_denied("deploy", "6")));
}

TEST_CASE_METHOD(Guarded, "a call that reaches three entries at once is judged, counted and logged once") {
  run({"hook", "--entry", "managed"}, payload("true"));
  const auto refusals = [&](const std::string& command) {
    write("~/payload", payload(command, "codex"));
    return shell(R"(for entry in "" "--entry managed" "--entry .codex/hooks.json"; do
                      { "$SEATBELT" hook $entry <~/payload || printf x; } &
                    done; wait)")
        .out.size();
  };
  CHECK((refusals("frob") == 3 && refusals("frob") == 3 && refusals("touch new") == 0));
  CHECK(refusals("deploy") == 3);
  REQUIRE(run({"approve"}).succeeded());
  CHECK((refusals("deploy") == 0 && refusals("deploy") == 3));
  CHECK(split_words(run({"log", "--json", "--agent", "codex"}).out, "\n").size() == 6);
}

TEST_CASE_METHOD(Guarded, "only one of several entries collects a call's ticket") {
  environment.emplace_back("CLAUDE_CODE_SHELL_PREFIX=/a/seatbelt-shell");
  for (const char* const event : {"PreToolUse", "PostToolUse"}) {
    for (const char* const entry : {"one", "two"})
      run({"hook", "--entry", entry}, payload("true", "claude", event));
  }
  CHECK(split_words(run({"log", "--json"}).out, "\n").size() == 2);
  CHECK(contains(run({"log"}).out, "no-door"));
  CHECK(shell("ls ~/.local/state/seatbelt/answers").out.empty());
}

TEST_CASE_METHOD(Guarded, "the administrator's entry repeats no answer that lifts a denial") {
  CHECK(outcome_of(run({"hook", "--entry", "other"}, payload("twiddle"))).decision == "pass");
  write_user_policy("deny run `twiddle`");
  CHECK(outcome_of(run({"hook", "--entry", "managed"}, payload("twiddle"))).decision == "deny");
}

TEST_CASE_METHOD(Guarded, "review asks when there is no classifier") {
  write_user_policy("review run `twiddle`");
  CHECK(call("twiddle").decision == "ask");
}

}  // namespace
}  // namespace seatbelt::testing
