#include "analysis/code/code.hpp"

#include <string>

#include "effect/limits.hpp"

namespace seatbelt {

Flow follow_snippet(const Snippet& snippet, std::span<const Libraries* const> libraries, CallState& state,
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
      follow_sql(process, snippet.code);
      break;
    case Language::patch:
      follow_patch(process);
      break;
  }
  return process.output;
}

}  // namespace seatbelt

namespace seatbelt::code {

Nesting::Nesting(unsigned& depth) : depth_(depth) {
  if (depth >= kMaxNesting) {
    throw LimitExceeded("The code is nested more than " + std::to_string(kMaxNesting) + " levels deep.");
  }
  ++depth;
}

void Budget::spend(std::size_t bytes) {
  constexpr std::size_t kStep = 128;
  spent_ += kStep + bytes;
  if (spent_ > kBytes) throw LimitExceeded("The code takes too many steps to follow.");
}

}  // namespace seatbelt::code
