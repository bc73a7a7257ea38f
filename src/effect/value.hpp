// Text that may be only partly known, where its data came from, and what its holes stand for.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/glob.hpp"
#include "effect/selection.hpp"
#include "effect/shared.hpp"

namespace seatbelt {

/// A node of the call's FlowGraph.
enum class Flow : std::uint32_t { none = 0 };

/// What is known of the holes in a value.
struct Referent {
  /// If not empty, the first hole is the text of this file on disk, which is read only when needed.
  std::string file;
  /// A listing's root, a slash and a hole stand for each path that it selects.
  std::vector<std::shared_ptr<const Selection>> listings;
  /// There were too many listings to keep, so any folder's may be among them.
  bool lists_anything = false;
};

struct Value {
  /// With kHole for each run that is unknown.
  std::string text;
  Flow flow = Flow::none;
  /// A hole comes from a variable that may be unset or empty.
  bool may_vanish = false;
  /// It was not written out, but came from a glob, a file or a list of items.
  bool is_found = false;
  /// Its text is lines of the files, or of the environment, that its data comes from, as their filters leave
  /// them.
  bool is_lines = false;
  Shared<Referent> referent;

  static Value unknown(Flow flow = Flow::none) { return {std::string(1, kHole), flow}; }

  bool is_known() const { return text.find(kHole) == std::string::npos; }
  /// Whether none of it is known.
  bool is_hole() const { return text.size() == 1 && text[0] == kHole; }
  /// The text, if all of it is known.
  std::optional<std::string_view> known() const {
    return is_known() ? std::optional<std::string_view>(text) : std::nullopt;
  }
  /// The file whose text it starts with; empty if there is none.
  std::string_view file() const {
    return referent && text.starts_with(kHole) ? referent->file : std::string_view();
  }
  bool has_listings() const { return referent && (!referent->listings.empty() || referent->lists_anything); }

  /// Other text from the same origin. It no longer stands for a file, but may hold listed paths.
  Value with(std::string_view other) const;
  Value widened() const { return with({&kHole, 1}); }
  /// The same for a part of the text, which stands for the file too if it has the first hole.
  Value part(std::string_view piece) const {
    return piece.data() == text.data()
               ? Value{std::string(piece), flow, may_vanish, is_found, false, referent}
               : with(piece);
  }
  /// Adds the listings of a value whose text may be in this one, and whether it was found.
  void add_listings(const Value& other);

  bool operator==(const Value&) const = default;
};

}  // namespace seatbelt
