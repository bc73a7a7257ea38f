// Everything that one call would do.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "effect/command.hpp"
#include "effect/effect.hpp"
#include "effect/flow.hpp"

namespace seatbelt {

class Analysis {
 public:
  /// In the order in which they would happen.
  std::vector<Effect> effects;
  std::vector<Command> commands;
  FlowGraph flows;
  /// The limit that cut the analysis short, as a sentence. The effects found until then stand.
  std::optional<std::string> limit;

  /// `environment` with one variable exported, or unset if there is no value.
  /// Unsetting the empty name clears them all.
  Environment bind(Environment environment, std::string name, std::optional<Value> value);
  /// What the call made of a variable: null if it left it alone, an empty optional if it unset it.
  /// The pointer lasts until the next `bind`.
  const std::optional<Value>* variable(Environment environment, std::string_view name) const;

  /// The effect in a few printable words, such as `read /app/.env`. Text that came out of a file is
  /// left out, since it could be a secret.
  std::string describe(const Effect& effect) const;

 private:
  struct Binding {
    std::string name;
    std::optional<Value> value;
    Environment previous = Environment::inherited;
  };
  struct Lookup {
    Environment asked = Environment::inherited, found = Environment::inherited;
  };
  const Binding& binding(Environment environment) const {
    return bindings_[static_cast<std::size_t>(environment) - 1];
  }

  std::vector<Binding> bindings_;
  /// The latest lookup of each name, where the next one can stop. Keeps a long list of exports linear.
  mutable std::map<std::string, Lookup, std::less<>> lookups_;
};

}  // namespace seatbelt
