// A conversation's history, held in memory.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "engine/judge.hpp"
#include "host/host.hpp"

namespace seatbelt {

using Names = std::set<std::string, std::less<>>;

/// Normalised paths, each standing for the tree below it too.
struct PathSet {
  Names paths;

  /// Whether it has the path or a folder above it. If `floor` is given, only folders below that count.
  bool covers(std::string_view path, std::string_view floor = {}) const;
  /// Replaces paths by their folders, the most crowded first, until at most `count` are left.
  /// It still covers all that it did.
  void coarsen(std::size_t count);
};

/// Where data of one kind was written.
struct Marks {
  PathSet trees;
  /// Folders that were in use when data was poured into them, as by `tar x`, each with the names
  /// that it held before. The data is not taken to be under those, nor in what is made there later.
  std::map<std::string, Names, std::less<>> spills;

  bool has(std::string_view path) const { return trees.covers(path) || spills.contains(path); }
  /// Call it before the data is written.
  void add(const std::string& path, const Host& host);
  /// As History::holds. `made` is called only for a path in a spill.
  bool holds(std::string_view path, const std::function<const PathSet&()>& made) const;
};

class MemoryHistory : public History {
 public:
  /// Takes in what a call leaves, with the host as the call found it. A denied call leaves nothing.
  void add(const Traces& traces, const Host& host);

  bool happened(Label after) const override { return happened_.contains(after); }
  bool holds(std::string_view path, Label from) const override;
  bool made(std::string_view path) const override { return made_.covers(path); }

 private:
  std::set<Label> happened_;
  std::map<Label, Marks> marks_;
  PathSet made_;
};

}  // namespace seatbelt
