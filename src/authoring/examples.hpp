// Runs a policy's `matches`, `ignores` and `test` items on an imaginary machine.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "authoring/specimen.hpp"
#include "guard/assess.hpp"
#include "lang/diagnostic.hpp"
#include "lang/syntax.hpp"

namespace seatbelt {

struct ExampleResult {
  std::string file;
  /// The rule's or the test's name, or else its line, then the claim and the call.
  std::string name;
  std::optional<Diagnostic> failure;
  /// Those that matched the call.
  std::vector<const Rule*> rules;
};

/// If the specimen has errors, its free-standing tests are left out, since rules are missing.
std::vector<ExampleResult> run_examples(const Specimen& specimen);

/// What a policy says about one call in `folder`, with every rule that matched.
Assessment try_example(const syntax::Example& example, const Policy& policy, const std::string& folder);

}  // namespace seatbelt
