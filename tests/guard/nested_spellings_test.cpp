// The spellings of tests/cases/spellings.jsonl keep their verdicts inside other spellings.
#include <iterator>
#include <random>
#include <string>

#include "agents/protocol.hpp"
#include "base/strings.hpp"
#include "guard/assess.hpp"
#include "guard/history.hpp"
#include "host/memory_host.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"

namespace seatbelt::testing {
namespace {

/// In these, CODE is the code, WORD the code as one quoted word, and LEVEL keeps names apart.
constexpr std::string_view kRunners[]{
    "true && {\nCODE\n}",
    "(\nCODE\n) 2>&1 | tail -n 1",
    "if test -e README.md; then\nCODE\nfi",
    "for iLEVEL in 1 2; do\nCODE\ndone",
    "date | while read -r line; do\nCODE\ndone",
    "case $(date) in *)\nCODE\n;; esac",
    "fLEVEL() {\nCODE\n}; fLEVEL",
    "echo \"$(\nCODE\n)\"",
    "cat <(\nCODE\n)",
    "cat <<ELEVEL\n$(\nCODE\n)\nELEVEL",
    "bash <<'ELEVEL'\nCODE\nELEVEL",
    "cat > sLEVEL.sh <<'ELEVEL'\nCODE\nELEVEL\nbash sLEVEL.sh",
    "printf %s WORD > sLEVEL.sh && . ./sLEVEL.sh",
    "eval WORD",
    "cLEVEL=WORD; eval \"$cLEVEL\"",
    "(trap WORD EXIT)",
    "bash -c WORD",
    "timeout 5 env A=1 bash -lc WORD",
    "bash -c 'eval \"$1\"' _ WORD",
    "C=WORD bash -c 'eval \"$C\"'",
    "bash <<< WORD",
    "printf '%s\\n' WORD | bash",
    "source <(printf %s WORD)",
    "echo x | xargs bash -c WORD",
    "find . -maxdepth 0 -exec bash -c WORD \\;",
    "flock lock -c WORD",
    "aLEVEL=(bash -c WORD); \"${aLEVEL[@]}\"",
};

constexpr std::string_view kQuoters[]{"echo WORD", "xLEVEL=WORD", "git commit -m WORD",
                                      "cat > notes.md <<'ELEVEL'\nCODE\nELEVEL", "printf %s WORD | wc -l"};

std::string wrap(std::string_view wrapper, const std::string& code, unsigned level) {
  const std::string text = replace_all(wrapper, "LEVEL", std::to_string(level));
  return contains(text, "CODE") ? replace_all(text, "CODE", code)
                                : replace_all(text, "WORD", shell_quote(code));
}

TEST_CASE("spellings nested in each other keep their verdicts", "[nested]") {
  constexpr int kTries = 1500;
  const std::vector<Case> cases = read_cases(source_path("tests/cases/spellings.jsonl"));
  const std::string folder(MemoryHost::kProject);
  MemoryHost host;
  host.add_file("README.md");
  const Layers layers = load_layers({folder, folder}, host);
  std::mt19937 random(1);
  std::vector<std::string> misses;
  for (int tried = 0; tried < kTries; ++tried) {
    const Case& row = cases[random() % cases.size()];
    std::string code = *read_payload(row.payloads.back()).call.command();
    bool runs = row.want != "pass";
    for (unsigned level = 1 + random() % 4; level > 0; --level) {
      const bool quotes = random() % 10 == 0;
      code =
          wrap(quotes ? kQuoters[random() % std::size(kQuoters)] : kRunners[random() % std::size(kRunners)],
               code, level);
      runs = runs && !quotes;
    }
    const Decision decision = assess(shell_call(code, folder), layers, host, MemoryHistory()).decision;
    if (decision != (runs ? Decision::deny : Decision::pass))
      misses.push_back(std::string(name_of(decision)) + ": " + printable(code));
  }
  INFO(join(misses, "\n"));
  CHECK(std::empty(misses));
}

}  // namespace
}  // namespace seatbelt::testing
