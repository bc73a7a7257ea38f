// The builtins for options, positional parameters and traps.
#include <algorithm>
#include <array>

#include "shell/builtins/builtins.hpp"
#include "shell/run/statements.hpp"
#include "shell/run/variables.hpp"
#include "shell/words/operators.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

struct ShellOption {
  std::string_view name;
  char letter;
  FixedSlot slot;
};

/// Those that change what runs or what is shown. `globdots` is zsh's.
constexpr std::array<ShellOption, 12> kOptions{{{"errexit", 'e', kErrExit},
                                                {"nounset", 'u', kNoUnset},
                                                {"noglob", 'f', kNoGlob},
                                                {"allexport", 'a', kAllExport},
                                                {"xtrace", 'x', kXTrace},
                                                {"dotglob", '-', kDotGlob},
                                                {"globdots", '-', kDotGlob},
                                                {"extglob", '-', kExtGlob},
                                                {"globstar", '-', kGlobStar},
                                                {"nocaseglob", '-', kNoCaseGlob},
                                                {"nocasematch", '-', kNoCaseMatch},
                                                {"lastpipe", '-', kLastPipe}}};

std::optional<long long> number_in(Interpreter& shell, const Reference& variable) {
  return parse_integer(value_of(shell, variable).value_or(Value{"1"}).pattern);
}

struct FoundOption {
  Value letter;
  std::optional<Value> argument;
  /// Where the next one starts: a word from 1, and a byte in it.
  long long word = 1;
  std::size_t byte = 1;
};

FoundOption next_option(std::string_view letters, std::span<const Value> words, long long index,
                        std::size_t byte) {
  const Value& word = words[static_cast<std::size_t>(index - 1)];
  const char letter = word.pattern[byte];
  const bool is_last = byte + 1 == word.pattern.size();
  FoundOption found{{{letter}}, std::nullopt, is_last ? index + 1 : index, is_last ? 1 : byte + 1};
  const bool is_silent = letters.starts_with(':');
  const std::size_t declared = letter == ':' ? letters.npos : letters.find(letter);
  const bool needs_value = declared != letters.npos && letters.substr(declared + 1).starts_with(':');
  if (declared == letters.npos || (needs_value && is_last && index == std::ssize(words))) {
    if (is_silent) found.argument = found.letter;
    found.letter = {is_silent && needs_value ? ":" : "?"};
  } else if (needs_value) {
    found = {found.letter,
             is_last ? words[static_cast<std::size_t>(index)] : word.with(word.pattern.substr(byte + 1)),
             index + (is_last ? 2 : 1)};
  }
  return found;
}

std::string signal_name(const Value& signal) {
  const std::string name = change_case(signal, "^^").pattern;
  return name == "0" ? "EXIT" : name.substr(name.starts_with("SIG") ? 3 : 0);
}

}  // namespace

void set_option(Interpreter& shell, std::string_view typed, bool on) {
  // zsh ignores case and underscores in a name.
  const std::string name = typed.size() == 1 ? std::string(typed) : lower(replace_all(typed, "_", ""));
  for (const ShellOption& option : kOptions) {
    if (option.name != name && (name.size() != 1 || name[0] != option.letter || option.letter == '-'))
      continue;
    shell.state.set(option.slot, on ? Binding::text({}) : Binding{});
  }
}

Exits run_set(Interpreter& shell, const BuiltinCall& call) {
  std::span<const Argument> rest = call.arguments();
  // Scripts filter this listing to look at their own variables, as every `configure` does.
  const bool is_filtered = shell.origin.definite_only && shell.forks > 0;
  if (rest.empty()) is_filtered ? print(shell, call, Value::unknown()) : print_environment(shell, call);
  bool sets_parameters = false;
  while (!rest.empty() && !sets_parameters && rest[0].value.pattern.find_first_of("-+") == 0) {
    const std::string_view word = std::exchange(rest, rest.subspan(1))[0].value.pattern;
    sets_parameters = word == "--" || (word == "-" && !rest.empty());
    for (const char& letter : word.substr(1)) {
      const bool is_named = letter == 'o' && !rest.empty();
      set_option(shell,
                 is_named ? std::exchange(rest, rest.subspan(1))[0].value.pattern : std::string{letter},
                 word[0] == '-');
    }
  }
  if (sets_parameters || !rest.empty()) set_parameters(shell, values_of(rest), call.open);
  return finish_supposing(shell, Truth::yes);
}

Exits run_shopt(Interpreter& shell, const BuiltinCall& call) {
  const BuiltinOptions options = parse_options(call.arguments());
  const bool turns_on = options.has('s') || call.name() == "setopt";
  if (!turns_on && !options.has('u')) return finish(shell, Truth::maybe);
  for (const Argument& name : options.operands) set_option(shell, name.value.pattern, turns_on);
  return finish_supposing(shell, Truth::yes);
}

Exits run_shift(Interpreter& shell, const BuiltinCall& call) {
  const Binding old = parameters(shell);
  std::vector<Value> values = values_of(old);
  charge(shell, values.size() / 32);
  const auto count = call.arguments().empty() ? 1 : parse_integer(call.arguments()[0].value.pattern);
  const auto dropped = values.begin() + std::clamp<long long>(count.value_or(0), 0, std::ssize(values));
  const auto first_hole =
      std::find_if(values.begin(), dropped, [](const Value& value) { return !value.is_known(); });
  if (!count || (old.open && first_hole != dropped)) {
    // It is not known how many words go, so what is left may start anywhere.
    const std::optional<std::size_t> taken = pick(shell, 2);
    values.erase(values.begin(), dropped);
    if (taken != 0) values = {Value::unknown(flow_of(old, shell.flows))};
    set_parameters(shell, std::move(values), true);
    return finish(shell, Truth::maybe);
  }
  if (*count < 0 || *count > std::ssize(values)) return finish(shell, old.open ? Truth::maybe : Truth::no);
  values.erase(values.begin(), dropped);
  set_parameters(shell, std::move(values), old.open);
  return finish(shell);
}

Exits run_getopts(Interpreter& shell, const BuiltinCall& call) {
  if (call.arguments().size() < 2) return finish(shell, Truth::no);
  const Value& letters = call.arguments()[0].value;
  const Reference result{call.arguments()[1].value.pattern};
  const std::vector<Value> words =
      call.arguments().size() > 2 ? values_of(call.arguments().subspan(2)) : values_of(parameters(shell));
  const std::optional<long long> index = number_in(shell, {"OPTIND"});
  const Binding position = choose(shell, kOptionLetter);
  const Value word = index && *index >= 1 && *index <= std::ssize(words)
                         ? words[static_cast<std::size_t>(*index - 1)]
                         : Value{};
  if (!index || !letters.is_known() || !word.is_known() || !position.value.is_known()) {
    for (const Reference& target : {result, Reference{"OPTARG"}, Reference{"OPTIND"}})
      assign(shell, target, Value::unknown(word.flow));
    return finish(shell, Truth::maybe);
  }
  if (word.pattern.size() < 2 || word.pattern[0] != '-' || word.pattern == "--") {
    assign(shell, result, {"?"});
    if (word.pattern == "--") assign(shell, {"OPTIND"}, {std::to_string(*index + 1)});
    return finish(shell, Truth::no);
  }
  const bool resumes =
      position.value.pattern == std::to_string(*index) && position.number < word.pattern.size();
  const FoundOption found = next_option(letters.pattern, words, *index, resumes ? position.number : 1);
  assign(shell, result, found.letter);
  assign(shell, {"OPTARG"}, found.argument.value_or(Value{}));
  assign(shell, {"OPTIND"}, {std::to_string(found.word)});
  shell.state.set(kOptionLetter,
                  {.kind = Binding::Kind::text, .value = {std::to_string(found.word)}, .number = found.byte});
  return finish(shell);
}

Exits run_trap(Interpreter& shell, const BuiltinCall& call) {
  const BuiltinOptions options = parse_options(call.arguments());
  if (options.operands.empty() || !options.on.empty()) return finish(shell);
  const Value& code = options.operands[0].value;
  const bool resets = options.operands.size() == 1 || parse_integer(code.pattern).has_value();
  for (const Argument& signal : options.operands.subspan(resets ? 0 : 1)) {
    const std::string name = signal_name(signal.value);
    // Any trap but that of the exit may have fired before it is replaced.
    if (name != "EXIT") shell.state = run_traps(shell, name);
    const Binding old = choose(shell, kTraps);
    auto traps = old.elements ? std::make_shared<Elements>(*old.elements) : std::make_shared<Elements>();
    charge(shell, traps->size());
    traps->erase({0, name});
    if (!resets && code.pattern != "-") traps->emplace(Key{0, name}, code);
    shell.state.set(
        kTraps, {.kind = Binding::Kind::array, .value = {}, .elements = std::move(traps), .open = old.open});
  }
  return finish_supposing(shell, Truth::yes);
}

}  // namespace seatbelt::bash
