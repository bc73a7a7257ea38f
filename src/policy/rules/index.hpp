// The branches of the evaluation tree. A rule or a target is filed under a key that everything it
// can match must have: a program and its subcommand, a path segment, the end of a host name. So the
// cost of judging an effect follows its own keys, not the number of rules.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/flat.hpp"
#include "effect/effect.hpp"
#include "policy/catalog/command_pattern.hpp"

namespace seatbelt {

/// Sorts the items, and keeps one of each.
template <class T, class Projection = std::identity>
void remove_repeats(std::vector<T>& items, Projection projection = {}) {
  std::ranges::sort(items, {}, projection);
  items.erase(std::ranges::unique(items, {}, projection).begin(), items.end());
}

/// A hash that ignores letter case. Two keys that collide cost time, but change no verdict.
using Key = std::uint32_t;
using Keys = std::vector<Key>;

/// For what cannot be told by a key. Every lookup includes it.
inline constexpr Key kAlways = 0;

// Each pair gives the keys of a pattern, and those of what it is matched against.

Key name_glob_key(std::string_view glob);
void add_name_keys(std::string_view name, Keys& keys);

Key path_glob_key(std::string_view glob);
void add_path_keys(std::string_view path, Keys& keys);

Key host_glob_key(std::string_view glob);
void add_host_keys(std::string_view host, Keys& keys);

void add_pattern_keys(const CommandPattern& pattern, Keys& keys);
void add_command_keys(const Command& command, Keys& keys);

/// A hash table from keys to the numbers of rules or targets.
struct Index {
  struct Entry {
    Key key = kAlways;
    std::uint32_t item = 0;
  };
  /// Grouped by bucket.
  flat::List<Entry> entries;
  /// Where each bucket starts, and where the last one ends.
  flat::List<std::uint32_t> starts;

  static Index of(const std::vector<Entry>& entries, flat::Arena& arena);

  /// An item may come more than once.
  template <class Visit>
  void for_each(std::span<const Key> keys, Visit visit) const {
    if (entries.empty()) return;
    for (const Key key : keys) {
      const std::size_t bucket = key & (starts.size() - 2);
      for (std::uint32_t at = starts[bucket]; at < starts[bucket + 1]; ++at) {
        if (entries[at].key == key) visit(entries[at].item);
      }
    }
  }
};

}  // namespace seatbelt
