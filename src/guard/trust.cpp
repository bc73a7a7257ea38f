#include "guard/trust.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "base/hash.hpp"
#include "base/path.hpp"
#include "effect/limits.hpp"
#include "host/git.hpp"
#include "host/places.hpp"

namespace seatbelt {
namespace {

using syntax::File;
using Files = std::vector<File>;

bool loosens(const syntax::Rule& rule) { return rule.decision == Decision::allow || !rule.overrides.empty(); }

/// It changes no verdict.
bool is_requirement(const syntax::Setting& setting) { return setting.name.text == "requires"; }

/// Writes parts of a syntax tree so that only the same parts give the same text. Pins store its digests, so
/// the text must not change, and holds no enum's number.
class Meaning {
 public:
  template <class... Parts>
  static std::string digest_of(const Parts&... parts) {
    Meaning meaning;
    (meaning.add(parts), ...);
    return sha256(meaning.text_);
  }

 private:
  void add(std::string_view word) { text_.append(std::to_string(word.size())).append(":").append(word); }
  void add(EffectKind kind) { add(name_of(kind)); }
  void add(const syntax::Token& token) {
    using enum syntax::Token::Kind;
    add(token.kind == word ? "word" : token.kind == string ? "string" : "pattern");
    add(token.text);
  }
  void add(const syntax::Target& target) {
    add(target.itself ? "itself" : "");
    add(target.token);
  }
  void add(const syntax::Condition& condition) {
    add(syntax::kConditions.word(condition.kind));
    add(condition.operands);
    add(condition.effects);
    add(condition.key);
    add(condition.targets.included);
    add(condition.targets.excepted);
  }
  void add(const syntax::Member& member) {
    add(member.keyword);
    add(member.head);
    add(member.tail);
    add(member.body);
  }
  template <class Part>
  void add(const std::vector<Part>& parts) {
    add(std::to_string(parts.size()));
    for (const Part& part : parts) add(part);
  }

  std::string text_;
};

/// The sets of which a new member could loosen: those that an exception or a loosening rule names, those of
/// other policies but for a few that only restrict, and the sets inside all these.
class ExemptingSets {
 public:
  explicit ExemptingSets(const Files& files) {
    for (const File& file : files) {
      for (const syntax::Set& set : file.sets) {
        items_.emplace(set.name.text, &set);
        if (set.type) own_.insert(set.name.text);
      }
    }
    for (const File& file : files) {
      for (const syntax::Rule& rule : file.rules) {
        look_at(rule.targets, loosens(rule));
        look_at(rule.conditions, loosens(rule));
      }
      for (const syntax::Set& set : file.sets) {
        look_at(set.targets, false);
        const std::string& name = set.name.text;
        if (!own_.contains(name) && !has_word("secrets system places.production", name))
          open_.push_back(name);
      }
    }
    while (!open_.empty()) {
      const std::string_view name = open_.back();
      open_.pop_back();
      if (!found_.emplace(name).second) continue;
      for (auto [item, end] = items_.equal_range(name); item != end; ++item)
        look_at(item->second->targets, true);
    }
  }

  Names take() { return std::move(found_); }

 private:
  void look_at(const syntax::Targets& targets, bool exempts) {
    const auto add = [&](const syntax::Target& target) {
      if (syntax::names_set(target)) open_.push_back(target.token.text);
    };
    if (exempts) std::ranges::for_each(targets.included, add);
    std::ranges::for_each(targets.excepted, add);
  }
  void look_at(const std::vector<syntax::Condition>& conditions, bool exempts) {
    for (const syntax::Condition& condition : conditions) {
      look_at(condition.targets, exempts);
      look_at(condition.operands, exempts || condition.kind == syntax::Condition::Kind::negation);
    }
  }

  std::multimap<std::string_view, const syntax::Set*> items_;
  std::set<std::string_view> own_;
  std::vector<std::string_view> open_;
  Names found_;
};

/// Which way an item moves verdicts.
enum class Pull : std::uint8_t {
  /// It may be added, but not removed.
  tightens,
  /// It may be removed, but not added.
  loosens,
  either,
};

/// Cuts a policy into its smallest items, such as one target of a restriction, and drops those that `keeps`
/// turns down. Reasons and examples are no items, and order counts only where it has an effect.
class Sieve {
 public:
  using Test = std::function<bool(const std::string& digest, Pull pull)>;

  static Files sift(Files files, const Policy& outer, const Test& keeps) {
    Sieve sieve(outer, ExemptingSets(files).take(), keeps);
    for (File& file : files) {
      sieve.filter(file.rules);
      sieve.filter(file.sets);
      sieve.filter(file.uses);
      sieve.filter(file.settings);
      sieve.filter(file.secrets);
      sieve.filter(file.declarations);
    }
    return files;
  }

 private:
  Sieve(const Policy& outer, Names exempting, const Test& keeps)
      : outer_(outer), exempting_(std::move(exempting)), keeps_(keeps) {}

  template <class Item>
  void filter(std::vector<Item>& items) {
    std::vector<Item> kept;
    for (Item& item : items) {
      if (keep(item)) kept.push_back(std::move(item));
    }
    items = std::move(kept);
  }

  /// Whether a farther policy or a pack has such a name, whose meaning a definition would then change.
  template <class Has>
  bool is_known(const Has& has) const {
    return std::ranges::any_of(outer_.parts, has, &Policy::Part::unit) ||
           std::ranges::any_of(outer_.packs, has);
  }

  bool keep(syntax::Rule& rule) {
    const std::string name = rule.name ? rule.name->text : "";
    const bool shadows =
        is_known([&](const Unit* unit) { return rule.name && unit->rule_named(name) != nullptr; });
    const std::string rest =
        Meaning::digest_of("rule", rule.is_default ? "default" : "", name_of(rule.decision), name,
                           rule.targets.excepted, rule.conditions, rule.overrides);
    std::vector<syntax::Target>& targets = rule.targets.included;
    const Pull pull = shadows || !rule.overrides.empty() ? Pull::either
                      : loosens(rule)                    ? Pull::loosens
                                                         : Pull::tightens;
    // These match exactly, and their targets may together cover a tree that none does alone.
    if (loosens(rule) || rule.decision == Decision::review)
      return keeps_(Meaning::digest_of(rest, rule.effects, targets), pull);
    // What stays is each kind that keeps a target, with the targets that all of those keep.
    std::vector<syntax::Target> common;
    std::vector<std::size_t> votes(targets.size());
    const std::set<EffectKind> kinds(rule.effects.begin(), rule.effects.end());
    rule.effects.clear();
    for (const EffectKind kind : kinds) {
      bool keeps_one = false;
      for (std::size_t at = 0; at < targets.size(); ++at) {
        if (!keeps_(Meaning::digest_of(rest, kind, targets[at]), pull)) continue;
        ++votes[at];
        keeps_one = true;
      }
      if (keeps_one) rule.effects.push_back(kind);
    }
    for (std::size_t at = 0; at < targets.size(); ++at) {
      if (votes[at] > 0 && votes[at] == rule.effects.size()) common.push_back(std::move(targets[at]));
    }
    targets = std::move(common);
    return !targets.empty();
  }

  bool keep(syntax::Set& set) {
    const std::string& name = set.name.text;
    const std::string rest = Meaning::digest_of("member", name, set.targets.excepted);
    std::erase_if(set.targets.included, [&](const syntax::Target& target) {
      return !keeps_(Meaning::digest_of(rest, target),
                     exempting_.contains(name) ? Pull::either : Pull::tightens);
    });
    if (!set.type) return !set.targets.included.empty();
    const bool shadows =
        syntax::kComputedSets.find(name) || is_known([&](const Unit* unit) { return unit->lets(name); });
    return keeps_(Meaning::digest_of("let", name, syntax::kTypes.word(*set.type)),
                  shadows ? Pull::either : Pull::tightens);
  }

  bool keep(const syntax::Use& use) {
    if (use.what.kind != syntax::Token::Kind::word) return true;
    const bool allows = std::ranges::any_of(outer_.packs, [&](const Unit* pack) {
      return pack->pack == use.what.text &&
             std::ranges::count(pack->rules, Decision::allow, &Rule::decision) > 0;
    });
    return keeps_(Meaning::digest_of("use", use.what), allows ? Pull::either : Pull::tightens);
  }

  /// Of several with one name, the first holds.
  bool keep(const syntax::Setting& setting) {
    return is_requirement(setting) || !settings_.insert(setting.name.text).second ||
           keeps_(Meaning::digest_of("set", setting.name, setting.value.text), Pull::either);
  }

  bool keep(const syntax::Secret& secret) {
    return keep_in_order(last_secret_,
                         Meaning::digest_of(last_secret_, secret.name, secret.shapes, secret.hosts),
                         Pull::tightens);
  }

  bool keep(const syntax::Member& declaration) {
    return keep_in_order(last_declaration_, Meaning::digest_of(last_declaration_, declaration), Pull::either);
  }

  /// Where order matters, an item's digest takes in that of the last one that was kept.
  bool keep_in_order(std::string& last, std::string digest, Pull pull) {
    if (!keeps_(digest, pull)) return false;
    last = std::move(digest);
    return true;
  }

  const Policy& outer_;
  Names exempting_, settings_;
  const Test& keeps_;
  std::string last_secret_ = "secret", last_declaration_ = "declaration";
};

/// A line of a pin, for an item.
std::string line_of(const std::string& digest, Pull pull) {
  return (pull == Pull::loosens ? "-" : "+") + digest;
}

Names item_lines(const Files& files, const Policy& outer) {
  Names lines;
  Sieve::sift(files, outer, [&](const std::string& digest, Pull pull) {
    lines.insert(line_of(digest, pull));
    return true;
  });
  return lines;
}

/// Version 1 has only the lines for files.
constexpr std::string_view kHeading = "seatbelt-trust 2\n", kFirstHeading = "seatbelt-trust 1\n";

bool is_item_line(std::string_view line) { return line.starts_with('+') || line.starts_with('-'); }

constexpr std::string_view kNamesSet = "names a set";

bool denies_by_default(const Policy::Part& part) {
  return std::ranges::any_of(
      part.unit->rules, [](const Rule& rule) { return rule.is_default && rule.decision == Decision::deny; });
}

/// Empty if the rule can only tighten.
std::string_view how_it_loosens(const syntax::Rule& rule, bool has_default_deny) {
  if (loosens(rule)) return rule.overrides.empty() ? "allows" : "overrides another rule";
  return rule.decision == Decision::ask && !rule.is_default && has_default_deny
             ? "may soften a `default deny`"
             : "";
}

void add_loosenings(const File& file, bool has_default_deny, std::vector<Loosening>& found) {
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
    if (!is_requirement(setting)) add({setting.name.span.begin, setting.value.span.end}, "changes a setting");
  }
  for (const syntax::Member& declaration : file.declarations)
    add(declaration.span,
        declaration.keyword.text == "tool" ? "says what a tool does" : "says what a program does");
}

}  // namespace

std::string pin_path(const std::string& policy, const Host& host) {
  return state_folder(host) + "/trust/" + sha256(policy);
}

std::optional<std::string> read_pin(const std::string& policy, const Host& host) {
  // A target of a few bytes makes a line for each of its kinds.
  FileText pin = host.read(pin_path(policy, host), 64 * kMaxPolicyBytes);
  return pin ? std::optional(std::move(pin.text)) : std::nullopt;
}

std::string pin_text(const Loaded& loaded, const Policy& outer) {
  std::string text(kHeading);
  for (const File& file : loaded.files)
    text += sha256(file.source->text) + " " + printable(file.source->path) + "\n";
  for (const std::string& line : item_lines(loaded.files, outer)) text += line + "\n";
  return text + "end\n";
}

bool pins_texts(std::string_view pin, const Loaded& loaded) {
  if (!pin.starts_with(kHeading) && !pin.starts_with(kFirstHeading)) return false;
  pin.remove_prefix(kHeading.size());
  for (const File& file : loaded.files) {
    if (!pin.starts_with(sha256(file.source->text)) || !contains(pin, '\n')) return false;
    pin.remove_prefix(pin.find('\n') + 1);
  }
  return pin.empty() || is_item_line(pin) || pin == "end\n";
}

std::optional<Loaded> pinned_part(std::string_view pin, const Loaded& loaded, const Policy& outer) {
  // A pin that was cut short would have forgotten restrictions.
  if (!pin.starts_with(kHeading) || !pin.ends_with("\nend\n") || has_errors(loaded.diagnostics))
    return std::nullopt;
  std::set<std::string_view> known, needed;
  for (const std::string_view line : split(pin, '\n')) {
    if (is_item_line(line)) known.insert(line.substr(1));
    if (line.starts_with('+')) needed.insert(line.substr(1));
  }
  bool has_more = false, may_loosen = false;
  Files part = Sieve::sift(loaded.files, outer, [&](const std::string& digest, Pull pull) {
    if (known.contains(digest)) return true;
    has_more = true;
    may_loosen = may_loosen || pull != Pull::tightens;
    return false;
  });
  if (may_loosen) return std::nullopt;
  for (const std::string& line : item_lines(part, outer)) needed.erase(std::string_view(line).substr(1));
  if (!needed.empty()) return std::nullopt;
  return has_more ? Loaded{std::move(part)} : Loaded{};
}

std::vector<std::string> twins_of(const std::string& policy, const Host& host) {
  const auto root = repository_root(parent_path(policy), host);
  std::vector<std::string> twins = root ? other_worktrees(*root, host) : std::vector<std::string>();
  for (std::string& twin : twins) twin = normalise_path(twin + "/" + policy.substr(root->size()));
  return twins;
}

bool are_twins(const std::string& pinned, const std::string& other, const Host& host) {
  return std::ranges::count(twins_of(pinned, host), other) > 0;
}

bool reaches_outside(const Loaded& loaded, std::string_view folder, std::string_view worktree) {
  bool leaves = false;
  const auto look_at = [&](const syntax::Targets& targets) {
    syntax::for_each_target(targets, [&](const syntax::Target& target) {
      const std::string& path = target.token.text;
      leaves = leaves || (target.token.kind == syntax::Token::Kind::string && contains(path, "..") &&
                          !is_within(normalise_path(join_path(folder, path)), worktree));
    });
  };
  for (const File& file : loaded.files) {
    for (const syntax::Set& set : file.sets) look_at(set.targets);
    for (const syntax::Rule& rule : file.rules) {
      look_at(rule.targets);
      syntax::for_each_fact(rule.conditions, [&](const syntax::Condition& fact) { look_at(fact.targets); });
    }
  }
  return leaves;
}

bool gains_by_trust(const Loaded& loaded, const Policy& outer) {
  const auto has_shapes = [](const File& file) { return !file.secrets.empty(); };
  return has_errors(loaded.diagnostics) || std::ranges::any_of(loaded.files, has_shapes) ||
         !loosenings(loaded, outer).empty();
}

std::vector<Loosening> loosenings(const Loaded& loaded, const Policy& outer) {
  const bool has_default_deny = std::ranges::any_of(outer.parts, denies_by_default);
  std::vector<Loosening> found;
  for (const File& file : loaded.files) {
    const auto known = static_cast<std::ptrdiff_t>(found.size());
    add_loosenings(file, has_default_deny, found);
    std::sort(found.begin() + known, found.end(),
              [](const Loosening& a, const Loosening& b) { return a.span.begin < b.span.begin; });
  }
  if (std::ranges::all_of(found, [](const Loosening& one) { return one.how == kNamesSet; })) found.clear();
  return found;
}

}  // namespace seatbelt
