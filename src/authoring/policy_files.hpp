// Finds the files that `lint`, `test` and `fmt` work on, and names them in reports.
#pragma once

#include <string>
#include <vector>

#include "lang/diagnostic.hpp"

namespace seatbelt {

/// Sorted. It leaves out hidden folders, packages and nested repositories, which are other people's.
std::vector<std::string> policies_below(const std::string& folder);
/// The files named, and the `.seatbelt` files below the folders named; with no paths, those of the
/// repository. Throws std::runtime_error if a path is missing or nothing is found.
std::vector<std::string> find_policy_files(const std::vector<std::string>& paths);

/// The path as reports show it: relative to the working folder if it lies below that.
std::string shown_path(const std::string& path);
/// As `render`, with that path.
std::string render_here(const Diagnostic& diagnostic);

}  // namespace seatbelt
