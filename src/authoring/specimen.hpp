// The policies that `lint` and `test` work on. They are loaded on top of the built-in policy alone,
// without the user's or the administrator's, so that every machine gives the same answer.
#pragma once

#include <string>
#include <vector>

#include "engine/policy.hpp"
#include "host/memory_host.hpp"
#include "lang/diagnostic.hpp"
#include "lang/syntax.hpp"

namespace seatbelt {

/// Files that are compiled together, placed in the project of a MemoryHost.
struct Specimen {
  /// Without the items that have errors.
  std::vector<syntax::File> files;
  /// The errors of loading.
  Diagnostics diagnostics;
  /// Its last part is these files, unless `is_compiled` is false.
  Policy policy;
  bool is_compiled = false;
  /// These are sources of the built-in policy or of a pack.
  bool is_shipped = false;
  /// Where its examples run.
  std::string folder{MemoryHost::kProject};

  /// Calls `visit(file, written, compiled)` with each rule.
  template <class Visit>
  void for_each_rule(const Visit& visit) const {
    if (!is_compiled) return;
    const Rule* compiled = policy.parts.back().unit->rules.begin();
    for (const syntax::File& file : files) {
      for (const syntax::Rule& written : file.rules) visit(file, written, *compiled++);
    }
  }
};

/// A `.seatbelt` sees those above it in its repository, and a file that another one uses is loaded
/// as a part of that one.
std::vector<Specimen> load_specimens(const std::vector<std::string>& files);
Specimen specimen_of(std::string path, std::string text);

}  // namespace seatbelt
