#include "engine/linked_targets.hpp"

#include <algorithm>
#include <string_view>

#include "engine/path_glob.hpp"
#include "host/links.hpp"
#include "host/memory_host.hpp"
#include "text/glob.hpp"
#include "text/path.hpp"

namespace seatbelt {
namespace {

/// Whether a link lies on the way from `anchor` down to `path`.
bool passes_link(const std::string& path, std::string_view anchor, const Host& host) {
  for (std::size_t end = is_within(path, anchor) ? anchor.size() : 0; end < path.size();) {
    end = std::min(path.find('/', end + 1), path.size());
    if (const FileKind kind = host.kind(path.substr(0, end)); kind != FileKind::folder)
      return kind == FileKind::link;
  }
  return false;
}

struct Finder {
  const Facts& facts;
  std::string_view folder;
  LinkedTargets& found;

  void look_at(const Target& target) {
    if (target.kind != Target::Kind::path || target.text.view().starts_with("/**/")) return;
    const std::string glob = facts.absolute_glob(target, folder);
    const std::string start = literal_start(glob);
    const Host& host = facts.situation().host;
    if (!passes_link(start, target.anchor == Target::Anchor::home ? facts.home() : folder, host)) return;
    const std::string real = glob_escape(resolve_links(start, host));
    found[&target] = normalise_path(real + std::string(from_first_wildcard(glob)));
  }

  void look_at(const Targets& targets) {
    for (const Target& target : targets.included.targets) look_at(target);
    for (const Target& target : targets.excepted.targets) look_at(target);
  }

  void look_at(const flat::List<Condition>& conditions) {
    for (const Condition& condition : conditions) {
      look_at(condition.targets);
      look_at(condition.operands);
    }
  }
};

}  // namespace

LinkedTargets find_linked_targets(const Facts& facts) {
  LinkedTargets found;
  // Lint and test judge calls for each rule, so looking at every rule each time would be quadratic.
  const auto* described = dynamic_cast<const MemoryHost*>(&facts.situation().host);
  if (described != nullptr && !described->has_links()) return found;
  for (const Policy::Part& part : facts.policy().parts) {
    if (part.is_shipped()) continue;
    Finder finder{facts, facts.folder_of(part, Strictness::generous), found};
    for (const NamedSet& set : part.unit->sets) finder.look_at(set.targets);
    for (const Rule& rule : part.unit->rules) {
      finder.look_at(rule.targets);
      finder.look_at(rule.conditions);
    }
  }
  return found;
}

}  // namespace seatbelt
