// Runs a policy's `matches`, `ignores` and `test` items on an imaginary machine.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "authoring/compilation.hpp"
#include "guard/assess.hpp"
#include "policy/syntax/diagnostic.hpp"
#include "policy/syntax/syntax.hpp"

namespace seatbelt {

struct ExampleResult {
  std::string file;
  /// The rule's or the test's name, or else its line, then the claim and the call.
  std::string name;
  std::optional<Diagnostic> failure;
  /// Those that matched the call.
  std::vector<const Rule*> rules;
};

/// If the compilation has errors, its free-standing tests are left out, since rules are missing.
std::vector<ExampleResult> run_examples(const Compilation& compilation);

/// What a policy says about one call in `folder`, with every rule that matched.
Assessment try_example(const syntax::Example& example, const Policy& policy, const std::string& folder);

/// The results as JUnit XML, with one suite for each file.
std::string junit_report(const std::vector<ExampleResult>& results);

}  // namespace seatbelt
