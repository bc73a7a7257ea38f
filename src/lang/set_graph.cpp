#include "lang/set_graph.hpp"

#include <algorithm>

#include "effect/limits.hpp"

namespace seatbelt {

SetGraph::Node& SetGraph::node(Id set) {
  const auto [known, is_new] = nodes_.try_emplace(set);
  if (is_new && set.scope != kOwnScope) known->second.members = surroundings_.sets_in(set);
  return known->second;
}

SetGraph::Problem SetGraph::problem_below(Id set, std::size_t depth) {
  constexpr std::size_t kMaxVisits = 100'000;
  Node& outer = node(set);
  if (outer.visit == Node::Visit::open) return Problem::cycle;
  if (depth + outer.height > kMaxNesting) return Problem::too_deep;
  if (outer.visit == Node::Visit::done) return Problem::none;
  outer.visit = Node::Visit::open;
  Problem problem = Problem::none;
  for (const Id& member : outer.members) {
    problem = problem_below(member, depth + 1);
    if (problem != Problem::none) break;
    outer.height = std::max(outer.height, node(member).height + 1);
    outer.visits += node(member).visits;
  }
  outer.visit = Node::Visit::done;
  if (outer.visits <= kMaxVisits) return problem;
  outer.visits = 1;
  return Problem::too_many;
}

}  // namespace seatbelt
