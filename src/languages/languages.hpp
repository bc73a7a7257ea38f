// Finds the effects of code in languages other than the shell's.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/library.hpp"
#include "machine/machine.hpp"

namespace seatbelt {

/// Those with libraries come first, in the order of library::kLanguageWords.
enum class Language : std::uint8_t { python, javascript, perl, ruby, php, awk, sed, sql, patch };

/// How code starts other code. Each returns the standard output of what it started.
class Launcher {
 public:
  virtual ~Launcher() = default;
  virtual Value run_shell(const Value& code, const std::optional<Value>& input, const Scope& scope) = 0;
  virtual Value run_program(const std::vector<Value>& words, const std::optional<Value>& input,
                            const Scope& scope) = 0;
};

struct Snippet {
  Language language = Language::python;
  /// May have holes, where the shell put in something unknown.
  Value code;
  /// The script's name, then its arguments.
  std::vector<Value> parameters;
  /// Standard input.
  Flow input = Flow::none;
  Scope scope;
};

/// Records the code's effects, but not the `eval` of the code itself, and returns the data that it
/// adds to its standard output.
Flow follow_snippet(const Snippet& snippet, std::span<const Libraries* const> libraries, Machine& machine,
                    Launcher& launcher);

}  // namespace seatbelt
