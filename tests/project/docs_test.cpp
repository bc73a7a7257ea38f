// The policies in the documentation compile, and their examples hold.
#include <filesystem>
#include <string>
#include <vector>

#include "authoring/compilation.hpp"
#include "authoring/lint/lint.hpp"
#include "base/strings.hpp"
#include "policy/syntax/diagnostic.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"

namespace seatbelt {
namespace {

/// Each block starts with as many empty lines as stand before it, so findings give the page's line.
std::vector<std::string> policies_in(const std::string& page) {
  std::vector<std::string> blocks;
  bool is_inside = false;
  std::size_t number = 0;
  for (const std::string_view line : split(page, '\n')) {
    ++number;
    if (trim(line).starts_with("```")) {
      is_inside = trim(line) == "```seatbelt";
      if (is_inside) blocks.emplace_back(number, '\n');
    } else if (is_inside) {
      blocks.back().append(line) += '\n';
    }
  }
  return blocks;
}

TEST_CASE("every policy in the documentation passes lint", "[docs]") {
  std::size_t blocks = 0;
  for (const char* folder : {".", "docs"}) {
    for (const auto& entry : std::filesystem::directory_iterator(testing::source_path(folder))) {
      if (entry.path().extension() != ".md") continue;
      for (const std::string& block : policies_in(testing::read_text(entry.path()))) {
        ++blocks;
        const Diagnostics findings = lint::findings_in({compilation_of(entry.path(), block)});
        if (!findings.empty()) FAIL_CHECK(lint::as_text(findings));
      }
    }
  }
  CHECK(blocks > 10);
}

TEST_CASE("docs/lint.md lists every code, and its examples give theirs", "[docs]") {
  const std::string page = testing::read_text(testing::source_path("docs/lint.md"));
  for (const CodeInfo& info : all_codes()) {
    INFO(name_of(info.code));
    const std::size_t row = page.find(std::string("| ").append(name_of(info.code)));
    REQUIRE(row != page.npos);
    if (info.severity == Severity::error) continue;
    const std::string line = replace_all(page.substr(row, page.find(" |\n", row) - row), "\\|", "|");
    const std::string_view cell = std::string_view(line).substr(line.find("| `") + 2);
    const std::size_t fence = cell.starts_with("``") ? 2 : 1;
    const Diagnostics findings = lint::findings_in(
        {compilation_of("/p/.seatbelt", std::string(cell.substr(fence, cell.size() - 2 * fence)))});
    CHECK((findings.size() == 1 && findings[0].code == info.code));
  }
}

}  // namespace
}  // namespace seatbelt
