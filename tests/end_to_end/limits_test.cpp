// Each stated limit, passed under a cap on memory and on processor time.

#include "effect/limits.hpp"
#include "base/format.hpp"
#include "base/strings.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

namespace seatbelt::testing {
namespace {

/// `{}` in the piece counts up.
std::string repeat(std::string_view piece, std::size_t count) {
  std::string text;
  for (std::size_t at = 0; at < count; ++at) text += replace_all(piece, "{}", std::to_string(at));
  return text;
}

std::string nest(std::string_view opening, std::string_view middle, std::string_view closing) {
  constexpr std::size_t kDepth = 100 * kMaxNesting;
  return repeat(opening, kDepth).append(middle).append(repeat(closing, kDepth));
}

struct Capped : Sandbox {
  void check_asks(const std::string& command, std::string_view limit) const {
    const std::string caps = kIsOptimised ? "ulimit -v 500000; ulimit -t 4; " : "";
    const Outcome outcome = outcome_of(shell(caps + "exec \"$SEATBELT\" hook", payload(command)));
    INFO(shorten(command, 80) << ": " << outcome.reason);
    CHECK(outcome.decision == "ask");
    CHECK(contains(outcome.reason, limit));
  }
};

TEST_CASE_METHOD(Capped, "deep nesting asks, and names the limit") {
  for (const std::string& command :
       {nest("echo $(", "ls", ")"), nest("{ ", "ls", "; }"), nest("if :; then ", "ls", "; fi"),
        "echo " + nest("${x:-", "a", "}"), "echo $((" + nest("-(", "1", ")") + "))",
        "echo " + nest("{a,", "b", "}"), repeat("nice ", 2 * kMaxNesting) + "ls",
        "python3 -c '" + nest("[", "open(x)", "]") + "'"}) {
    check_asks(command, format_text("nested more than {}", kMaxNesting));
  }
}

TEST_CASE_METHOD(Capped, "a large expansion asks, and names the limit") {
  check_asks("echo " + repeat("{a,b}", 60), format_text("more than {} words", kMaxExpansion));
  check_asks("xargs cat <<E\n" + repeat("f{}\n", kMaxExpansion + 1) + "E", "items");
  check_asks("x=ab; " + repeat("x=$x$x; ", 60), "steps");
  check_asks(repeat("a+=({}); ", 50'000), "steps");
  check_asks(repeat("exec 1{}>log; ", 2'000), "descriptors");
  REQUIRE(shell(format_text("mkdir many; cd many; seq 0 {} | xargs touch", kMaxExpansion)).succeeded());
  check_asks("ls many/*", format_text("more than {} entries", kMaxExpansion));
}

TEST_CASE_METHOD(Capped, "too much code asks, and names the limit") {
  check_asks("echo " + std::string(kMaxCommandBytes, 'x'),
             format_text("longer than {} bytes", kMaxCommandBytes));
  write("long.sh", std::string(kMaxShellScriptBytes + 1, '#'));
  check_asks("sh long.sh", format_text("larger than {} bytes", kMaxShellScriptBytes));
  write("short.sh", "true");
  check_asks(repeat("sh short.sh; ", kMaxScripts + 1), format_text("more than {} times", kMaxScripts));
  // Slower builds would meet the deadline first.
  if (kIsOptimised) check_asks(repeat("ls;", kMaxEffects), format_text("more than {} effects", kMaxEffects));
}

TEST_CASE_METHOD(Capped, "a delete is checked for unsaved work however many files git tracks") {
  REQUIRE(shell(format_text("mkdir many; blob=$(git rev-parse :README.md); seq 0 {} | "
                            "sed \"s|.*|100644 $blob\\tmany/&|\" | git update-index --index-info",
                            kMaxExpansion))
              .succeeded());
  CHECK(call("rm -rf many").decision == "pass");
  write("many/new.txt", "work");
  check_asks("rm -rf build src many", "new.txt");
}

TEST_CASE_METHOD(Capped, "what git does not answer in time counts as unsaved, and it is not asked again") {
  const std::string git = write("~/bin/git", "#!/bin/sh\nexec /bin/sleep 20\n");
  REQUIRE(shell("chmod +x " + git).succeeded());
  environment.push_back("PATH=" + path("~/bin") + ":/usr/bin:/bin");
  check_asks("rm -rf src tests build dist", "ran out of time");
}

}  // namespace
}  // namespace seatbelt::testing
