#include "guard/layers.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "builtin/builtin.hpp"
#include "effect/limits.hpp"
#include "guard/pins.hpp"
#include "host/links.hpp"
#include "host/places.hpp"
#include "host/repository.hpp"
#include "text/path.hpp"

namespace seatbelt {
namespace {

/// A folder of that name belongs to some other tool, unless it holds policies, which must not be
/// dropped in silence.
bool is_policy(const std::string& path, const Host& host) {
  constexpr std::size_t kMaxEntries = 1000;
  const FileKind kind = host.kind(path);
  if (kind != FileKind::folder) return kind != FileKind::missing;
  return std::ranges::any_of(host.list(path, kMaxEntries), [](const FolderEntry& entry) {
    return entry.name.ends_with(kProjectPolicyName);
  });
}

/// Loads a trusted file into every stage. `is_wanted` sees it first, and may turn it down.
template <class Test>
bool add_trusted(Layers& layers, const LoadRequest& request, Trust trust, const Host& host,
                 const Test& is_wanted) {
  Policy all = layers.all();
  Loaded loaded = load(all, request, host);
  if (!is_wanted(loaded)) return false;
  layers.stages.back().policy = std::move(all);
  for (std::size_t at = 0; at + 1 < layers.stages.size(); ++at) load(layers.stages[at].policy, request, host);
  layers.files.push_back({request.path, request.layer, request.nearness, trust, std::move(loaded)});
  return true;
}

void add_untrusted(Layers& layers, LoadRequest request, Trust trust, const Host& host) {
  const std::string folder(parent_path(request.path));
  request.confined_to = repository_root(folder, host).value_or(folder);
  Layers::Stage stage{layers.all(), request.path};
  PolicyFile file{request.path, request.layer, request.nearness, trust, load(stage.policy, request, host)};
  stage.declares = file.declares();
  if (!file.is_broken()) layers.stages.push_back(std::move(stage));
  layers.files.push_back(std::move(file));
}

void add_own(Layers& layers, const LoadRequest& request, const Host& host) {
  if (host.kind(request.path) == FileKind::missing) return;
  add_trusted(layers, request, Trust::implied, host, [](const Loaded&) { return true; });
}

/// The pin is compared with the very text that was compiled, so no change can slip in between.
void add_foreign(Layers& layers, const LoadRequest& request, const Host& host) {
  const FileText pin = host.read(pin_path(request.path, host), kMaxPolicyBytes);
  const auto is_pinned = [&](const Loaded& loaded) { return pin_text(loaded) == pin.text; };
  if (pin && add_trusted(layers, request, Trust::pinned, host, is_pinned)) return;
  add_untrusted(layers, request, pin ? Trust::changed : Trust::none, host);
}

bool sets_audit_mode(const Policy::Part& part) {
  return std::ranges::any_of(part.unit->settings, [](const Setting& setting) {
    return setting.name == "mode" && setting.value == "audit";
  });
}

}  // namespace

bool PolicyFile::declares() const {
  return std::ranges::any_of(loaded.files,
                             [](const syntax::File& file) { return !file.declarations.empty(); });
}

Layers load_layers(const std::vector<std::string>& folders, const Host& host) {
  Layers layers;
  layers.stages.push_back({builtin_policy()});
  if (!folders.empty()) layers.project = project_of(folders.front(), host);

  add_own(layers, {std::string(kAdministratorPolicy), Layer::administrator}, host);
  unsigned nearness = 0;
  for (const UserPolicy& policy : user_policies(host)) {
    if (!policy.needs_trust) {
      add_own(layers, {policy.path, Layer::user, nearness++}, host);
    } else if (host.kind(policy.path) != FileKind::missing) {
      add_foreign(layers, {policy.path, Layer::user, nearness++}, host);
    }
  }
  for (const std::string& path : project_policies(folders, host)) {
    add_foreign(layers, {path, Layer::project, nearness++}, host);
  }
  return layers;
}

void drop_from(Policy& policy, Layer layer, unsigned nearness) {
  std::erase_if(policy.parts, [&](const Policy::Part& part) {
    return part.layer != Layer::builtin && std::tie(part.layer, part.nearness) >= std::tie(layer, nearness);
  });
}

std::optional<Layers> enforced_layers(const Layers& layers) {
  if (layers.trusted().setting("mode") != "audit") return std::nullopt;
  const Policy::Part& first = *std::ranges::find_if(layers.trusted().parts, sets_audit_mode);
  Layers enforced = layers;
  for (Layers::Stage& stage : enforced.stages) drop_from(stage.policy, first.layer, first.nearness);
  return enforced;
}

std::string project_of(const std::string& folder, const Host& host) {
  const std::string home = resolve_links(host.home(), host);
  const std::string real = resolve_links(folder, host);
  const auto root = repository_root(real, host);
  if (root && !is_within(home, *root)) return *root;
  return is_within(home, real) ? "" : real;
}

std::vector<std::string> project_policies(const std::vector<std::string>& folders, const Host& host) {
  std::vector<std::string> paths;
  for (auto next = folders.begin(); next != folders.end(); ++next) {
    if (std::find(folders.begin(), next, *next) != next) continue;
    const std::string real = resolve_links(*next, host);
    const auto known = static_cast<std::ptrdiff_t>(paths.size());
    for (std::string_view folder = real;; folder = parent_path(folder)) {
      std::string path = join_path(folder, kProjectPolicyName);
      if (is_policy(path, host) && std::ranges::count(paths, path) == 0)
        paths.insert(paths.begin() + known, std::move(path));
      if (folder == "/") break;
    }
  }
  return paths;
}

}  // namespace seatbelt
