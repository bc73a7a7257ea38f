#include "languages/languages.hpp"

#include "languages/process.hpp"

namespace seatbelt {

Flow follow_snippet(const Snippet& snippet, std::span<const Libraries* const> libraries, Machine& machine,
                    Launcher& launcher) {
  languages::Process process{snippet, libraries, machine, launcher};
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
      follow_sql(process, snippet.code);
      break;
    case Language::patch:
      follow_patch(process);
      break;
  }
  return process.output;
}

}  // namespace seatbelt
