// Which set names which, for finding those that could not be followed in bounded time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "lang/check.hpp"

namespace seatbelt {

class SetGraph {
 public:
  using Id = Surroundings::SetId;
  enum class Problem : std::uint8_t { none, cycle, too_deep, too_many };
  /// The scope of the sets that the files being checked define.
  static constexpr std::size_t kOwnScope = ~std::size_t{0};

  explicit SetGraph(const Surroundings& surroundings) : surroundings_(surroundings) {}

  void add_member(Id set, Id member) { node(set).members.push_back(member); }
  /// Each problem is found once, for the first set that leads to it.
  Problem problem_below(Id set, std::size_t depth = 0);

 private:
  struct Node {
    std::vector<Id> members;
    enum class Visit : std::uint8_t { not_yet, open, done } visit = Visit::not_yet;
    /// The length of the longest chain of sets below it, and how many visits following them all takes.
    std::size_t height = 0, visits = 1;
  };
  Node& node(Id set);

  const Surroundings& surroundings_;
  std::map<Id, Node> nodes_;
};

}  // namespace seatbelt
