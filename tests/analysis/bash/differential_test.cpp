// Random programs, run by real bash: every command that it starts must have been predicted.
// SEATBELT_PROGRAMS sets how many, and SEATBELT_SEED the seed of the first.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "base/strings.hpp"
#include "tests/analysis/bash/generator.hpp"
#include "tests/analysis/bash/referee.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt::testing {
namespace {

constexpr std::uint64_t kProgramsPerBash = 250;

std::uint64_t setting(const char* name, long long usual) {
  const char* text = std::getenv(name);
  return static_cast<std::uint64_t>(text == nullptr ? usual : parse_integer(text).value());
}

struct Tally {
  std::size_t started = 0, exact = 0, missed = 0, programs_with_unknown_code = 0;

  void add(std::uint64_t seed, const std::string& program, const Starts& real, const Prediction& predicted) {
    Starts unforeseen;
    for (const std::string& start : real) {
      if (predicted.starts.contains(start)) {
        ++exact;
      } else if (!predicted.covers(start)) {
        unforeseen.insert(start);
      }
    }
    started += real.size();
    missed += unforeseen.size();
    programs_with_unknown_code += predicted.has_unknown_code ? 1 : 0;
    if (unforeseen.empty()) return;
    FAIL_CHECK("seed " << seed << ":\n"
                       << program << "\nmissed:\n"
                       << show(unforeseen) << "predicted:\n"
                       << show(predicted.starts));
  }
};

TEST_CASE("every command that bash starts in a random program was predicted", "[differential]") {
  const std::uint64_t first = setting("SEATBELT_SEED", 1);
  const std::uint64_t end = first + setting("SEATBELT_PROGRAMS", 500);
  const Referee referee;
  Tally tally;
  for (std::uint64_t batch = first; batch < end; batch += kProgramsPerBash) {
    std::vector<std::string> programs;
    for (std::uint64_t seed = batch; seed < std::min(end, batch + kProgramsPerBash); ++seed) {
      programs.push_back(generate_program(seed));
    }
    const std::vector<Starts> real = referee.run(programs);
    for (std::size_t at = 0; at < programs.size(); ++at) {
      tally.add(batch + at, programs[at], real[at], referee.predict(programs[at]));
    }
  }
  const double exact_share = static_cast<double>(tally.exact) / static_cast<double>(tally.started);
  WARN(end - first << " programs started " << tally.started << " commands: " << 100 * exact_share
                   << "% predicted exactly, " << tally.missed << " missed; "
                   << tally.programs_with_unknown_code << " programs had unknown code");
  CHECK(exact_share >= 0.95);
}

}  // namespace
}  // namespace seatbelt::testing
