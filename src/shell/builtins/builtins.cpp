// The table of builtins, what they share, and those that steer the shell.
#include "shell/builtins/builtins.hpp"

#include <algorithm>
#include <array>

#include "shell/run/conditions.hpp"
#include "shell/run/functions.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

Exits run_true(Interpreter& shell, const BuiltinCall& call) {
  return finish_supposing(shell, truth(call.name() != "false"));
}

Exits run_test_command(Interpreter& shell, const BuiltinCall& call) {
  std::span<const Argument> arguments = call.arguments();
  const bool is_closed = !arguments.empty() && arguments.back().value.pattern == "]";
  if (call.name() == "[" && !is_closed) return finish(shell, Truth::maybe);
  const Truth result = run_test(shell, arguments.first(arguments.size() - (call.name() == "[" ? 1 : 0)));
  return finish_test(shell, call.open ? Truth::maybe : result, call.statement.words);
}

Exits ending_with(Interpreter& shell, const BuiltinCall& call) {
  ++shell.jumps;
  if (call.arguments().empty()) return finish(shell, shell.state.status);
  const std::optional<long long> code = parse_integer(call.arguments()[0].value.pattern);
  return finish(shell, code ? truth(*code % 256 == 0) : Truth::maybe);
}

Exits run_exit(Interpreter& shell, const BuiltinCall& call) {
  leave_process(shell, ending_with(shell, call));
  // With too many arguments it may refuse to exit.
  return call.arguments().size() > 1 ? finish(shell, Truth::no) : Exits{};
}

Exits run_return(Interpreter& shell, const BuiltinCall& call) {
  if (shell.process->is_in_function && shell.process->returns == nullptr) return run_exit(shell, call);
  if (shell.process->returns == nullptr) return finish(shell, Truth::no);
  shell.process->returns->add(ending_with(shell, call), shell.joiner);
  return {};
}

Exits run_break(Interpreter& shell, const BuiltinCall& call) {
  const std::vector<Loop*>& loops = shell.process->loops;
  const auto count = call.arguments().empty() ? 1 : parse_integer(call.arguments()[0].value.pattern);
  const bool is_clear = count && *count > 0;
  const auto level = static_cast<std::size_t>(std::min<long long>(count.value_or(0), std::ssize(loops)));
  shell.state.status = Truth::yes;
  ++shell.jumps;
  for (std::size_t outward = 1; outward <= loops.size(); ++outward) {
    Loop& loop = *loops[loops.size() - outward];
    if (is_clear && outward != level) continue;
    (call.name() == "break" ? loop.breaks : loop.continues).add(shell.state, shell.joiner);
    // Whether it ends a subshell that is inside a loop depends on the kind of subshell.
    if (is_clear && !loop.is_outside_subshell) return {};
  }
  return finish(shell);
}

Launch launch_of(const BuiltinCall& call, std::span<const Argument> words) {
  Launch launch = call;
  launch.words = words;
  return launch;
}

/// `command` and `builtin`.
Exits run_command(Interpreter& shell, const BuiltinCall& call) {
  const BuiltinOptions options = parse_options(call.arguments());
  if (options.operands.empty()) return finish(shell);
  const Override depth(shell.scope.depth, shell.scope.deeper());
  if (!options.has('v') && !options.has('V'))
    return run_builtin_or_program(shell, launch_of(call, options.operands));
  for (const Argument& operand : options.operands) {
    const std::string& name = operand.value.pattern;
    const bool is_as_typed =
        contains(name, '/') || find_builtin(name) != nullptr || find_function(shell, name);
    print(shell, call,
          options.has('V') ? Value::unknown()
                           : operand.value.with((is_as_typed ? name : "/usr/bin/" + name) + '\n'));
  }
  Exits exits = finish(shell, Truth::maybe);
  exits.from_program = true;
  return exits;
}

Exits run_exec(Interpreter& shell, const BuiltinCall& call) {
  const BuiltinOptions options = parse_options(call.arguments(), "a");
  if (options.operands.empty()) {
    call.redirections.keep();
    return finish(shell);
  }
  const Exits exits = run_program(shell, launch_of(call, options.operands));
  leave_process(shell, exits);
  ++shell.jumps;
  return {.failure = supposed(shell, exits.failure)};
}

Exits run_enable(Interpreter& shell, const BuiltinCall& call) {
  shell.lacks_builtins = parse_options(call.arguments(), "f").has('n');
  if (shell.lacks_builtins) shell.machine.unseen_code("it turns off builtins of the shell", call.scope);
  return finish(shell, Truth::maybe);
}

struct Entry {
  std::string_view name;
  Builtin run;
};

/// Sorted by name.
constexpr std::array<Entry, 37> kBuiltins{{
    {":", run_true},          {"[", run_test_command},    {"alias", run_alias},
    {"break", run_break},     {"builtin", run_command},   {"cd", run_cd},
    {"command", run_command}, {"continue", run_break},    {"declare", run_declare},
    {"echo", run_echo},       {"enable", run_enable},     {"exec", run_exec},
    {"exit", run_exit},       {"export", run_declare},    {"false", run_true},
    {"getopts", run_getopts}, {"hash", run_hash},         {"let", run_let},
    {"local", run_declare},   {"mapfile", run_mapfile},   {"popd", run_popd},
    {"printf", run_printf},   {"pushd", run_pushd},       {"pwd", run_pwd},
    {"read", run_read},       {"readarray", run_mapfile}, {"readonly", run_declare},
    {"return", run_return},   {"set", run_set},           {"setopt", run_shopt},
    {"shift", run_shift},     {"shopt", run_shopt},       {"test", run_test_command},
    {"trap", run_trap},       {"true", run_true},         {"typeset", run_declare},
    {"unset", run_unset},
}};

}  // namespace

Builtin find_builtin(std::string_view name) {
  const auto* found = std::partition_point(kBuiltins.begin(), kBuiltins.end(),
                                           [&](const Entry& entry) { return entry.name < name; });
  return found != kBuiltins.end() && found->name == name ? found->run : nullptr;
}

std::optional<Value> BuiltinOptions::value(char letter) const {
  const auto found = values.find(letter);
  return found == values.end() ? std::nullopt : std::optional(found->second);
}

BuiltinOptions parse_options(std::span<const Argument> arguments, std::string_view with_values) {
  BuiltinOptions options;
  const auto take = [&]() -> const Value& { return std::exchange(arguments, arguments.subspan(1))[0].value; };
  while (!arguments.empty()) {
    const std::string_view text = arguments[0].value.pattern;
    if (text.size() < 2 || !contains("-+", text[0]) || is_digit(text[1])) break;
    const Value& word = take();
    if (text == "--") break;
    for (std::size_t at = 1; at < text.size(); ++at) {
      (text[0] == '-' ? options.on : options.off) += text[at];
      if (!contains(with_values, text[at])) continue;
      options.values[text[at]] =
          at + 1 < text.size() || arguments.empty() ? word.with(text.substr(at + 1)) : take();
      break;
    }
  }
  options.operands = arguments;
  return options;
}

void print(Interpreter& shell, const BuiltinCall& call, Value text) {
  Scope scope = call.scope;
  scope.uncertain = is_uncertain(shell);
  write_output(shell, 1, shell.machine.carry(std::move(text), call.flow), scope);
}

void print_environment(Interpreter& shell, const BuiltinCall& call) {
  Value listing = Value::unknown(shell.machine.record(EffectKind::getenv, {"*"}, call.scope));
  shell.state.slots.for_each_difference({}, [&](SlotId slot) {
    charge(shell);
    const auto alternatives = shell.state.at(slot);
    for (const Binding& binding : *alternatives)
      listing.flow = shell.flows.merge(listing.flow, flow_of(binding, shell.flows));
  });
  print(shell, call, std::move(listing));
}

}  // namespace seatbelt::bash
