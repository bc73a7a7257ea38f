// The effects that are not about files. machine/files.cpp has the rest of Machine.
#include "machine/machine.hpp"

#include <algorithm>

#include "effect/limits.hpp"
#include "machine/address.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

/// Other values of the hook's environment could be secrets, which must not end up in a reason.
bool is_plain(std::string_view name, const std::string& value, const Host& host) {
  if (value.empty() || name == "USER" || name == "LOGNAME") return true;
  return value[0] == '/' && host.kind(value.substr(0, value.find_first_of("/:", 1))) != FileKind::missing;
}

}  // namespace

Machine::Machine(Analysis& analysis, const Host& host) : analysis_(analysis), host_(host) {}

Flow Machine::add(Effect effect, const Scope& scope) {
  if (analysis_.effects.size() >= kMaxEffects) {
    throw LimitExceeded("The call has more than " + std::to_string(kMaxEffects) + " effects.");
  }
  effect.remote = scope.remote;
  effect.definite_only = scope.definite_only;
  effect.command = scope.command;
  effect.span = scope.span;
  if (!scope.script.empty()) effect.note.append(effect.note.empty() ? "in " : ", in ").append(scope.script);
  analysis_.effects.push_back(std::move(effect));
  return flows().source(static_cast<EffectId>(analysis_.effects.size() - 1));
}

Flow Machine::record(EffectKind kind, Value target, const Scope& scope, Flow from) {
  return add({.kind = kind, .target = std::move(target), .from = from}, scope);
}

bool Machine::holds_file_data(Flow flow) const {
  if (flow == Flow::none) return false;
  const auto origins = analysis_.flows.origins(flow);
  return std::any_of(origins.begin(), origins.end(), [&](EffectId id) {
    const Effect& origin = analysis_.effects[id];
    return origin.kind == EffectKind::read ||
           (origin.kind == EffectKind::getenv && origin.target.pattern == "*");
  });
}

Flow Machine::connect(const Value& address, const Scope& scope, std::optional<Flow> sent, Flow headers) {
  if (lower(address.pattern.substr(0, 5)) == "file:") {
    const auto path = std::string_view(address.pattern).substr(5);
    const auto start = path.starts_with("//") ? std::min(path.find('/', 2), path.size()) : 0;
    if (sent) write(address.with(path.substr(start)), Value::unknown(*sent), scope);
    return sent ? Flow::none : read(address.with(path.substr(start)), scope).flow;
  }
  const Address parsed = parse_address(address.pattern);
  Effect effect{.kind = EffectKind::connect, .target = address.with(parsed.host), .port = parsed.port};
  const Flow request = flows().merge(address.flow, headers);
  effect.from = flows().merge(request, sent.value_or(Flow::none));
  const Flow answer = add(effect, scope);
  if (sent || holds_file_data(request)) {
    effect.kind = EffectKind::send;
    add(std::move(effect), scope);
  }
  return answer;
}

void Machine::print(Flow data, const Scope& scope) { record(EffectKind::print, {}, scope, data); }

void Machine::unseen_code(std::string_view why, const Scope& scope, Flow from) {
  add({.kind = EffectKind::eval, .target = Value::unknown(), .from = from, .note = std::string(why)}, scope);
}

std::optional<Value> Machine::variable(std::string_view name, const Scope& scope) {
  if (const auto* bound = analysis_.variable(scope.environment, name)) return *bound;
  // A here-document may name one variable on each of its lines.
  VariableRead& latest = variable_reads_[std::string(name)];
  const Scope& earlier = latest.scope;
  if (latest.flow == Flow::none || earlier.command != scope.command || earlier.span != scope.span ||
      earlier.remote != scope.remote || earlier.definite_only != scope.definite_only) {
    latest = {scope, record(EffectKind::getenv, {std::string(name)}, scope)};
  }
  Value value = Value::unknown(latest.flow);
  if (name == "HOME") return value.with(host_.home());
  const auto inherited = scope.remote ? std::nullopt : host_.variable(name);
  if (inherited && is_plain(name, *inherited, host_)) value.pattern = *inherited;
  value.may_vanish = !inherited;
  // An agent's sandbox may set it for commands and not for hooks.
  if (!inherited && name == "TMPDIR") value.pattern = kTemporaryFolder;
  return value;
}

}  // namespace seatbelt
