// The paths of Machine that stand for whatever a listing such as `find` prints.
#include <algorithm>
#include <utility>

#include "effect/limits.hpp"
#include "host/tree.hpp"
#include "machine/machine.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {

Value Machine::listed(const Value& root, Selection selection, Flow origin, const Scope& scope) {
  const Value located = locate(root, scope);
  const Flow mark = flows().channel();
  selection.root = located.pattern;
  if (located.is_known())
    listings_.emplace(any_below(located.pattern),
                      Listing{mark, std::make_shared<Selection>(std::move(selection))});
  return {any_below(root.pattern), flows().merge(flows().merge(root.flow, origin), mark)};
}

Value Machine::filtered(const Value& lines, PathFilter filter, const Scope& scope) {
  // Each filter walks the flows behind it, so later ones are passed over, which only selects more.
  constexpr std::size_t kMostFilters = 256;
  if (listings_.empty() || lines.is_known() || ++filters_applied_ > kMostFilters) return lines;
  // The same origins, without the marks of the wider listings.
  Flow flow = Flow::none;
  for (const EffectId origin : flows().origins(lines.flow))
    flow = flows().merge(flow, flows().source(origin));
  bool is_listing = false;
  for (const std::string_view line : split_words(lines.pattern, "\n")) {
    const auto wider = contains(line, kHole) ? selection_behind(locate(lines.with(line), scope)) : nullptr;
    if (!wider) continue;
    Selection narrower = *wider;
    filter.start = line.substr(0, line.size() - 1);
    if (line.ends_with(any_below("/"))) narrower.filters.push_back(filter);
    flow = listed({wider->root}, std::move(narrower), flow, scope).flow;
    is_listing = true;
  }
  return is_listing ? Value{lines.pattern, flow, lines.may_vanish} : lines;
}

std::shared_ptr<const Selection> Machine::selection_behind(const Value& located) const {
  const auto [first, last] = listings_.equal_range(located.pattern);
  if (first == last) return nullptr;
  const auto behind = analysis_.flows.nodes_behind(located.flow);
  std::shared_ptr<const Selection> found;
  for (auto at = first; at != last; ++at) {
    if (std::ranges::find(behind, at->second.mark) == behind.end()) continue;
    // Paths from two listings of one folder may be anything in it.
    found = found ? std::make_shared<Selection>(Selection{found->root}) : at->second.selection;
  }
  return found;
}

std::optional<std::vector<Value>> Machine::listed_files(const Value& path, const Scope& scope) const {
  const auto selection = selection_behind(locate(path, scope));
  if (!selection) return std::nullopt;
  std::vector<Value> files;
  if (scope.remote) return files;
  Listings listings(host_);
  Tree tree(*selection, false, listings);
  tree.walk("", [&](const std::string& folder, const FolderEntry& entry) {
    const std::string below = folder + "/" + entry.name;
    if (entry.kind != FileKind::folder && tree.selects(below, entry.kind))
      files.push_back({tree.absolute(below)});
    return files.size() < kMaxAlternatives ? Tree::Step::go_on : Tree::Step::stop;
  });
  return files;
}

}  // namespace seatbelt
