// Rules and `use` lines that stand twice.
#include <fmt/format.h>

#include <map>
#include <set>

#include "authoring/lint/checks.hpp"
#include "authoring/lint/keys.hpp"
#include "lang/codes.hpp"

namespace seatbelt::lint {

void check_duplicates(const Specimen& specimen, Diagnostics& findings) {
  std::map<std::string, const Rule*> rules;
  specimen.for_each_rule([&](const syntax::File& file, const syntax::Rule& written, const Rule& rule) {
    const auto [first, is_new] = rules.try_emplace(key_of(written), &rule);
    if (is_new) return;
    report(findings, Code::duplicate, file.source, written.span,
           fmt::format("this rule repeats {}", cite_here(*first->second)), "remove one of them");
  });
  for (const syntax::File& file : specimen.files) {
    std::set<std::string> uses;
    for (const syntax::Use& use : file.uses) {
      if (uses.insert(key_of(syntax::Target{use.what})).second) continue;
      report(findings, Code::duplicate, file.source, use.what.span,
             fmt::format("{} is used twice", cited(use.what.text)), "remove this `use`");
    }
  }
}

}  // namespace seatbelt::lint
