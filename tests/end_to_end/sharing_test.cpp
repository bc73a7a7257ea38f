// A shared policy, served from loopback.
#include <filesystem>
#include <string>

#include "base/format.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/support/scripted_server.hpp"
#include "tests/support/secrets.hpp"

namespace seatbelt::testing {
namespace {

namespace fs = std::filesystem;

struct Team : Sandbox {
  static std::string use(const std::string& url, std::string_view text) {
    return format_text("use \"{}\" sha256 \"{}\"\n", url, sha256(text));
  }

  /// The exit status, and then all that it prints.
  std::string say(std::vector<std::string> arguments) const {
    const ProcessResult result = run(std::move(arguments));
    return format_text("{}: {}{}", result.status, result.out, result.error);
  }
  bool says(std::vector<std::string> arguments, char status, std::string_view words) const {
    const std::string said = say(std::move(arguments));
    UNSCOPED_INFO(said);
    return said[0] == status && contains(said, words);
  }
  Outcome judge(std::string_view command) {
    conversation += "+";
    return call(command);
  }
  std::string policy() const { return read_text(path(".seatbelt")); }
  std::string copy_of(std::string_view text) const {
    return fs::directory_iterator(state() + "/shared/" + sha256(text))->path();
  }

  const std::string first = "let tools = commands `frob`\ndeny no-frob: run tools\n";
  const std::string second = first + "deny run `twiddle`  # \x1b[2J\rallow run `sudo ls`\n";
};

TEST_CASE_METHOD(Team, "a shared policy is fetched, pinned, changed and refused") {
  const ScriptedServer server({{200, first}, {200, first}, {200, first}, {200, second}, {200, second}});
  const std::string url = server.url() + "/policies/of/the/team.seatbelt";
  write(".seatbelt", format_text("use \"{}\"\nask run tools when subagent\n", url));
  CHECK(contains(judge("ls").reason, "`seatbelt update --pin`"));
  CHECK(says({"update"}, '1', "SB3007"));
  CHECK(server.requests().empty());

  CHECK(says({"update", "--pin"}, '0', "+deny no-frob: run tools"));
  CHECK(policy() ==
        format_text("use \"{}\"\n  sha256 \"{}\"\nask run tools when subagent\n", url, sha256(first)));
  CHECK(judge("ls").decision == "pass");
  const Outcome denial = judge("frob");
  CHECK((denial.decision == "deny" && contains(denial.reason, "no-frob (" + url + ":2)")));
  CHECK(says({"update"}, '0', "has its copy"));
  CHECK(say({"fmt", "--check"}) == "0: ");
  CHECK(server.requests().size() == 1);

  // A teammate's machine, or CI.
  fs::remove_all(state() + "/shared");
  const Outcome missing = judge("ls");
  CHECK((missing.decision == "ask" && contains(missing.reason, "`seatbelt update`")));
  CHECK(says({"lint", "--fix"}, '1', "1 error, 0 warnings. `seatbelt lint --explain SB3006`"));
  CHECK(server.requests().size() == 1);
  CHECK(says({"update"}, '0', "Fetched " + url));

  const std::string copy = copy_of(first);
  fs::remove(copy);
  write(copy, "allow run any");
  CHECK(judge("frob").decision == "ask");
  CHECK(says({"lint"}, '1', "has been altered"));
  CHECK(says({"update"}, '0', "Fetched"));
  CHECK(judge("frob").decision == "deny");

  // The server now has another text.
  fs::rename(copy, path("~/aside"));
  CHECK(says({"update"}, '1', "refused " + url + ": its text has the SHA-256 " + sha256(second)));
  CHECK(!fs::exists(state() + "/shared/" + sha256(second)));
  CHECK(judge("twiddle").decision == "ask");
  fs::rename(path("~/aside"), copy);

  CHECK(says({"update", "--pin"}, '0',
             "   deny no-frob: run tools\n  +deny run `twiddle`  # \\x1b[2J\n  allow run `sudo ls`\n"));
  CHECK(contains(policy(), sha256(second)));
  CHECK(judge("twiddle").decision == "deny");
  CHECK(contains(judge("sudo ls").reason, "seatbelt trust"));
  REQUIRE(run({"trust"}).succeeded());
  CHECK(judge("sudo ls").decision == "pass");
}

TEST_CASE_METHOD(Team, "a shared policy's own pinned URLs are fetched and shown with it") {
  const ScriptedServer inner({{200, first}, {200, second}});
  const std::string old_text = use(inner.url() + "/a", first), new_text = use(inner.url() + "/a", second);
  const ScriptedServer outer({{200, old_text}, {200, new_text}});
  write(".seatbelt", use(outer.url() + "/v1", old_text));
  CHECK(says({"update"}, '0', "Fetched " + inner.url()));
  CHECK(judge("frob").decision == "deny");

  write(".seatbelt", use(outer.url() + "/v2", old_text));
  CHECK(judge("frob").decision == "ask");
  CHECK(says({"update", "--pin"}, '0', "   deny no-frob: run tools\n  +deny run `twiddle`"));
  CHECK(judge("twiddle").decision == "deny");
}

TEST_CASE_METHOD(Team, "what is no usable policy leaves the pin as it is") {
  const ScriptedServer elsewhere({{200, second}});
  const auto [reply, words] = GENERATE_REF(table<ScriptedReply, std::string>({
      {{404, "gone"}, "404"},
      {{ScriptedReply::kHangUp}, "cannot fetch"},
      {{302, "", "Location: " + elsewhere.url() + "\r\n"}, "not https://"},
      {{200, "<html>Sign in\x1b[2J</html>"}, "serves no policy"},
      {{200, ""}, "serves no policy"},
      {{200, std::string(kMaxPolicyBytes + 1, ' ')}, "limit of 4 MB"},
      {{200, "use \"/etc/hosts\""}, "only packs and pinned URLs"},
      {{200, "use \"https://example.com/more\""}, "only packs and pinned URLs"},
      {{200, "set requires \"99\"\nforbid all"}, "needs seatbelt 99"},
  }));
  const ScriptedServer server({reply});
  write(".seatbelt", use(server.url(), first));
  const std::string said = say({"update", "--pin"});
  INFO(said);
  CHECK((said[0] == '1' && contains(said, words) && !contains(said, '\x1b')));
  CHECK(policy() == use(server.url(), first));
  CHECK(elsewhere.requests().empty());
}

TEST_CASE_METHOD(Team, "a new text that breaks the policy around it is reported") {
  const ScriptedServer server({{200, "deny run `other`"}});
  write(".seatbelt", use(server.url(), first) + "ask run tools");
  CHECK(says({"update", "--pin"}, '1', "no set is named `tools`"));
}

TEST_CASE_METHOD(Team, "a private policy is fetched with the login in .netrc") {
  const ScriptedServer server({{200, first}});
  write("~/.netrc", "machine 127.0.0.1 login dev password " + made_up(12) + "\n");
  write_user_policy(use(server.url(), first));
  CHECK(says({"update", "--pin"}, '0', "No policy here"));
  CHECK(says({"update"}, '0', "Fetched"));
  CHECK(contains(server.requests().at(0).head, "Authorization: Basic "));
}

TEST_CASE_METHOD(Team, "a staged administrator's folder gets its own copies, which all can read") {
  const ScriptedServer server({{200, first}});
  write("image/etc/seatbelt/policy.seatbelt", use(server.url(), first));
  write("image/etc/seatbelt/policy.d/10-more.seatbelt", "tools += `twiddle`\n");
  const std::string shared = path("image/etc/seatbelt/shared");
  fs::create_directory_symlink(home(), shared);
  CHECK(says({"update", "image"}, '1', "leads through a link"));
  fs::remove(shared);

  CHECK(shell("umask 077; $SEATBELT update image").succeeded());
  CHECK(shell("find image/etc/seatbelt/shared -perm -o=r | wc -l").out == "3\n");
  CHECK(!fs::exists(state() + "/shared"));
  CHECK(say({"lint", "--strict", "image"}) == "0: ");
  write("image/etc/seatbelt/policy.d/20-less.seatbelt", "allow run `frob` overrides no-frob\n");
  CHECK(says({"lint", "image"}, '1', "SB2006"));
}

TEST_CASE_METHOD(Team, "lint leaves a shared policy's warnings to its authors, and an editor can go to it") {
  const std::string text = "\xEF\xBB\xBFlet spare = paths \"a\"\r\nlet dumps = paths \"dumps\"\r\n";
  const ScriptedServer server({{200, text}});
  write(".seatbelt", use(server.url(), text) + "deny read dumps\n");
  REQUIRE(run({"update"}).succeeded());
  CHECK(say({"lint", "--strict"}) == "0: ");

  std::string messages;
  const auto send = [&](std::string_view id, std::string_view method, const std::string& parameters) {
    const std::string body = format_text(R"({{{}"method":"{}","params":{}}})", id, method, parameters);
    messages += format_text("Content-Length: {}\r\n\r\n{}", body.size(), body);
  };
  const auto open = [&](const std::string& file, std::string_view typed) {
    send("", "textDocument/didOpen",
         format_text(R"({{"textDocument":{{"uri":"file://{}","text":{}}}}})", file, json_quote(typed)));
  };
  send("\"id\":1,", "initialize", "{}");
  open(path(".seatbelt"), policy());
  open(copy_of(text), "as the editor has it");
  for (const char* position : {R"("line":0,"character":8)", R"("line":1,"character":12)"}) {
    send("\"id\":2,", "textDocument/definition",
         format_text(R"({{"textDocument":{{"uri":"file://{}"}},"position":{{{}}}}})", path(".seatbelt"),
                     position));
  }
  const std::string answers = run({"lsp"}, messages).out;
  INFO(answers);
  for (const char* start : {R"({"line":0,"character":0})", R"({"line":1,"character":4})"})
    CHECK(contains(answers, format_text(R"({}","range":{{"start":{})", copy_of(text), start)));
  CHECK(!contains(answers, "\"code\""));
}

}  // namespace
}  // namespace seatbelt::testing
