#include "policy/rules/policy.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/glob.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"
#include "policy/syntax/check.hpp"
#include "policy/syntax/diagnostic.hpp"

namespace seatbelt {
namespace {

/// A file's own settings beat those of the packs that it uses.
bool outranks(const Policy::Part& a, const Policy::Part& b) {
  const auto rank = [](const Policy::Part& part) {
    return std::tuple(part.layer == Layer::administrator, part.layer, part.nearness, !part.is_shipped());
  };
  return rank(a) >= rank(b);
}

/// The parts of a policy as the checker sees them from the last, which is still empty.
class PolicySurroundings final : public Surroundings {
 public:
  explicit PolicySurroundings(const Policy& policy) : policy_(policy) {}

  bool is_builtin() const override { return added_.layer == Layer::builtin; }
  std::optional<Set> set(std::string_view name) const override;
  std::vector<SetId> sets_in(SetId set) const override;
  std::optional<Rule> rule(std::string_view name) const override;
  std::vector<std::string_view> set_names() const override;
  std::vector<std::string_view> rule_names() const override;

 private:
  /// The scope of a set is the number of its owner, or 0 if it is built in.
  SetId id_of(std::string_view name, const Policy::Part& user) const {
    const Policy::Part* const owner = policy_.owner_of_set(name, user);
    return {name, owner == nullptr ? 0 : static_cast<std::size_t>(owner - policy_.parts.data())};
  }

  const Policy& policy_;
  const Policy::Part& added_ = policy_.parts.back();
};

std::optional<Surroundings::Set> PolicySurroundings::set(std::string_view name) const {
  if (const Policy::Part* const owner = policy_.owner_of_set(name, added_))
    return Set{id_of(name, added_), owner->unit->sets_named(name).front().type, false};
  if (syntax::kComputedSets.find(name)) return Set{{name}};
  for (const Policy::Part& part : policy_.parts) {
    if (part.is_shipped() && part.unit->lets(name))
      return Set{{name}, part.unit->sets_named(name).front().type};
  }
  return std::nullopt;
}

std::vector<Surroundings::SetId> PolicySurroundings::sets_in(SetId set) const {
  std::vector<SetId> members;
  const auto add = [&](const TargetList& list, const Policy::Part& part) {
    for (const Target& target : list.targets) {
      if (target.kind == Target::Kind::set) members.push_back(id_of(target.text, part));
    }
  };
  for (const Policy::Part& part : policy_.parts) {
    for (const NamedSet& item : part.unit->sets_named(set.name)) {
      if (id_of(set.name, part) != set) continue;
      add(item.targets.included, part);
      add(item.targets.excepted, part);
    }
  }
  return members;
}

std::optional<Surroundings::Rule> PolicySurroundings::rule(std::string_view name) const {
  for (const Policy::Part& part : policy_.parts) {
    const auto* const found = part.unit->rule_named(name);
    if (found != nullptr && !(part.is_shipped() && policy_.hides_builtin_rule(name, added_)))
      return Rule{found->is_protected || part.layer == Layer::administrator};
  }
  return std::nullopt;
}

std::vector<std::string_view> PolicySurroundings::set_names() const {
  std::vector<std::string_view> names = syntax::kComputedSets.words();
  for (const Policy::Part& part : policy_.parts) {
    for (const NamedSet& item : part.unit->sets) names.push_back(item.name);
  }
  return names;
}

std::vector<std::string_view> PolicySurroundings::rule_names() const {
  std::vector<std::string_view> names;
  for (const Policy::Part& part : policy_.parts) {
    for (const auto& each : part.unit->rules) {
      if (!each.name.empty()) names.push_back(each.name);
    }
  }
  return names;
}

const Unit* find_pack(const Policy& policy, std::string_view name) {
  const auto found = std::ranges::find_if(policy.packs, [&](const Unit* pack) { return pack->pack == name; });
  return found == policy.packs.end() ? nullptr : *found;
}

/// A pack that a farther layer uses is in force already.
void add_pack(Policy& policy, const Unit& pack, const Policy::Part& user) {
  if (std::ranges::count(policy.parts, &pack, &Policy::Part::unit) > 0) return;
  for (const flat::Text& name : pack.packs) add_pack(policy, *find_pack(policy, name), user);
  policy.parts.push_back({&pack, user.layer, user.nearness});
}

void add_packs(Policy& policy, const syntax::File& file, const Policy::Part& user, Diagnostics& diagnostics) {
  for (const syntax::Use& use : file.uses) {
    if (use.what.kind == syntax::Token::Kind::string) continue;
    if (const Unit* pack = find_pack(policy, use.what.text)) {
      add_pack(policy, *pack, user);
      continue;
    }
    std::vector<std::string_view> names;
    names.reserve(policy.packs.size());
    for (const Unit* pack : policy.packs) names.push_back(pack->pack);
    report_unknown(diagnostics, Code::unknown_pack, file.source, use.what.span, "pack", names,
                   "the packs are " + join(names, ", ") + "; a file is named in double quotes");
  }
}

/// Calls `visit(part, targets)` for each item of a built-in set.
template <class Visit>
void for_each_item(const Policy& policy, std::string_view set, const Visit& visit) {
  for (const Policy::Part& part : policy.parts) {
    for (const NamedSet& item : part.unit->sets_named(set)) {
      if (policy.owner_of_set(set, part) == nullptr) visit(part, item.targets);
    }
  }
}

bool is_among(const Policy& policy, const Policy::Part& part, const Targets& targets, std::string_view name,
              const Keys& keys, std::size_t depth) {
  const auto matches = [&](const Target& target) {
    if (target.kind != Target::Kind::set)
      return target.kind == Target::Kind::any || glob_match(target.text, name);
    bool found = false;
    // A pack can come after the policy whose `+=` makes two sets name each other.
    policy.for_each_definition(target, part, [&](const Policy::Part& owner, const Targets& inner) {
      found = found || (depth < kMaxNesting && is_among(policy, owner, inner, name, keys, depth + 1));
    });
    return found;
  };
  const auto has_match = [&](const TargetList& list) {
    if (list.index.entries.empty()) return std::ranges::any_of(list.targets, matches);
    bool found = false;
    list.index.for_each(keys, [&](std::uint32_t item) { found = found || matches(list.targets[item]); });
    return found;
  };
  return has_match(targets.included) && !has_match(targets.excepted);
}

void add_members(const Policy& policy, const Policy::Part& part, const Targets& targets,
                 std::vector<const Target*>& members) {
  for (const Target& target : targets.included.targets) {
    if (std::ranges::count(members, &target) > 0) continue;
    members.push_back(&target);
    if (target.kind != Target::Kind::set) continue;
    policy.for_each_definition(target, part, [&](const Policy::Part& owner, const Targets& inner) {
      add_members(policy, owner, inner, members);
    });
  }
}

}  // namespace

std::vector<const Target*> Policy::members_of(std::string_view builtin_set) const {
  std::vector<const Target*> members;
  for_each_item(*this, builtin_set, [&](const Part& part, const Targets& targets) {
    add_members(*this, part, targets, members);
  });
  std::erase_if(members, [](const Target* target) { return target->kind <= Target::Kind::set; });
  return members;
}

bool Policy::has_name(std::string_view builtin_set, std::string_view name) const {
  Keys keys{kAlways};
  add_name_keys(name, keys);
  bool found = false;
  for_each_item(*this, builtin_set, [&](const Part& part, const Targets& targets) {
    found = found || is_among(*this, part, targets, name, keys, 0);
  });
  return found;
}

std::optional<std::string_view> Policy::setting(std::string_view name, Layer nearest) const {
  const Part* winner = nullptr;
  std::optional<std::string_view> value;
  for (const Part& part : parts) {
    if (part.layer > nearest || !part.governed.empty() || (winner != nullptr && !outranks(part, *winner)))
      continue;
    for (const Setting& setting : part.unit->settings) {
      if (setting.name.view() != name) continue;
      winner = &part;
      value = setting.value.view();
      break;
    }
  }
  return value;
}

const Policy::Part* Policy::owner_of_set(std::string_view name, const Part& user) const {
  if (user.is_shipped()) return nullptr;
  const auto defines_builtin = [&](const Part& part) { return part.is_shipped() && part.unit->lets(name); };
  for (auto at = static_cast<std::size_t>(&user - parts.data()) + 1; at-- > 0;) {
    const Part& part = parts[at];
    if (part.is_shipped() || !part.unit->lets(name)) continue;
    if (part.layer == user.layer) return &part;
    return syntax::kComputedSets.find(name) || std::ranges::any_of(parts, defines_builtin) ? nullptr : &part;
  }
  return nullptr;
}

ComputedSet Policy::computed_set(const Target& set, const Part& user) const {
  return set.computed == ComputedSet::none || owner_of_set(set.text, user) != nullptr ? ComputedSet::none
                                                                                      : set.computed;
}

bool Policy::hides_builtin_rule(std::string_view name, const Part& user) const {
  return !user.is_shipped() && std::any_of(parts.data(), &user + 1, [&](const Part& part) {
    return part.layer == user.layer && !part.is_shipped() && part.unit->rule_named(name) != nullptr;
  });
}

std::vector<const Declaration*> Policy::declarations_of(std::string_view program) const {
  std::vector<const Declaration*> all;
  for (const Part& part : parts) {
    for (const Declaration* declaration : part.unit->declarations.find(program)) all.push_back(declaration);
  }
  if (!all.empty()) return all;
  // macOS finds `RM` as `rm`, and WSL runs `git.exe`.
  const std::string plain = lower(program.substr(0, program.size() - (program.ends_with(".exe") ? 4 : 0)));
  return plain == program ? all : declarations_of(plain);
}

const Unit* add_unit(Policy& policy, std::span<const syntax::File> files, Policy::Part part,
                     flat::Arena& arena, Diagnostics& diagnostics) {
  Policy extended = policy;
  for (const syntax::File& file : files) add_packs(extended, file, part, diagnostics);
  std::vector<const Unit*> outer;
  outer.reserve(extended.parts.size());
  for (const Policy::Part& earlier : extended.parts) outer.push_back(earlier.unit);
  const auto peers =
      static_cast<std::size_t>(std::ranges::count(extended.parts, part.layer, &Policy::Part::layer));

  const Unit empty;
  part.unit = &empty;
  extended.parts.push_back(std::move(part));
  const PolicySurroundings surroundings(extended);
  check(files, surroundings, diagnostics);
  if (has_errors(diagnostics)) return nullptr;
  const auto type_of_set = [&](std::string_view name) { return surroundings.set(name).value().type; };
  extended.parts.back().unit = &compile(files, outer, peers, type_of_set, arena, diagnostics);
  if (has_errors(diagnostics)) return nullptr;
  policy = std::move(extended);
  return policy.parts.back().unit;
}

bool add_policy(Policy& policy, Loaded& loaded, const LoadRequest& request) {
  if (lacks_a_file(loaded.diagnostics)) return false;
  const auto arena = request.arena ? request.arena : std::make_shared<flat::Arena>();
  const std::string folder(request.layer == Layer::project ? parent_path(request.path) : "");
  return add_unit(policy, loaded.files, {nullptr, request.layer, request.nearness, folder, arena}, *arena,
                  loaded.diagnostics) != nullptr;
}

Loaded load(Policy& policy, const LoadRequest& request, const Host& host) {
  Loaded loaded = read_policy(request, host);
  add_policy(policy, loaded, request);
  return loaded;
}

}  // namespace seatbelt
