// Writes the `run` restrictions that a literal prefix can state as Codex's `prefix_rule` calls.
#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "authoring/export/export.hpp"
#include "authoring/export/prefix.hpp"
#include "authoring/spelling.hpp"
#include "guard/reason.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

constexpr std::string_view kHeading =
    "# Written by `seatbelt export codex`. A prefix misses options in other places and wrapped commands,\n"
    "# so keep the hook installed.\n";

/// The patterns of some targets, with their sets opened.
struct Patterns {
  std::vector<const CommandPattern*> included, excepted;
  /// One of them is `any` or `unknown`.
  bool includes_more = false, excepts_more = false;
};

struct RunRule {
  const Rule* rule = nullptr;
  Patterns patterns;
};

class PatternCollector {
 public:
  explicit PatternCollector(const Policy& policy) : policy_(policy) {}

  Patterns collect(const Targets& targets, const Policy::Part& part) && {
    add(targets, part, false);
    return found_;
  }

 private:
  void add(const Targets& targets, const Policy::Part& part, bool excepted) {
    for (const Target& target : targets.included.targets) add(target, part, excepted);
    // An exception to an exception is ignored, which can only keep a prefix from being written.
    if (excepted) return;
    for (const Target& target : targets.excepted.targets) add(target, part, true);
  }

  void add(const Target& target, const Policy::Part& user, bool excepted) {
    if (target.kind == Target::Kind::command) {
      (excepted ? found_.excepted : found_.included).push_back(&target.pattern);
    } else if (target.kind != Target::Kind::set) {
      (excepted ? found_.excepts_more : found_.includes_more) = true;
    } else if (opened_.emplace(&target, excepted).second) {
      for (const Policy::Part& part : policy_.parts_defining(target.text, user)) {
        for (const NamedSet& set : part.unit->sets_named(target.text)) add(set.targets, part, excepted);
      }
    }
  }

  const Policy& policy_;
  Patterns found_;
  std::set<std::pair<const Target*, bool>> opened_;
};

/// The trusted `run` rules that can take another's place with a more lenient decision.
std::vector<RunRule> lenient_rules(const Policy& trusted) {
  std::vector<RunRule> rules;
  for (const Policy::Part& part : trusted.parts) {
    for (const Rule& rule : part.unit->rules) {
      if (rule.decision == Decision::deny || !rule.judges(EffectKind::run)) continue;
      rules.push_back({&rule, PatternCollector(trusted).collect(rule.targets, part)});
    }
  }
  return rules;
}

bool softens(const Rule& other, const Rule& rule, Layer layer) {
  if (other.decision >= rule.decision || rule.is_protected || layer == Layer::administrator) return false;
  return other.names_in_overrides(rule) ||
         (rule.is_default && !other.is_default && other.decision != Decision::review);
}

std::string starlark_list(const std::vector<std::string>& items) {
  return fmt::format("[{}]", join(items, ", "));
}

std::string prefix_rule(const Prefix& prefix, const Rule& rule) {
  std::vector<std::string> words;
  std::vector<std::string> example;
  for (const std::vector<std::string>& spellings : prefix) {
    std::vector<std::string> strings(spellings.size());
    std::ranges::transform(spellings, strings.begin(), policy_string);
    words.push_back(strings.size() == 1 ? strings.front() : starlark_list(strings));
    example.push_back(strings.front());
  }
  const std::string reason = rule.reason.empty() ? "" : ": " + printable(rule.reason);
  return fmt::format(
      "\nprefix_rule(\n    pattern = {},\n    decision = \"{}\",\n    justification = {},\n    match = "
      "[{}],\n)\n",
      starlark_list(words), rule.decision == Decision::deny ? "forbidden" : "prompt",
      policy_string(label_of(rule) + reason), starlark_list(example));
}

struct Translation {
  std::string text;
  /// Why `text` says less than the rule; empty if it does not.
  std::string_view shortfall;
};

Translation translate(const Rule& rule, const Policy::Part& part, const Policy& policy,
                      const std::vector<RunRule>& lenient) {
  if (rule.decision == Decision::allow) {
    return {.shortfall =
                "Codex's allow would skip its sandbox and prompt, whatever the command's other effects"};
  }
  if (!rule.judges(EffectKind::run)) return {.shortfall = "it judges an effect, not a command"};
  if (!rule.conditions.empty()) return {.shortfall = "it has a condition"};
  Patterns patterns = PatternCollector(policy).collect(rule.targets, part);
  for (const RunRule& other : lenient) {
    if (!softens(*other.rule, rule, part.layer)) continue;
    patterns.excepted.insert(patterns.excepted.end(), other.patterns.included.begin(),
                             other.patterns.included.end());
    patterns.excepts_more = patterns.excepts_more || other.patterns.includes_more;
  }
  constexpr std::string_view kWildcard = "a prefix has no wildcards";
  Translation translation{.shortfall = patterns.includes_more ? kWildcard : ""};
  for (const CommandPattern* pattern : patterns.included) {
    const Prefixes found = prefixes_of(*pattern, policy);
    if (!found.complete) translation.shortfall = kWildcard;
    for (const Prefix& prefix : found.prefixes) {
      const auto fits = [&](const CommandPattern* exception) { return may_fit(prefix, *exception); };
      if (patterns.excepts_more || std::ranges::any_of(patterns.excepted, fits)) {
        translation.shortfall = "a prefix has no exceptions";
      } else {
        translation.text += prefix_rule(prefix, rule);
      }
    }
  }
  return translation;
}

}  // namespace

Exported export_codex(const Layers& layers) {
  const std::vector<RunRule> lenient = lenient_rules(layers.trusted());
  Exported exported{.text = std::string(kHeading)};
  std::string comments;
  std::size_t shipped_notes = 0;
  for (const Policy::Part& part : layers.all().parts) {
    for (const Rule& rule : part.unit->rules) {
      const Translation translation = translate(rule, part, layers.all(), lenient);
      exported.text += translation.text;
      if (translation.shortfall.empty()) continue;
      const std::string_view outcome = translation.text.empty() ? "Left out" : "Narrower";
      const std::string note = fmt::format("{}: {}: {}", outcome, label_of(rule), translation.shortfall);
      comments += fmt::format("# {}\n", note);
      if (part.is_shipped()) {
        ++shipped_notes;
      } else {
        exported.notes.push_back(note);
      }
    }
  }
  exported.text += "\n" + comments;
  exported.notes.push_back(fmt::format(
      "{} built-in rules are left out or narrower; the last lines of the output name them.", shipped_notes));
  return exported;
}

}  // namespace seatbelt
