#include "authoring/junit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "text/strings.hpp"

namespace seatbelt {
namespace {

std::string escaped(std::string_view line) {
  constexpr std::pair<std::string_view, std::string_view> kEscapes[] = {
      {"&", "&amp;"},   {"<", "&lt;"},         {">", "&gt;"},
      {"\"", "&quot;"}, {"\uFFFE", "\\uFFFE"}, {"\uFFFF", "\\uFFFF"}};
  std::string text = printable(line);
  for (const auto& [character, escape] : kEscapes) text = replace_all(text, character, escape);
  return text;
}

std::string test_case(const ExampleResult& result, const std::string& suite) {
  std::string xml =
      fmt::format(R"(    <testcase classname="{0}" file="{0}" name="{1}")", suite, escaped(result.name));
  if (!result.failure) return xml + "/>\n";
  xml += fmt::format(">\n      <failure message=\"{}\">", escaped(result.failure->message));
  const std::string details = render_here(*result.failure);
  for (const std::string_view line : split_words(details, "\n")) xml += escaped(line) + '\n';
  return xml + "</failure>\n    </testcase>\n";
}

}  // namespace

std::string junit_report(const std::vector<ExampleResult>& results) {
  std::map<std::string, std::vector<const ExampleResult*>> suites;
  for (const ExampleResult& result : results) suites[result.file].push_back(&result);
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"seatbelt\">\n";
  for (const auto& [file, cases] : suites) {
    const std::string suite = escaped(shown_path(file));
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
