#include "tests/support/cases.hpp"

#include "agents/protocol.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "guard/assess.hpp"
#include "guard/history.hpp"
#include "host/memory_host.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt::testing {
namespace {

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
    const std::string rule = assessment.rule() != nullptr ? label_of(*assessment.rule()) : "none";
    const bool is_stop = row.want != "pass" && row.want != "not-deny";
    miss = row.accepts(got) && (!is_stop || rule == row.rule)
               ? ""
               : format_text("{}: want {} {}, got {} {}: {}", row.id, row.want, row.rule, got, rule,
                             shorten(row.shown, 200));
  }
  return miss;
}

TEST_CASE("every case gets the verdict that it wants, by the rule that it names", "[cases]") {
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
