// Checks the names, types and settings of files that are compiled together.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "lang/diagnostic.hpp"
#include "lang/syntax.hpp"

namespace seatbelt {

/// What was loaded before the files.
struct Surroundings {
  struct Set {
    std::string_view name;
    syntax::Type type = syntax::Type::paths;
    /// The sets that its `let` and its extensions name.
    std::vector<std::string_view> members;
  };
  struct Rule {
    std::string_view name;
    bool is_protected = false;
    /// A rule of another project or of the user may share its name: neither author sees the other's file.
    bool reserves_name = true;
  };

  /// A `let` comes before the extensions of its set.
  std::vector<Set> sets;
  /// The named rules. Asked only if the files name a rule.
  std::function<std::vector<Rule>()> rules;
  /// The files are built in, and may say `protected`.
  bool builtin = false;
};

void check(std::span<const syntax::File> files, const Surroundings& surroundings, Diagnostics& diagnostics);

}  // namespace seatbelt
