// libFuzzer entry: any bytes as a policy, through the parser, the compiler, lint and fmt.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>

#include "authoring/compilation.hpp"
#include "authoring/lint/lint.hpp"
#include "policy/syntax/format.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace seatbelt;
  const Source source{"/p/.seatbelt", std::string(data, data + size)};
  const Diagnostics findings = lint::findings_in({compilation_of(source.path, source.text)});
  lint::as_text(findings);
  lint::apply_fixes(source, findings);

  Diagnostics errors;
  const auto once = format_policy(std::make_shared<const Source>(source), errors);
  if (once && format_policy(std::make_shared<const Source>(Source{source.path, *once}), errors) != once)
    std::abort();
  return 0;
}
