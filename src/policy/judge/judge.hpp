// Judges the effects of a call by a policy.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/path.hpp"
#include "effect/analysis.hpp"
#include "effect/call.hpp"
#include "host/host.hpp"
#include "policy/rules/policy.hpp"

namespace seatbelt {

class Listings;

/// Marks the paths to which a conversation has moved unsaved work.
inline constexpr Label kMovedWork = 1;

/// What earlier calls of the conversation did. By itself, a conversation that has just begun.
class History {
 public:
  virtual ~History() = default;
  virtual bool happened(Label /*after*/) const { return false; }
  /// Whether such data was written to the path, to a folder above it, or to a path below it.
  virtual bool holds(std::string_view /*path*/, Label /*from*/) const { return false; }
  /// Whether the conversation created the path or a folder above it.
  virtual bool made(std::string_view /*path*/) const { return false; }
  /// The files whose text it wrote or changed. A folder stands for all below it.
  virtual const Names& authored() const { return authored_; }
  /// Whether a call that moves unsaved work may not have run yet, as when an agent sends several at once.
  virtual bool is_moving_work() const { return false; }
  /// Whether all that the file holds, or all that git lacks of a tracked one, is the conversation's doing.
  virtual bool is_own(const std::string& path, bool /*is_tracked*/) const {
    return made(path) && !holds(path, kMovedWork);
  }

 protected:
  Names authored_;
};

/// What a call adds to the history if it runs.
struct Traces {
  struct Mark {
    std::string path;
    Label from = 0;
  };
  struct Write {
    std::string path;
    bool is_tree = false;
  };

  std::vector<Label> happened;
  std::vector<Mark> marks;
  std::vector<std::string> made, authored;
  std::vector<Write> writes;
  /// It may write elsewhere too.
  bool is_opaque = false;
};

struct Query {
  const Call& call;
  const Analysis& analysis;
  const Host& host;
  const History& history;
  /// The folder of the set `project`, without its other work trees; empty if there is none.
  std::string project;
  /// Tries every rule and target in turn: the plain way that the evaluation tree must agree with.
  bool exhaustive = false;
  /// If set, the walks of several queries share it, and it tells whether one was cut short.
  Listings* listings = nullptr;
};

struct EffectVerdict {
  Decision decision = Decision::pass;
  /// Null for `pass`.
  const Rule* rule = nullptr;
  Layer layer = Layer::builtin;
  /// The path below a recursive effect that the rule matched, or the bound that stopped the search.
  std::string detail;
  /// For a stop: the effect that satisfied the rule's `from` and, if that reads a tree, the files that did.
  std::optional<EffectId> origin;
  std::vector<std::string> origin_files;
};

struct Verdict {
  /// The strictest of the rulings.
  Decision decision = Decision::pass;
  /// The first effect with that decision.
  EffectId effect = 0;
  /// One for each effect.
  std::vector<EffectVerdict> effect_verdicts;
  Traces traces;
};

/// Every rule that matched, for `explain`, examples and lint.
struct RuleMatch {
  EffectId effect = 0;
  const Rule* rule = nullptr;
  const Policy::Part* part = nullptr;
  const Rule* overridden_by = nullptr;
};

/// A rule, with the part of the policy in which it stands.
struct PlacedRule {
  const Rule* rule = nullptr;
  const Policy::Part* part = nullptr;
};

// Which rule wins where two match one effect. The hook, lint and export all go by these.

/// Whether `strong` names `weak` in its `overrides`, and has the right to.
bool overrides(PlacedRule strong, PlacedRule weak, const Policy& policy);
/// Whether `strong` decides where just these two match.
bool beats(PlacedRule strong, PlacedRule weak, const Policy& policy);

Verdict judge(const Policy& policy, const Query& query, std::vector<RuleMatch>* matches = nullptr);

/// The first effect that reads a file which is secret by its name, whatever the rules make of that.
std::optional<EffectId> first_secret_read(const Policy& policy, const Query& query);

/// The project's files that are in a built-in set.
std::vector<std::string> files_in_set(std::string_view set, const Policy& policy, const Query& query);

}  // namespace seatbelt
