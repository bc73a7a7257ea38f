// What every policy that ships with seatbelt must satisfy.
#include <string>
#include <vector>

#include "authoring/compilation.hpp"
#include "authoring/examples.hpp"
#include "authoring/lint/lint.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "policy/syntax/format.hpp"
#include "policy/syntax/syntax.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"

namespace seatbelt {
namespace {

std::vector<Compilation> load_all() {
  std::vector<std::string> builtin = find_policy_files({testing::source_path("stdlib")}), others;
  std::vector<Compilation> all;
  for (const std::string& path : find_policy_files({testing::source_path("policies")})) {
    const std::string_view folder = base_name(parent_path(path));
    if (folder == "packs") {
      all.push_back(load_shipped({path}, Layer::user));
    } else {
      (folder == "policies" ? builtin : others).push_back(path);
    }
  }
  all.push_back(load_shipped(builtin, Layer::builtin));
  std::ranges::move(load_compilations(others), std::back_inserter(all));
  return all;
}

const std::vector<Compilation>& shipped() {
  static const std::vector<Compilation> compilations = load_all();
  return compilations;
}

std::string place(const syntax::File& file, const Rule& rule) {
  return shown_path(file.source->path) + ':' + std::to_string(rule.line) + ": ";
}

TEST_CASE("shipped policies compile, their examples hold, and lint has nothing to say", "[examples]") {
  const Diagnostics findings = lint::findings_in(shipped());
  if (!findings.empty()) FAIL(lint::as_text(findings));
  CHECK(shipped().size() > 10);
}

TEST_CASE("shipped policies are laid out as fmt would", "[format]") {
  for (const Compilation& compilation : shipped()) {
    for (const syntax::File& file : compilation.files) {
      Diagnostics errors;
      INFO(file.source->path);
      CHECK((format_policy(file.source, errors) == file.source->text));
    }
  }
}

TEST_CASE("every built-in rule has a name, a reason and examples of both kinds", "[complete]") {
  std::string failures;
  std::size_t rules = 0;
  for (const Compilation& compilation : shipped()) {
    if (!compilation.is_shipped) continue;
    compilation.for_each_rule([&](const syntax::File& file, const syntax::Rule& written, const Rule& rule) {
      ++rules;
      if (!written.name) failures += place(file, rule) + "no name\n";
      if (!written.reason) failures += place(file, rule) + "no `because`\n";
      if (written.matches.empty()) failures += place(file, rule) + "no `matches`\n";
      const bool matches_all = syntax::is_any(written.targets.included.front()) && written.conditions.empty();
      if (written.ignores.empty() && !matches_all) failures += place(file, rule) + "no `ignores`\n";
    });
  }
  if (!failures.empty()) FAIL(failures);
  CHECK(rules > 50);
}

TEST_CASE("every command that a built-in reason offers passes", "[reasons]") {
  std::string failures;
  std::size_t offers = 0;
  for (const Compilation& compilation : shipped()) {
    if (!compilation.is_shipped) continue;
    compilation.for_each_rule(
        [&](const syntax::File& file, const syntax::Rule& /*written*/, const Rule& rule) {
          const auto pieces = split(rule.reason, '`');
          for (std::size_t at = 1; at < pieces.size(); at += 2) {
            ++offers;
            const syntax::Example offer{.text = {.text = std::string(pieces[at])}};
            const Decision decision = try_example(offer, compilation.policy, compilation.folder).decision;
            if (decision >= Decision::ask)
              failures += place(file, rule) + cited(pieces[at]).append(" is stopped\n");
          }
        });
  }
  if (!failures.empty()) FAIL(failures);
  CHECK(offers > 20);
}

}  // namespace
}  // namespace seatbelt
