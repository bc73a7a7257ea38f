// Reads a policy file and those that it uses, checks them, and adds them to a policy.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/policy.hpp"
#include "host/host.hpp"
#include "lang/syntax.hpp"

namespace seatbelt {

struct LoadRequest {
  std::string path;
  Layer layer = Layer::project;
  unsigned nearness = 0;
  /// If set, only regular `.seatbelt` files inside this folder may be read.
  std::optional<std::string> confined_to;
  /// Stands in for the file at `path`.
  std::optional<std::string> text;
};

struct Loaded {
  /// The file and every file that it uses, as far as they could be read.
  std::vector<syntax::File> files;
  Diagnostics diagnostics;
};

/// Checks and compiles files that are parsed already, and adds them as `part`, after the packs that they
/// use. If `diagnostics` holds errors, it returns null and leaves `policy` as it was.
const Unit* add_unit(Policy& policy, std::span<const syntax::File> files, Policy::Part part,
                     flat::Arena& arena, Diagnostics& diagnostics);

/// Leaves `policy` as it was if there are errors.
Loaded load(Policy& policy, const LoadRequest& request, const Host& host);

}  // namespace seatbelt
