// Everything that one call would do, and the graph of whose data reaches whom, which is behind `from`.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "effect/effect.hpp"
#include "effect/value.hpp"

namespace seatbelt {

// Which effects' data reaches which: the graph behind the `from` condition.

/// An index into Analysis::effects.
using EffectId = std::uint32_t;

class FlowGraph {
 public:
  /// A new node: the data that `effect` yields.
  Flow source(EffectId effect);
  /// A new node with no input yet, for `feed`.
  Flow channel();
  /// Data from both. Makes no node when one will do.
  Flow merge(Flow a, Flow b);
  /// Adds an input to a node that may already be in use, as writing to a FIFO does.
  void feed(Flow channel, Flow input);
  /// Adds the text and the origin of `more` to `value`.
  void append(Value& value, const Value& more);
  /// The same value with more data in it.
  Value carrying(Value value, Flow more);

  /// Whether data of an effect that satisfies `is_origin` reaches the node. `known` starts empty, and keeps
  /// the answers for that test, so that no effect is tested twice, or without need.
  bool reaches(const std::function<bool(EffectId)>& is_origin, Flow flow, std::vector<Truth>& known) const;
  /// The effects whose data reaches a node.
  std::vector<EffectId> origins(Flow flow) const { return origins(std::vector{flow}); }
  std::vector<EffectId> origins(std::vector<Flow> waiting) const;

 private:
  static constexpr EffectId kNoEffect = ~EffectId{0};
  struct Node {
    EffectId effect = kNoEffect;
    Flow first = Flow::none;
    Flow second = Flow::none;
  };
  Flow add(Node node);

  std::vector<Node> nodes_{Node{}};
  bool has_back_edges_ = false;
};

/// What a call discards from a repository besides files.
struct GitLoss {
  enum class Kind : std::uint8_t { index, branch, stash };

  Kind kind = Kind::index;
  std::string repository, name;
};

/// Everything that one call would do.
class Analysis {
 public:
  /// In the order in which they would happen.
  std::vector<Effect> effects;
  std::vector<Command> commands;
  FlowGraph flows;
  std::vector<GitLoss> git_losses;
  /// For each place at which moved files end up, where they are now. Links are resolved.
  std::map<std::string, std::string, std::less<>> moves;
  /// The text that it leaves in files, with holes, by their paths with links resolved.
  std::map<std::string, std::string, std::less<>> written;
  /// The files whose text the call itself writes or changes, with links resolved.
  std::vector<std::string> authored;
  /// The work trees that it makes, each with the one from which it does.
  std::map<std::string, std::string> worktrees;
  /// The limit that cut the analysis short, as a sentence. The effects found until then stand.
  std::optional<std::string> limit;

  /// Throws LimitExceeded past kMaxEffects.
  EffectId add(Effect&& effect);
  void add(Command&& command);

  /// `environment` with one variable exported, or unset if there is no value.
  /// Unsetting the empty name clears them all.
  Environment bind(Environment environment, std::string name, std::optional<Value> value);
  /// What the call made of a variable: null if it left it alone, an empty optional if it unset it.
  /// The pointer lasts until the next `bind`.
  const std::optional<Value>* variable(Environment environment, std::string_view name) const;

  /// The names with that start that the call has bound or looked up.
  std::vector<std::string> variables_starting(std::string_view start) const;

  /// Where the effect happens: its own place, then those of the machines and containers that it runs in.
  std::vector<Place> places_of(const Effect& effect) const;

  /// A read of a file whose data the value holds; null if there is none.
  const Effect* read_behind(const Value& value) const;
  /// The effect in a few printable words, such as `read /app/.env`. Text that came out of a file is
  /// left out, since it could be a secret.
  std::string describe(const Effect& effect) const;

 private:
  struct Export {
    std::string name;
    std::optional<Value> value;
    Environment previous = Environment::inherited;
  };
  struct Lookup {
    Environment asked = Environment::inherited, found = Environment::inherited;
  };
  const Export& binding(Environment environment) const {
    return bindings_[static_cast<std::size_t>(environment) - 1];
  }

  std::vector<Export> bindings_;
  /// The latest lookup of each name, where the next one can stop. Keeps a long list of exports linear.
  mutable std::map<std::string, Lookup, std::less<>> lookups_;
};

}  // namespace seatbelt
