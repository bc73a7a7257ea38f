// The policies that `lint` and `test` work on. They are loaded on top of the built-in policy alone,
// without the user's or the administrator's, so that every machine gives the same answer.
#pragma once

#include <string>
#include <vector>

#include "host/memory_host.hpp"
#include "policy/rules/policy.hpp"
#include "policy/syntax/diagnostic.hpp"
#include "policy/syntax/syntax.hpp"

namespace seatbelt {

// Finds the files that `lint`, `test` and `fmt` work on, and names them in reports.

/// Sorted. It leaves out hidden folders, packages and nested repositories, which are other people's.
std::vector<std::string> policies_below(const std::string& folder);
/// The files named, and the `.seatbelt` files below the folders named; with no paths, those of the
/// repository. Throws std::runtime_error if a path is missing or nothing is found.
std::vector<std::string> find_policy_files(const std::vector<std::string>& paths);

/// The path as reports show it: relative to the working folder if it lies below that.
std::string shown_path(const std::string& path);
/// As `render`, with that path.
std::string render_here(const Diagnostic& diagnostic);

/// Files that are compiled together, placed in the project of a MemoryHost.
struct Compilation {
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

/// A `.seatbelt` sees those above it in its repository, and a policy of the administrator's those before it.
/// A file that another one uses is loaded as a part of that one.
std::vector<Compilation> load_compilations(const std::vector<std::string>& files);
std::vector<Compilation> load_compilations(const std::vector<std::string>& files, const Host& host);
/// Sources of the built-in layer, which they replace, or of a pack in the user's layer.
Compilation load_shipped(const std::vector<std::string>& paths, Layer layer);

Compilation compilation_of(std::string path, std::string text);

/// A file that does not parse may be no policy at all. Makes the findings on it quote none of its secrets.
void hide_secrets(Diagnostics& diagnostics);

}  // namespace seatbelt
