#include "authoring/junit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include "authoring/policy_files.hpp"
#include "text/markup.hpp"

namespace seatbelt {
namespace {

std::string test_case(const ExampleResult& result, const std::string& suite) {
  std::string xml =
      fmt::format(R"(    <testcase classname="{0}" file="{0}" name="{1}")", suite, markup_text(result.name));
  if (!result.failure) return xml + "/>\n";
  xml += fmt::format(">\n      <failure message=\"{}\">", markup_text(result.failure->message));
  xml += markup_text(render_here(*result.failure));
  return xml + "</failure>\n    </testcase>\n";
}

}  // namespace

std::string junit_report(const std::vector<ExampleResult>& results) {
  std::map<std::string, std::vector<const ExampleResult*>> suites;
  for (const ExampleResult& result : results) suites[result.file].push_back(&result);
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"seatbelt\">\n";
  for (const auto& [file, cases] : suites) {
    const std::string suite = markup_text(shown_path(file));
    const auto failures =
        std::ranges::count_if(cases, [](const auto* result) { return result->failure.has_value(); });
    xml += fmt::format("  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\">\n", suite, cases.size(),
                       failures);
    for (const ExampleResult* result : cases) xml += test_case(*result, suite);
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace seatbelt
