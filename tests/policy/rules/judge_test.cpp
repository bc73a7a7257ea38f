// Which rule wins, what a call leaves for later ones, and what judging costs.

#include <algorithm>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"
#include "host/file_tree.hpp"
#include "tests/policy/rules/bench.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt {
namespace {

using testing::RuleBench;

TEST_CASE("which rule wins") {
  struct Row {
    std::string_view administrator, user, project, wanted;
  };
  constexpr Row kRows[] = {
      {"", "allow run `x`  ask run `x`", "", "ask"},
      {"", "deny run `x`", "allow run `x`", "deny"},
      {"", "default deny run any", "allow run `x`", "allow"},
      {"", "default ask run any  default deny run `x`", "", "deny"},
      {"", "default ask run any  review run `x`", "", "ask"},
      {"", "default allow run any  review run `x`", "", "review"},
      {"", "deny a: run `x`", "ask run `x` overrides a", "ask"},
      {"", "deny a: run `x`  allow run `x` overrides a", "", "allow"},
      {"", "deny a: run `x`", "allow run `x y` overrides a", "deny"},
      {"", "deny a: run `x`", R"(ask run `x` when env V "1" overrides a)", "deny"},
      {"", "ask a: run `y`", R"(deny run `x` when env V "1" overrides a)", "deny"},
      {"deny run `x`", "allow run `x`", "allow run `x`", "deny"},
      {"", "let s = commands `y`  deny run `x` except s", "s += `x`", "pass"},
      {"let s = commands `y`  deny run `x` except s", "", "s += `x`", "deny"},
      {"", "let s = commands `x`  deny run s", "let s = commands `y`", "deny"},
      {"", "let s = commands `y`  deny run s", "let s = commands `x`", "pass"},
      {"", "let s = commands `y`  deny run s", "let s = commands `y`  s += `x`", "pass"},
      {"", "let s = commands `x`", "let s = commands `y`  deny run s", "pass"},
      {"let s = commands `y`", "let s = commands `x`", "deny run s", "deny"},
      {"", "let s = commands `x`  let t = commands s", "let s = commands t  ask run s", "ask"}};
  for (const Row& row : kRows) {
    RuleBench bench("");
    bench.add_policy(Layer::administrator, row.administrator);
    bench.add_policy(Layer::user, row.user);
    bench.add_policy(Layer::project, row.project);
    INFO(row.administrator << " | " << row.user << " | " << row.project);
    CHECK(bench.decide("V=$W x") == row.wanted);
  }
}

TEST_CASE("the administrator's setting wins, and otherwise the nearest") {
  RuleBench bench("");
  bench.add_policy(Layer::administrator, "set approve off");
  bench.add_policy(Layer::user, "set approve on  set mode audit");
  bench.add_policy(Layer::project, "set mode enforce");
  CHECK(bench.policy.setting("approve").value_or("") == "off");
  CHECK(bench.policy.setting("mode").value_or("") == "enforce");
  CHECK(bench.policy.setting("mode", Layer::user).value_or("") == "audit");
}

TEST_CASE("a tool is matched by its aliases too") {
  RuleBench bench(R"(deny tool "mcp__a__*")");
  CHECK(bench.decide("ls") == "pass");
  bench.call.tool_aliases = {"mcp__a__b"};
  CHECK(bench.decide("ls") == "deny");
}

TEST_CASE("doubt does not restrict what a script on disk does") {
  RuleBench bench("ask delete unknown  ask write any except project", "a.sh=rm${IFS}$X;>$X b.sh=>/etc/a");
  CHECK(bench.decide("sh a.sh") == "pass");
  CHECK(bench.decide("sh b.sh") == "ask");
}

TEST_CASE("later calls are judged by the traces of earlier ones") {
  RuleBench bench(
      R"(deny print any when from read "data"  ask push any when after connect "a.test"  ask delete unsaved)",
      "data=x src/a=x");
  CHECK(bench.decide("cat out/copy; git push") == "pass");
  bench.history.remember(bench.judge("mkdir out; cp data out/copy; curl a.test").traces);
  CHECK(bench.history.kept.made == std::vector<std::string>{"/home/dev/project/out"});
  bench.host.add_file("out/copy", "x").add_file("out/other", "y").mark_uncommitted("out/copy");
  CHECK(bench.decide("cat out/copy") == "deny");
  CHECK(bench.decide("grep -r x out") == "deny");
  CHECK(bench.decide("grep -r y out; rm -r out") == "pass");
  CHECK(bench.decide("git push") == "ask");
}

TEST_CASE("a copy of a folder is marked only where the folder held the data") {
  RuleBench bench(R"(deny print any when from read "app/data", "app/**/*.db")",
                  "app/data/a app/src/b.db app/src/c");
  bench.history.remember(bench.judge("cp app/data/a app/earlier").traces);
  bench.host.add_file("app/earlier");
  bench.history.remember(bench.judge("cp -r app /tmp/copy; cp -r app/data /tmp/whole").traces);
  for (const char* path : {"copy/data/a", "copy/src/b.db", "copy/earlier", "whole/a"}) {
    INFO(path);
    CHECK(bench.decide(format_text("cat /tmp/{}", path)) == "deny");
  }
  CHECK(bench.decide("cat /tmp/copy/src/c") == "pass");
}

TEST_CASE("all that exists in a project without git is unsaved") {
  RuleBench bench("ask delete unsaved", "/srv/app/src/a /srv/other/a");
  bench.project = bench.call.folder = "/srv/app";
  CHECK(bench.decide("rm -r src") == "ask");
  CHECK(bench.decide("rm -r /srv") == "ask");
  CHECK(bench.decide("rm -r gone ../other") == "pass");
}

TEST_CASE("the disk and git are asked only when they must be") {
  const auto cost = [](std::string_view policy, std::string_view command) {
    RuleBench bench(policy, "a/x b/x c/x d/x e/x /tmp/t/x");
    bench.judge(command);
    return format_text("{} listings, {} of git", bench.host.listings, bench.host.git_questions);
  };
  CHECK(cost(R"(deny delete "a/y", "~/z")", "rm -r ~") == "0 listings, 0 of git");
  CHECK(cost(R"(deny delete "a/*.db")", "rm -r .") == "1 listings, 0 of git");
  CHECK(cost(R"(deny delete "**/*.db"  ask delete "**/y")", "rm -r .") == "6 listings, 0 of git");
  CHECK(cost(R"(deny delete "**/*.db", unsaved except temp)", "rm -r /tmp/t") == "0 listings, 0 of git");
  CHECK(cost(R"(deny delete "**/*.db", unsaved when under `sudo`)", "rm -r .") == "0 listings, 0 of git");
  CHECK(cost(R"(deny delete "**/*.db" except "a", "**/[bc]")", "rm -r .") == "3 listings, 0 of git");
  CHECK(cost("ask delete unsaved", "rm -r gone") == "0 listings, 0 of git");
  CHECK(cost("ask delete unsaved", "rm -r a b c d e") == "0 listings, 3 of git");
}

TEST_CASE("when a walk runs out of time a user's rule asks, and the listings name the limit") {
  struct WideHost : MemoryHost {
    std::size_t files = 0;
    std::chrono::milliseconds patience() const override { return {}; }
    std::vector<FolderEntry> list(const std::string&, std::size_t most) const override {
      return std::vector<FolderEntry>(std::min(files, most), {"a"});
    }
  } host;
  RuleBench bench(R"(deny delete "**/*.db")");
  Analysis analysis;
  analysis.effects.push_back({.kind = EffectKind::remove, .target = {"/tmp"}, .recursive = true});
  const auto decision_and_limit = [&] {
    Listings listings(host);
    const Verdict verdict =
        judge(bench.policy, {bench.call, analysis, host, bench.history, "", false, &listings});
    return std::pair(verdict.decision, listings.limit().has_value());
  };
  host.files = kMaxExpansion;
  CHECK(decision_and_limit() == std::pair(Decision::pass, false));
  host.files *= 2;
  CHECK(decision_and_limit() == std::pair(Decision::ask, true));
  bench.policy.parts.back().layer = Layer::builtin;
  CHECK(decision_and_limit() == std::pair(Decision::pass, true));
}

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::string rule() {
    const std::string decision = pick({"deny", "ask", "allow", "review", "default ask"});
    const std::string kind = pick({"run", "run", "read", "delete", "connect", "getenv"});
    const auto list = [&] { return some(1, 6, ", ", [&] { return target(kind); }); };
    const std::string targets = list() + (random_() % 3 == 0 ? " except " + list() : "");
    return format_text("{} {} {}\n", decision, kind, targets);
  }

  std::string command() {
    const auto path = [&] {
      return pick({"", "~/", "/", "$X/"}) + some(1, 3, "/", [&] {
               return pick({"abc", "abcd", "x.key", "ABC", "b", "a$X"});
             });
    };
    const auto word = [&] { return pick({"push", "stash", "abc", "./abc", "-f", "b", "$X", "Push"}); };
    return format_text("{} {}; {} {}; curl {}{}; echo ${}", pick({"git", "tool", "toolbox", "./tool"}),
                       some(0, 3, " ", word), pick({"cat", "rm", "rm -r"}), path(),
                       pick({"", "a.", "b.a.", "$X."}), pick({"a.test", "b.test", "10.0.0.1"}),
                       pick({"abc", "abcd", "ABC", "b"}));
  }

 private:
  std::string pick(std::initializer_list<std::string_view> choices) {
    return std::string(choices.begin()[random_() % choices.size()]);
  }

  template <class Make>
  std::string some(unsigned fewest, unsigned most, std::string_view separator, Make make) {
    std::vector<std::string> pieces(fewest + random_() % (most - fewest + 1));
    for (std::string& piece : pieces) piece = make();
    return join(pieces, separator);
  }

  std::string target(std::string_view kind) {
    if (kind == "run") {
      const std::string words = some(0, 2, " ", [&] {
        return pick({"push", "(stash|b)", "abc", "-f", "(-f|b)", "ab*"});
      });
      return format_text("`{} {} {}`", pick({"git", "tool", "(git|tool)", "too*", "*", "./tool"}), words,
                         pick({"", "..."}));
    }
    if (kind == "connect")
      return '"' + pick({"a.test", "*.a.test", "*.test", "b*.a.test", "10.0.0.0/8", "A.B.test"}) + '"';
    if (kind == "getenv") return '"' + pick({"abc", "abc*", "*c", "ABC", "b"}) + '"';
    const std::string path = some(1, 2, "/", [&] { return pick({"abc", "abc*", "*.key", "*", "b", "a?c"}); });
    return '"' + pick({"", "~/", "/", "**/"}) + path + '"';
  }

  std::mt19937 random_;
};

TEST_CASE("the evaluation tree agrees with trying every rule in turn") {
  std::size_t meetings_seen = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    Generator generator(seed);
    std::string policy;
    for (int rule = 0; rule < 30; ++rule) policy += generator.rule();
    RuleBench bench(policy, "abc/x.key abcd/b ~/abc/b b->abc");
    for (int call = 0; call < 20; ++call) {
      // Effects that are alike share their answers, so a call repeats itself.
      const std::string once = generator.command();
      const std::string command =
          join(std::array{once, generator.command(), generator.command(), once}, "; ");
      const auto rules_met = [&](bool exhaustive) {
        std::vector<RuleMatch> matches;
        std::string text(name_of(bench.judge(command, &matches, exhaustive).decision));
        for (const RuleMatch& match : matches) text += format_text(" {}:{}", match.effect, match.rule->line);
        meetings_seen += matches.size();
        return text;
      };
      INFO(policy << command);
      REQUIRE(rules_met(false) == rules_met(true));
    }
  }
  CHECK(meetings_seen > 5'000);
}

}  // namespace
}  // namespace seatbelt
