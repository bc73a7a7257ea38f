#include "authoring/lint/lint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "authoring/examples.hpp"
#include "authoring/lint/checks.hpp"
#include "authoring/policy_files.hpp"

namespace seatbelt::lint {

std::string cite_here(const Rule& rule) {
  const std::string place = fmt::format("{}:{}", shown_path(std::string(rule.file)), rule.line);
  return rule.name.empty() ? fmt::format("the rule at {}", place)
                           : fmt::format("{} ({})", cited(rule.name), place);
}

Diagnostics findings_in(const std::vector<Specimen>& specimens) {
  Diagnostics findings;
  for (const Specimen& specimen : specimens) {
    findings.insert(findings.end(), specimen.diagnostics.begin(), specimen.diagnostics.end());
    if (!specimen.is_compiled) continue;
    for (const auto check :
         {check_targets, check_conditions, check_wide_allows, check_duplicates, check_rivals}) {
      check(specimen, findings);
    }
    for (ExampleResult& result : run_examples(specimen)) {
      if (result.failure) findings.push_back(std::move(*result.failure));
    }
  }
  check_unused_sets(specimens, findings);

  // A file that several policies use is reported once.
  const auto identity = [](const Diagnostic& found) {
    return std::tie(found.source->path, found.span.begin, found.code, found.message);
  };
  std::ranges::sort(findings, {}, identity);
  findings.erase(std::ranges::unique(findings, {}, identity).begin(), findings.end());
  return findings;
}

std::string apply_fixes(const Source& source, const Diagnostics& findings) {
  std::string text;
  std::uint32_t copied = 0;
  for (const Diagnostic& found : findings) {
    if (!found.fix || found.source->path != source.path || found.fix->span.begin < copied) continue;
    text.append(Span{copied, found.fix->span.begin}.of(source.text)).append(found.fix->replacement);
    copied = found.fix->span.end;
  }
  return text.append(source.text, copied);
}

}  // namespace seatbelt::lint
