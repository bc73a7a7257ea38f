#include "analysis/code/code.hpp"

namespace seatbelt {

Flow follow_snippet(const GivenCode& snippet, std::span<const Libraries* const> libraries, CallState& state,
                    Launcher& launcher) {
  code::Process process{snippet, libraries, state, launcher};
  switch (snippet.language) {
    case Language::python:
    case Language::javascript:
      follow_tree(process);
      break;
    case Language::perl:
    case Language::ruby:
    case Language::php:
      follow_tokens(process);
      break;
    case Language::awk:
      follow_awk(process);
      break;
    case Language::sed:
      follow_sed(process);
      break;
    case Language::sql:
      follow_sql(process, snippet.source);
      break;
    case Language::patch:
      follow_patch(process);
      break;
    case Language::shell:
    case Language::other:
      break;
  }
  return process.output;
}

}  // namespace seatbelt

namespace seatbelt::code {}  // namespace seatbelt::code
