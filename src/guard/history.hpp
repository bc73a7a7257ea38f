// A conversation's history, held in memory.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "engine/judge.hpp"

namespace seatbelt {

/// Normalised paths, each standing for the tree below it too.
class PathSet {
 public:
  /// Returns false if the set covered the path already.
  bool add(std::string_view path);
  /// Whether it has the path or a folder above it.
  bool covers(std::string_view path) const;
  /// Whether it covers the path or has one below it.
  bool touches(std::string_view path) const;
  /// Replaces paths by their folders, the most crowded first, until at most `count` are left.
  /// It still covers all that it did.
  void coarsen(std::size_t count);

  const std::set<std::string, std::less<>>& paths() const { return paths_; }

 private:
  std::set<std::string, std::less<>> paths_;
};

class MemoryHistory : public History {
 public:
  /// Takes in what a call left. A denied call leaves nothing.
  void add(const Traces& traces);

  bool happened(Label after) const override { return happened_.contains(after); }
  bool holds(std::string_view path, Label from) const override;
  bool made(std::string_view path) const override { return made_.covers(path); }

 private:
  std::set<Label> happened_;
  std::map<Label, PathSet> marks_;
  PathSet made_;
};

}  // namespace seatbelt
