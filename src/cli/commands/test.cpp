#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "authoring/examples.hpp"
#include "authoring/junit.hpp"
#include "authoring/policy_files.hpp"
#include "authoring/specimen.hpp"
#include "cli/file_operands.hpp"
#include "cli/subcommand.hpp"
#include "host/descriptor.hpp"
#include "host/files.hpp"
#include "text/counted.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

/// Notes the rules that no example names.
std::string untested_rules(const Specimen& specimen, const std::vector<ExampleResult>& results) {
  std::set<const Rule*> tested;
  for (const ExampleResult& result : results) tested.insert(result.rules.begin(), result.rules.end());
  std::string notes;
  specimen.for_each_rule([&](const syntax::File& file, const syntax::Rule& written, const Rule& rule) {
    if (tested.contains(&rule)) return;
    notes += fmt::format("{}:{}: note: no example matches {}\n", printable(shown_path(file.source->path)),
                         rule.line, written.name ? cited(written.name->text) : "this rule");
  });
  return notes;
}

int run_tests(const Arguments& arguments) {
  std::vector<ExampleResult> results;
  std::string notes;
  for (const Specimen& specimen : load_specimens(find_policy_files(arguments.all("PATH")))) {
    for (const Diagnostic& error : specimen.diagnostics) {
      results.push_back({error.source->path,
                         fmt::format("line {}: compiles", error.source->line_of(error.span.begin)), error});
    }
    if (has_errors(specimen.diagnostics)) continue;
    std::vector<ExampleResult> more = run_examples(specimen);
    notes += untested_rules(specimen, more);
    std::ranges::move(more, std::back_inserter(results));
  }

  std::size_t failed = 0;
  for (const ExampleResult& result : results) {
    if (!result.failure) continue;
    print_out(render_here(*result.failure) + '\n');
    ++failed;
  }
  print_out(
      fmt::format("{}{} passed, {} failed\n", notes, counted(results.size() - failed, "example"), failed));
  if (const auto path = arguments.value("--junit")) replace_file(absolute_path(*path), junit_report(results));
  return failed > 0 ? 1 : 0;
}

}  // namespace

Subcommand test_subcommand() {
  return {
      .name = "test",
      .summary = "Run the examples in policies",
      .description =
          "Runs each `matches`, `ignores` and `test` on an imaginary machine, and names the rules that no "
          "example matches. Nothing is executed. Exits 0 if all hold, 1 if one fails or a policy does not "
          "compile, and 2 on wrong use.",
      .parameters = {policy_paths(), {"--junit", "Also write the results there, as JUnit XML", "FILE"}},
      .run = run_tests};
}

}  // namespace seatbelt
