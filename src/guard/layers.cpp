#include "guard/layers.hpp"

#include <algorithm>
#include <climits>
#include <tuple>
#include <utility>

#include "base/path.hpp"
#include "effect/limits.hpp"
#include "host/file_tree.hpp"
#include "host/git.hpp"
#include "host/places.hpp"

namespace seatbelt {
namespace {

/// A folder of that name belongs to some other tool, unless it holds policies, which must not be
/// dropped in silence.
bool is_policy(const std::string& path, const Host& host) {
  const FileKind kind = host.kind(path);
  if (kind != FileKind::folder) return kind != FileKind::missing;
  return std::ranges::any_of(host.list(path, kMaxTreeEntries), [](const FolderEntry& entry) {
    return entry.name.ends_with(kProjectPolicyName);
  });
}

/// If it compiles on top of all the others, it joins every stage.
bool add_trusted(Layers& layers, Loaded& loaded, const LoadRequest& request) {
  if (!add_policy(layers.stages.back().policy, loaded, request)) return false;
  for (std::size_t at = 0; at + 1 < layers.stages.size(); ++at) {
    Loaded copy = loaded;
    add_policy(layers.stages[at].policy, copy, request);
  }
  return true;
}

void add_own(Layers& layers, const LoadRequest& request, const Host& host) {
  Loaded loaded = read_policy(request, host);
  add_trusted(layers, loaded, request);
  layers.files.push_back({request.path, request.layer, request.nearness, Trust::implied, std::move(loaded)});
}

/// Returns whether the pin holds. It is compared with the very text that is compiled, so no change can slip
/// in between.
bool add_pinned(Layers& layers, Loaded& loaded, const LoadRequest& request, std::string_view pin) {
  if (pins_texts(pin, loaded)) {
    add_trusted(layers, loaded, request);
    return true;
  }
  std::optional<Loaded> pinned = pinned_part(pin, loaded, layers.all());
  if (!pinned) return false;
  if (pinned->files.empty()) return add_trusted(layers, loaded, request);
  // What was added gets a stage of its own, so it cannot loosen even by a way that nobody foresaw.
  Layers::Stage whole{layers.all(), request.path};
  if (!add_policy(whole.policy, loaded, request) || !add_trusted(layers, *pinned, request)) return false;
  layers.stages.push_back(std::move(whole));
  return true;
}

void add_foreign(Layers& layers, const LoadRequest& request, const Host& host) {
  const std::string folder(parent_path(request.path));
  LoadRequest confined = request;
  confined.confined_to = repository_root(folder, host).value_or(folder);
  PolicyFile file{request.path, request.layer, request.nearness, Trust::none, read_policy(confined, host)};

  const auto is_pinned_as = [&](const std::string& policy) {
    const std::optional<std::string> pin = read_pin(policy, host);
    if (!pin || (policy != request.path && !are_twins(policy, request.path, host))) return false;
    file.trust = Trust::changed;
    std::optional<Loaded> unconfined;
    Loaded& loaded = file.is_broken() ? unconfined.emplace(read_policy(request, host)) : file.loaded;
    if (policy != request.path && reaches_outside(loaded, folder, *confined.confined_to)) return false;
    if (!add_pinned(layers, loaded, request, *pin)) return false;
    if (unconfined) file.loaded = std::move(*unconfined);
    return true;
  };
  if (is_pinned_as(request.path) || (gains_by_trust(file.loaded, layers.all()) &&
                                     std::ranges::any_of(twins_of(request.path, host), is_pinned_as))) {
    file.trust = Trust::pinned;
  } else if (Layers::Stage stage{layers.all(), request.path, file.declares()};
             !file.is_broken() && add_policy(stage.policy, file.loaded, request)) {
    stage.policy.parts.back().is_trusted = false;
    layers.stages.push_back(std::move(stage));
  }
  layers.files.push_back(std::move(file));
}

bool sets_audit_mode(const Policy::Part& part) {
  return std::ranges::any_of(part.unit->settings, [](const Setting& setting) {
    return setting.name == "mode" && setting.value == "audit";
  });
}

/// Stages compile a file separately, so its place among the layers is what identifies a part.
bool has_part(const Policy& policy, const Policy::Part& part) {
  return std::ranges::any_of(policy.parts, [&](const Policy::Part& other) {
    return other.layer == part.layer && other.nearness == part.nearness;
  });
}

/// Calls `add` with each folder of the effect's tree that has a policy, outside installed packages.
void find_policies_below(const Effect& effect, const std::string& path, Listings& listings, const auto& add) {
  Selection selection = effect.selection ? *effect.selection : Selection();
  selection.root = effect.selection ? parent_path(path) : path;
  const auto is_installed = [](std::string_view name) { return has_word(kPackageFolders, name); };
  if (listings.host().kind(selection.root) != FileKind::folder ||
      std::ranges::any_of(split(selection.root, '/'), is_installed))
    return;
  FileTree tree(std::move(selection), effect.recursive, listings);
  tree.walk({}, [&](const std::string& folder, const FolderEntry& entry) {
    if (entry.name == kProjectPolicyName) add(tree.absolute(folder));
    return entry.kind == FileKind::folder && is_installed(entry.name) ? FileTree::Step::skip_contents
                                                                      : FileTree::Step::go_on;
  });
}

/// The folders that the call reaches into, with those above them, but for `start` and those above it.
Names folders_reached(const Analysis& analysis, std::string_view start, Listings& listings) {
  const Host& host = listings.host();
  Names folders;
  const auto add = [&](std::string_view folder) {
    if (!folder.starts_with('/') || folder.size() > PATH_MAX) return;
    if (contains(folder, kHole)) folder = folder.substr(0, folder.rfind('/', folder.find(kHole)));
    while (folder.size() > 1 && !is_within(start, folder) && folders.emplace(folder).second)
      folder = parent_path(folder);
  };
  std::string_view last = start;
  for (const Command& command : analysis.commands) {
    const std::string& folder = command.folder->text;
    if (!command.remote && folder != start && folder.starts_with('/') &&
        std::exchange(last, folder) != folder)
      add(resolve_links(folder, host));
  }
  for (const Effect& effect : analysis.effects) {
    if (syntax::type_of(effect.kind) != syntax::Type::paths || effect.remote) continue;
    const std::string& path = effect.resolved.empty() ? effect.target.text : effect.resolved;
    add(effect.recursive ? path : parent_path(path));
    if ((effect.recursive && !effect.appends) || effect.selection)
      find_policies_below(effect, path, listings, add);
  }
  return folders;
}

}  // namespace

bool PolicyFile::declares() const {
  return std::ranges::any_of(loaded.files,
                             [](const syntax::File& file) { return !file.declarations.empty(); });
}

Layers fixed_layers(const std::vector<std::string>& folders, const Host& host) {
  Layers layers{.are_open = true};
  layers.stages.push_back({builtin_policy()});
  if (!folders.empty()) layers.project = project_of(folders.front(), host);
  unsigned nearness = 0;
  for (const std::string& path : administrator_policies(kAdministratorFolder, host))
    add_own(layers, {path, Layer::administrator, nearness++}, host);
  return layers;
}

std::vector<NearerPolicy> nearer_policies(const std::vector<std::string>& folders, const Host& host) {
  std::vector<NearerPolicy> policies;
  unsigned nearness = 0;
  for (UserPolicy& policy : user_policies(host)) {
    if (host.kind(policy.path) != FileKind::missing)
      policies.push_back({{std::move(policy.path), Layer::user, nearness}, policy.needs_trust});
    ++nearness;
  }
  for (std::string& path : project_policies(folders, host))
    policies.push_back({{std::move(path), Layer::project, nearness++}, true});
  return policies;
}

void add_policies(Layers& layers, const std::vector<NearerPolicy>& policies, const Host& host) {
  for (const auto& [request, needs_trust] : policies)
    (needs_trust ? add_foreign : add_own)(layers, request, host);
}

Layers load_layers(const std::vector<std::string>& folders, const Host& host) {
  Layers layers = fixed_layers(folders, host);
  add_policies(layers, nearer_policies(folders, host), host);
  return layers;
}

std::shared_ptr<const Layers> with_folder_policies(const Layers& layers, const Analysis& analysis,
                                                   std::string_view folder, Listings& listings) {
  constexpr std::size_t kMostPolicies = 200;
  const Host& host = listings.host();
  std::shared_ptr<Layers> more;
  for (const std::string& reached : layers.are_open ? folders_reached(analysis, folder, listings) : Names()) {
    const std::string path = join_path(reached, kProjectPolicyName);
    if (std::ranges::count(layers.files, path, &PolicyFile::path) > 0 || !is_policy(path, host)) continue;
    // Any user of the machine can put a file there.
    const auto is_it = [&](const Target* folder_for_all) { return folder_for_all->text == reached; };
    if (std::ranges::any_of(layers.trusted().members_of("temp"), is_it)) continue;
    if (!more) more = std::make_shared<Layers>(layers);
    if (more->files.size() >= kMostPolicies)
      throw LimitExceeded("The call reaches more than " + std::to_string(kMostPolicies) + " policies.");
    const unsigned nearness = more->files.empty() ? 0 : more->files.back().nearness + 1;
    add_foreign(*more, {path, Layer::project, nearness}, host);
    for (Layers::Stage& stage : more->stages) {
      for (Policy::Part& part : stage.policy.parts) {
        if (part.layer == Layer::project && part.nearness == nearness) part.governed = reached;
      }
    }
  }
  return more;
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
  enforced.are_open = false;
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

std::vector<RuleInForce> rules_in_force(const Layers& layers) {
  const auto enforced = enforced_layers(layers);
  std::vector<RuleInForce> rules;
  for (const Policy::Part& part : layers.all().parts) {
    const bool is_trusted = has_part(layers.trusted(), part);
    const bool is_enforced = !enforced || has_part(enforced->all(), part);
    for (const Rule& rule : part.unit->rules) rules.push_back({&rule, part.layer, is_trusted, is_enforced});
  }
  return rules;
}

}  // namespace seatbelt
