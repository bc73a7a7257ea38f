#include "policy/catalog/library.hpp"

#include <memory>
#include <utility>

#include "policy/syntax/diagnostic.hpp"
#include "policy/syntax/parse.hpp"
#include "tests/support/catch.hpp"

namespace seatbelt {
namespace {

Libraries compile_text(std::string text, flat::Arena& arena, Diagnostics& diagnostics) {
  const syntax::File file =
      parse_policy(std::make_shared<Source>(Source{"test", std::move(text)}), diagnostics);
  return compile_libraries({&file, 1}, arena, diagnostics);
}

}  // namespace

TEST_CASE("Only a function with an effect makes its module worth a parse") {
  flat::Arena arena;
  Diagnostics diagnostics;
  const Libraries libraries = compile_text(R"(library python {
    function "ops.wipe", "*.purge": recursive delete "path", text...
    function "strings.glue": gives joined
  })",
                                           arena, diagnostics);
  REQUIRE(diagnostics.empty());
  const library::Library& python = libraries.languages.front();
  CHECK(python.is_trigger("ops"));
  CHECK(python.is_trigger("purge"));
  CHECK_FALSE(python.is_trigger("strings"));
  REQUIRE(python.find("ops.wipe").size() == 1);
  CHECK(python.find("ops.wipe").front().parameters.front().role == library::ParameterRole::remove);
  CHECK(python.find("ops").empty());
}

TEST_CASE("Mistakes in a library are reported") {
  constexpr std::pair<std::string_view, Code> kRows[] = {
      {R"(library cobol { function "a" })", Code::bad_declaration},
      {R"(library python, ruby { function "a" })", Code::bad_declaration},
      {R"(library python { flag -a })", Code::bad_declaration},
      {R"(library python { function "a": read write })", Code::bad_declaration},
      {R"(library python { function "a": named folder })", Code::bad_declaration},
      {R"(library python { function "a": implies sql })", Code::bad_declaration},
      {R"(library python { function "a": gives })", Code::bad_declaration},
      {R"(library python { function "a": delet })", Code::unknown_role},
      {R"(library python { function "a": gives money })", Code::unknown_role},
  };
  for (const auto& [text, code] : kRows) {
    flat::Arena arena;
    Diagnostics diagnostics;
    compile_text(std::string(text), arena, diagnostics);
    INFO(text);
    REQUIRE(diagnostics.size() == 1);
    CHECK(diagnostics.front().code == code);
  }
}

}  // namespace seatbelt
