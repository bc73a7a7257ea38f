#include "tests/support/cases.hpp"

#include <filesystem>

#include "base/strings.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

namespace seatbelt::testing {
namespace {

Outcome outcome_in(const Sandbox& sandbox, const Case& row) {
  const auto moved = [&](std::string_view text) { return replace_all(text, kCaseHome, sandbox.home()); };
  for (const auto& [path, text] : row.files) sandbox.write(moved(path), moved(text));
  for (const auto& [path, target] : row.links)
    std::filesystem::create_symlink(moved(target), sandbox.path(moved(path)));
  Outcome outcome;
  for (const std::string& payload : row.payloads) outcome = sandbox.hook(moved(payload));
  return outcome;
}

TEST_CASE("the real hook gives the basic cases and the language's their verdicts") {
  const Sandbox common;
  for (const char* const file : {"tests/cases/basics.jsonl", "tests/cases/language.jsonl"}) {
    for (const Case& row : read_cases(source_path(file))) {
      const bool is_plain = row.files.empty() && row.links.empty();
      const Outcome outcome = is_plain ? outcome_in(common, row) : outcome_in(Sandbox(), row);
      INFO(row.id << " wants " << row.want << ", got " << outcome.decision << ": " << outcome.reason);
      CHECK(row.accepts(outcome.decision));
    }
  }
}

}  // namespace
}  // namespace seatbelt::testing
