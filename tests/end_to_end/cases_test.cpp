#include "tests/support/cases.hpp"

#include <algorithm>
#include <filesystem>
#include <memory>

#include "base/strings.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/sandbox.hpp"

namespace seatbelt::testing {
namespace {

Outcome outcome_in(Sandbox& sandbox, const Case& row) {
  const auto moved = [&](std::string_view text) { return replace_all(text, kCaseHome, sandbox.home()); };
  for (const auto& [name, value] : row.environment) sandbox.environment.push_back(name + '=' + moved(value));
  for (const auto& [path, text] : row.committed) {
    sandbox.shell("git add -f " + shell_quote(sandbox.write(path, moved(text))) +
                  " && git -c user.name=dev -c user.email=dev@example.com commit -qm More");
  }
  for (const auto& [path, text] : row.files) sandbox.write(moved(path), moved(text));
  for (const auto& [path, target] : row.links)
    std::filesystem::create_symlink(moved(target), sandbox.path(moved(path)));
  Outcome outcome;
  for (const std::string& payload : row.payloads) outcome = sandbox.hook(moved(payload));
  return outcome;
}

TEST_CASE("the real hook gives the language's cases, and a sample of the others, their verdicts") {
  constexpr std::size_t kEvery = 40;
  Sandbox common;
  // Many cases tell their home from /tmp.
  const bool is_in_temp = common.home().starts_with("/tmp/");
  std::size_t count = 0;
  for (const std::string& file : case_files()) {
    for (const Case& row : read_cases(file)) {
      if (!file.ends_with("/language.jsonl") && (is_in_temp || ++count % kEvery != 0)) continue;
      const auto is_outside = [](const auto& file) {
        return file.first.starts_with('/') && !file.first.starts_with(kCaseHome);
      };
      if (std::ranges::any_of(row.files, is_outside) || std::ranges::any_of(row.links, is_outside)) continue;
      const bool is_plain =
          row.files.empty() && row.links.empty() && row.committed.empty() && row.environment.empty();
      const Outcome outcome = outcome_in(is_plain ? common : *std::make_unique<Sandbox>(), row);
      INFO(row.id << " wants " << row.want << ", got " << outcome.decision << ": " << outcome.reason);
      CHECK(row.accepts(outcome.decision));
    }
  }
}

}  // namespace
}  // namespace seatbelt::testing
