#include "guard/layers.hpp"

#include <algorithm>
#include <climits>
#include <tuple>
#include <utility>

#include "base/hash.hpp"
#include "base/path.hpp"
#include "effect/limits.hpp"
#include "host/git.hpp"
#include "host/places.hpp"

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
  if (!file.is_broken()) stage.policy.parts.back().is_trusted = false;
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

/// Stages compile a file separately, so its place among the layers is what identifies a part.
bool has_part(const Policy& policy, const Policy::Part& part) {
  return std::ranges::any_of(policy.parts, [&](const Policy::Part& other) {
    return other.layer == part.layer && other.nearness == part.nearness;
  });
}

/// The folders that the call reaches into, with those above them, but for `start` and those above it.
Names folders_reached(const Analysis& analysis, std::string_view start, const Host& host) {
  Names folders;
  const auto add = [&](std::string_view folder) {
    if (!folder.starts_with('/') || folder.size() > PATH_MAX) return;
    if (contains(folder, kHole)) folder = folder.substr(0, folder.rfind('/', folder.find(kHole)));
    while (folder.size() > 1 && !is_within(start, folder) && folders.emplace(folder).second)
      folder = parent_path(folder);
  };
  for (const Command& command : analysis.commands) {
    const std::string& folder = command.folder->text;
    if (!command.remote && folder != start && folder.starts_with('/')) add(resolve_links(folder, host));
  }
  for (const Effect& effect : analysis.effects) {
    if (syntax::type_of(effect.kind) != syntax::Type::paths || effect.remote) continue;
    const std::string& path = effect.resolved.empty() ? effect.target.text : effect.resolved;
    add(effect.recursive ? path : parent_path(path));
  }
  return folders;
}

constexpr std::string_view kNamesSet = "names a set";

bool denies_by_default(const Policy::Part& part) {
  return std::ranges::any_of(
      part.unit->rules, [](const Rule& rule) { return rule.is_default && rule.decision == Decision::deny; });
}

/// Empty if the rule can only tighten.
std::string_view how_it_loosens(const syntax::Rule& rule, bool has_default_deny) {
  if (!rule.overrides.empty()) return "overrides another rule";
  if (rule.decision == Decision::allow) return "allows";
  if (rule.decision == Decision::ask && !rule.is_default && has_default_deny)
    return "may soften a `default deny`";
  return {};
}

void add_loosenings(const syntax::File& file, bool has_default_deny, std::vector<Loosening>& found) {
  const auto add = [&](Span span, std::string_view how) {
    if (!how.empty()) found.push_back({file.source.get(), span, how});
  };
  for (const syntax::Rule& rule : file.rules) add(rule.span, how_it_loosens(rule, has_default_deny));
  // A new set is shown too, since the rules above mean nothing without it.
  for (const syntax::Set& set : file.sets) {
    add(set.span, set.type ? kNamesSet : "extends a set, which a rule may exempt");
  }
  for (const syntax::Use& use : file.uses) {
    if (use.what.kind == syntax::Token::Kind::word) add(use.what.span, "uses a pack");
  }
  for (const syntax::Setting& setting : file.settings) {
    add({setting.name.span.begin, setting.value.span.end}, "changes a setting");
  }
  for (const syntax::Member& declaration : file.declarations)
    add(declaration.span,
        declaration.keyword.text == "tool" ? "says what a tool does" : "says what a program does");
}

}  // namespace

bool PolicyFile::declares() const {
  return std::ranges::any_of(loaded.files,
                             [](const syntax::File& file) { return !file.declarations.empty(); });
}

Layers load_layers(const std::vector<std::string>& folders, const Host& host) {
  Layers layers{.are_open = true};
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

std::shared_ptr<const Layers> with_folder_policies(const Layers& layers, const Analysis& analysis,
                                                   std::string_view folder, const Host& host) {
  constexpr std::size_t kMostPolicies = 200;
  std::shared_ptr<Layers> more;
  for (const std::string& reached : layers.are_open ? folders_reached(analysis, folder, host) : Names()) {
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

std::string pin_path(const std::string& policy, const Host& host) {
  return state_folder(host) + "/trust/" + sha256(policy);
}

std::string pin_text(const Loaded& loaded) {
  std::string text = "seatbelt-trust 1\n";
  for (const syntax::File& file : loaded.files) {
    text += sha256(file.source->text) + " " + printable(file.source->path) + "\n";
  }
  return text;
}

std::vector<Loosening> loosenings(const Loaded& loaded, const Policy& outer) {
  const bool has_default_deny = std::ranges::any_of(outer.parts, denies_by_default);
  std::vector<Loosening> found;
  for (const syntax::File& file : loaded.files) {
    const auto known = static_cast<std::ptrdiff_t>(found.size());
    add_loosenings(file, has_default_deny, found);
    std::sort(found.begin() + known, found.end(),
              [](const Loosening& a, const Loosening& b) { return a.span.begin < b.span.begin; });
  }
  if (std::ranges::all_of(found, [](const Loosening& one) { return one.how == kNamesSet; })) found.clear();
  return found;
}

}  // namespace seatbelt
