#include "tests/support/cases.hpp"

#include <array>

#include "agents/protocol.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "guard/assess.hpp"
#include "guard/history.hpp"
#include "host/memory_host.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt::testing {
namespace {

void ignore_as_git_would(MemoryHost& host, const std::string& path) {
  for (std::string_view at = path; is_within(at, MemoryHost::kProject); at = parent_path(at)) {
    if (has_word(".env build dist node_modules", base_name(at))) host.mark_ignored(at);
  }
}

MemoryHost usual_host() {
  MemoryHost host;
  host.add_file(".gitignore", std::string(kGitIgnore)).set_variable("PATH", "/usr/local/bin:/usr/bin:/bin");
  for (const std::string_view name : kHomeFiles) {
    const std::string path = join_path(kCaseHome, name);
    ignore_as_git_would(host.add_file(path, std::string(home_file_text(name))), path);
  }
  return host;
}

MemoryHost host_of(const Case& row) {
  static const MemoryHost usual = usual_host();
  MemoryHost host = usual;
  for (const auto& [path, text] : row.files) {
    ignore_as_git_would(host.add_file(path, text).mark_uncommitted(path), MemoryHost::absolute(path));
  }
  for (const auto& [path, target] : row.links) host.add_link(path, target).mark_uncommitted(path);
  return host;
}

/// Empty if the case gets the verdict that it wants.
std::string miss_in(const Case& row) {
  const MemoryHost host = host_of(row);
  MemoryHistory history;
  std::string first_folder, miss;
  for (const std::string& payload : row.payloads) {
    const Call call = read_payload(payload).call;
    if (first_folder.empty()) first_folder = call.workspace;
    const Layers layers = load_layers({first_folder, call.folder}, host);
    const Assessment assessment = assess(call, layers, host, history);
    if (assessment.decision != Decision::deny) history.add(assessment.verdict.traces, host);
    const std::string got(
        name_of(assessment.decision == Decision::review ? Decision::ask : assessment.decision));
    const std::string rule = assessment.rule() != nullptr ? " by " + label_of(*assessment.rule()) : "";
    miss = row.accepts(got) ? ""
                            : join(std::array<std::string, 7>{row.id, ": want ", row.want, ", got ",
                                                              got + rule, ": ", shorten(row.shown, 200)},
                                   "");
  }
  return miss;
}

TEST_CASE("every case gets the verdict that it wants", "[cases]") {
  for (const std::string& path : case_files()) {
    DYNAMIC_SECTION(base_name(path)) {
      const std::vector<Case> cases = read_cases(path);
      REQUIRE(!cases.empty());
      std::vector<std::string> misses;
      for (const Case& row : cases) {
        if (std::string miss = miss_in(row); !miss.empty()) misses.push_back(std::move(miss));
      }
      INFO(join(misses, "\n"));
      CHECK(cases.size() - misses.size() == cases.size());
    }
  }
}

}  // namespace
}  // namespace seatbelt::testing
