#include "analysis/bash/interpreter/builtins.hpp"

#include <algorithm>
#include <array>
#include <climits>

#include "analysis/bash/interpreter/expand.hpp"
#include "analysis/bash/interpreter/variables.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"

namespace seatbelt::bash {
namespace {

Exits run_true(Interpreter& shell, const BuiltinCall& call) {
  Exits exits = finish_supposing(shell, truth(call.name() != "false"));
  exits.is_certain = call.statement.redirections.empty();
  return exits;
}

Exits run_test_command(Interpreter& shell, const BuiltinCall& call) {
  std::span<const Argument> arguments = call.arguments();
  const bool is_closed = !arguments.empty() && arguments.back().value.text == "]";
  if (call.name() == "[" && !is_closed) return finish(shell, Truth::maybe);
  const Truth result = run_test(shell, arguments.first(arguments.size() - (call.name() == "[" ? 1 : 0)));
  return finish_test(shell, call.open ? Truth::maybe : result, call.statement.words);
}

Exits ending_with(Interpreter& shell, const BuiltinCall& call) {
  ++shell.progress.jumps;
  if (call.arguments().empty()) return finish(shell, shell.state.status);
  const std::optional<long long> code = parse_integer(call.arguments()[0].value.text);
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
  const auto count = call.arguments().empty() ? 1 : parse_integer(call.arguments()[0].value.text);
  const bool is_clear = count && *count > 0;
  const auto level = static_cast<std::size_t>(std::min<long long>(count.value_or(0), std::ssize(loops)));
  shell.state.status = Truth::yes;
  ++shell.progress.jumps;
  for (std::size_t outward = 1; outward <= loops.size(); ++outward) {
    Loop& loop = *loops[loops.size() - outward];
    if (is_clear && outward != level) continue;
    (call.name() == "break" ? loop.breaks : loop.continues).add(shell.state, shell.joiner);
    // Whether it ends a subshell that is inside a loop depends on the kind of subshell.
    if (is_clear && !loop.is_outside_subshell) return {};
  }
  return finish(shell);
}

SimpleCommand launch_of(const BuiltinCall& call, std::span<const Argument> words) {
  SimpleCommand launch = call;
  launch.words = words;
  return launch;
}

/// `type -P`, `which` and `command -v`. A name with a slash is its own answer, and so is a bare `$0`: the
/// shell found its script by that name.
Exits run_which(Interpreter& shell, const BuiltinCall& call) {
  const BuiltinOptions options = parse_options(call.arguments());
  const bool describes = call.name() == "type" ? !options.has('P') && !options.has('p') : options.has('V');
  const bool wants_file = call.name() == "type" || call.name() == "which";
  for (const Argument& operand : options.operands) {
    const std::string& name = operand.value.text;
    const bool is_as_typed = contains(name, '/') ||
                             (shell.origin.in_disk_script && name == shell.program.name.text) ||
                             (!wants_file && (find_builtin(name) != nullptr || find_function(shell, name)));
    print(
        shell, call,
        describes ? Value::unknown() : operand.value.with((is_as_typed ? name : "/usr/bin/" + name) + '\n'));
  }
  Exits exits = finish(shell, Truth::maybe);
  exits.from_program = true;
  return exits;
}

/// `command` and `builtin`.
Exits run_command(Interpreter& shell, const BuiltinCall& call) {
  const BuiltinOptions options = parse_options(call.arguments());
  if (options.operands.empty()) return finish(shell);
  if (options.has('v') || options.has('V')) return run_which(shell, call);
  const Override depth(shell.scope.depth, shell.scope.deeper());
  return run_builtin_or_program(shell, launch_of(call, options.operands));
}

Exits run_exec(Interpreter& shell, const BuiltinCall& call) {
  const BuiltinOptions options = parse_options(call.arguments(), "a");
  if (options.operands.empty()) {
    call.redirections.keep();
    return finish(shell);
  }
  const Exits exits = run_program(shell, launch_of(call, options.operands));
  leave_process(shell, exits);
  ++shell.progress.jumps;
  return {.failure = supposed(shell, exits.failure)};
}

Exits run_enable(Interpreter& shell, const BuiltinCall& call) {
  shell.program.lacks_builtins = parse_options(call.arguments(), "f").has('n');
  if (shell.program.lacks_builtins)
    shell.call_state.unseen_code("it turns off builtins of the shell", call.scope);
  return finish(shell, Truth::maybe);
}

struct Entry {
  std::string_view name;
  Builtin run;
};

/// Sorted by name.
constexpr std::array<Entry, 41> kBuiltins{{
    {":", run_true},
    {"[", run_test_command},
    {"alias", run_alias},
    {"break", run_break},
    {"builtin", run_command},
    {"cd", run_cd},
    {"command", run_command},
    {"continue", run_break},
    {"declare", run_declare},
    {"echo", run_echo},
    {"enable", run_enable},
    {"exec", run_exec},
    {"exit", run_exit},
    {"export", run_declare},
    {"false", run_true},
    {"getopts", run_getopts},
    {"hash", run_hash},
    {"let", run_let},
    {"local", run_declare},
    {"mapfile", run_mapfile},
    {"popd", run_popd},
    {"print", run_print},
    {"printf", run_printf},
    {"pushd", run_pushd},
    {"pwd", run_pwd},
    {"read", run_read},
    {"readarray", run_mapfile},
    {"readonly", run_declare},
    {"return", run_return},
    {"set", run_set},
    {"setopt", run_shopt},
    {"shift", run_shift},
    {"shopt", run_shopt},
    {"test", run_test_command},
    {"trap", run_trap},
    {"true", run_true},
    {"type", run_which},
    {"typeset", run_declare},
    {"unset", run_unset},
    {"whence", run_which},
    {"which", run_which},
}};

/// Where `cd` finds a relative name if the call has set CDPATH.
Value search_folders(Interpreter& shell, const Value& target, const Scope& scope) {
  if (!is_changed_by_call(shell, "CDPATH") || target.text.find_first_of("/.") == 0) return target;
  const Value folders = value_of(shell, {"CDPATH"}).value_or(Value{});
  for (const std::string_view folder : split_words(folders.text, ":")) {
    Value candidate = target.with(join_path(folder, target.text));
    if (shell.call_state.kind(candidate, scope) == FileKind::folder) return candidate;
  }
  return target;
}

/// Moves on success. It can fail if the folder is missing, and goes nowhere if its name is empty.
Exits enter(Interpreter& shell, const Scope& scope, const Value& target) {
  const std::optional<FileKind> kind = shell.call_state.kind(target, scope);
  const bool is_below_unknown = !scope.remote && target.is_known() && !target.text.starts_with('/');
  const bool may_fail = kind ? *kind != FileKind::folder : target.may_vanish || is_below_unknown;
  const Exits stayed = finish_supposing(shell, may_fail ? Truth::maybe : Truth::yes);
  Value folder = shell.call_state.locate(target, scope);
  if (folder.text.size() > PATH_MAX) folder.text = {kHole};
  assign(shell, {"OLDPWD"}, scope.folder);
  shell.state.set(kFolder, Binding::text(std::move(folder)));
  if (const auto slot = shell.names.find("PWD", SlotKind::variable)) shell.state.set(*slot, {});
  return {finish(shell).success, stayed.failure};
}

/// `pushd +1` and `popd -1` lead to one of the folders on the stack.
Exits rotate(Interpreter& shell, const BuiltinCall& call) {
  std::vector<Value> folders = values_of(choose(shell, kFolderStack));
  folders.push_back(call.scope.folder);
  shell.state.set(kFolderStack, Binding::list(folders, true));
  return enter(shell, call.scope, pick_value(shell, folders));
}

bool is_rotation(std::span<const Argument> operands) {
  return !operands.empty() && operands[0].value.text.size() > 1 && contains("+-", operands[0].value.text[0]);
}

/// The builtins for options, positional parameters and traps.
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
  return parse_integer(value_of(shell, variable).value_or(Value{"1"}).text);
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
  const char letter = word.text[byte];
  const bool is_last = byte + 1 == word.text.size();
  FoundOption found{{{letter}}, std::nullopt, is_last ? index + 1 : index, is_last ? 1 : byte + 1};
  const bool is_silent = letters.starts_with(':');
  const std::size_t declared = letter == ':' ? letters.npos : letters.find(letter);
  const bool needs_value = declared != letters.npos && letters.substr(declared + 1).starts_with(':');
  if (declared == letters.npos || (needs_value && is_last && index == std::ssize(words))) {
    if (is_silent) found.argument = found.letter;
    found.letter = {is_silent && needs_value ? ":" : "?"};
  } else if (needs_value) {
    found = {found.letter,
             is_last ? words[static_cast<std::size_t>(index)] : word.with(word.text.substr(byte + 1)),
             index + (is_last ? 2 : 1)};
  }
  return found;
}

std::string signal_name(const Value& signal) {
  const std::string name = change_case(signal, "^^").text;
  return name == "0" ? "EXIT" : name.substr(name.starts_with("SIG") ? 3 : 0);
}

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
    const std::string_view text = arguments[0].value.text;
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

void print(Interpreter& shell, const BuiltinCall& call, Value text, int descriptor) {
  Scope scope = call.scope;
  scope.uncertain = is_uncertain(shell);
  write_output(shell, descriptor, shell.flows.carrying(std::move(text), call.flow), scope);
}

void print_environment(Interpreter& shell, const BuiltinCall& call) {
  // How the shells write a line. `set` has only the first two forms.
  constexpr std::array<std::string_view, 5> kForms{R"(\1=\2)", R"(\1='\2')", R"(declare -x \1="\2")",
                                                   R"(export \1=\2)", R"(export \1='\2')"};
  const Selection line{.lines = {"^([^=]*)=(.*)"}, .syntax = Selection::Syntax::extended};
  Value listing = Value::unknown();
  shell.state.slots.for_each_difference({}, [&](SlotId slot) {
    shell.budget.charge();
    const auto alternatives = shell.state.at(slot);
    for (const Binding& binding : *alternatives)
      listing.flow = shell.flows.merge(listing.flow, flow_of(binding, shell.flows));
  });
  // A filter can be run over the environment, but not over a file whose text a variable holds.
  listing.is_lines = !shell.call_state.holds_file_data(listing.flow);
  for (const std::string_view form : std::span(kForms).first(call.name() == "set" ? 2 : kForms.size())) {
    listing.flow =
        shell.flows.merge(listing.flow, shell.call_state.record(EffectKind::getenv, {"*"}, call.scope));
    shell.call_state.analysis().effects.back().filters =
        std::make_shared<LineFilters>(LineFilters{{LineFilter::Kind::substitute, line, std::string(form)}});
  }
  // Data that `print` adds would make it other text than lines.
  BuiltinCall bare = call;
  listing.flow = shell.flows.merge(listing.flow, std::exchange(bare.flow, Flow::none));
  print(shell, bare, std::move(listing));
}

Exits run_cd(Interpreter& shell, const BuiltinCall& call) {
  const BuiltinOptions options = parse_options(call.arguments());
  const bool goes_back = !options.operands.empty() && options.operands[0].value.text == "-";
  const std::optional<Value> target = options.operands.empty() || goes_back
                                          ? value_of(shell, {goes_back ? "OLDPWD" : "HOME"})
                                          : search_folders(shell, options.operands[0].value, call.scope);
  if (!target) return finish(shell, Truth::no);
  if (goes_back) print(shell, call, target->with(target->text + '\n'));
  // Bash refuses several operands, and other shells take the first.
  const State refused = options.operands.size() > 1 ? finish(shell, Truth::no).failure : State{};
  return shell.joiner.join(enter(shell, call.scope, *target), Exits{.failure = refused});
}

Exits run_pushd(Interpreter& shell, const BuiltinCall& call) {
  const BuiltinOptions options = parse_options(call.arguments());
  const Binding old = choose(shell, kFolderStack);
  if (is_rotation(options.operands)) return rotate(shell, call);
  std::vector<Value> stack = values_of(old);
  shell.budget.charge(stack.size() / 32);
  if (options.operands.empty() && stack.empty()) return finish(shell, Truth::no);
  const Value target =
      options.operands.empty() ? stack.back() : search_folders(shell, options.operands[0].value, call.scope);
  if (options.operands.empty()) stack.pop_back();
  stack.push_back(options.has('n') ? target : call.scope.folder);
  print(shell, call, Value::unknown());
  Exits exits = options.has('n') ? finish(shell) : enter(shell, call.scope, target);
  exits.success.set(kFolderStack, Binding::list(std::move(stack), old.open));
  return exits;
}

Exits run_popd(Interpreter& shell, const BuiltinCall& call) {
  const BuiltinOptions options = parse_options(call.arguments());
  const Binding old = choose(shell, kFolderStack);
  if (is_rotation(options.operands) || old.open) return rotate(shell, call);
  std::vector<Value> stack = values_of(old);
  shell.budget.charge(stack.size() / 32);
  if (stack.empty()) return finish_supposing(shell, Truth::no);
  const Value target = std::move(stack.back());
  stack.pop_back();
  shell.state.set(kFolderStack, Binding::list(std::move(stack)));
  print(shell, call, Value::unknown());
  return options.has('n') ? finish(shell) : enter(shell, call.scope, target);
}

Exits run_pwd(Interpreter& shell, const BuiltinCall& call) {
  print(shell, call, call.scope.folder.with(call.scope.folder.text + '\n'));
  return finish_supposing(shell, Truth::yes);
}

void set_option(Interpreter& shell, std::string_view typed, bool on) {
  // zsh ignores case and underscores in a name.
  const std::string name = typed.size() == 1 ? std::string(typed) : lower(replace_all(typed, "_", ""));
  // The declarations of shells say which one it is through these two. `ksharrays` makes zsh count as bash
  // does.
  if (name == "zsh" && on) shell.state.set(kZsh, Binding::text({name}));
  if (name == "anyshell" || name == "ksharrays") doubt_dialect(shell);
  for (const ShellOption& option : kOptions) {
    if (option.name != name && (name.size() != 1 || name[0] != option.letter || option.letter == '-'))
      continue;
    shell.state.set(option.slot, on ? Binding::text({}) : Binding{});
  }
}

Exits run_set(Interpreter& shell, const BuiltinCall& call) {
  std::span<const Argument> rest = call.arguments();
  // Scripts filter this listing to look at their own variables, as every `configure` does.
  const bool is_filtered = shell.origin.in_disk_script && shell.context.forks > 0;
  if (rest.empty()) is_filtered ? print(shell, call, Value::unknown()) : print_environment(shell, call);
  if (rest.size() > 1 && rest[0].value.text == "-A" && may_be_zsh(shell)) {
    assign_array(shell, rest[1].value.text, Binding::list(values_of(rest.subspan(2)), call.open));
    return finish(shell);
  }
  bool sets_parameters = false;
  while (!rest.empty() && !sets_parameters && rest[0].value.text.find_first_of("-+") == 0) {
    const std::string_view word = std::exchange(rest, rest.subspan(1))[0].value.text;
    sets_parameters = word == "--" || (word == "-" && !rest.empty());
    for (const char& letter : word.substr(1)) {
      const bool is_named = letter == 'o' && !rest.empty();
      set_option(shell, is_named ? std::exchange(rest, rest.subspan(1))[0].value.text : std::string{letter},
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
  for (const Argument& name : options.operands) set_option(shell, name.value.text, turns_on);
  return finish_supposing(shell, Truth::yes);
}

Exits run_shift(Interpreter& shell, const BuiltinCall& call) {
  const Binding old = parameters(shell);
  std::vector<Value> values = values_of(old);
  shell.budget.charge(values.size() / 32);
  const auto count = call.arguments().empty() ? 1 : parse_integer(call.arguments()[0].value.text);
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
  const Reference result{call.arguments()[1].value.text};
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
  if (word.text.size() < 2 || word.text[0] != '-' || word.text == "--") {
    assign(shell, result, {"?"});
    if (word.text == "--") assign(shell, {"OPTIND"}, {std::to_string(*index + 1)});
    return finish(shell, Truth::no);
  }
  const bool resumes = position.value.text == std::to_string(*index) && position.number < word.text.size();
  const FoundOption found = next_option(letters.text, words, *index, resumes ? position.number : 1);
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
  const bool resets = options.operands.size() == 1 || parse_integer(code.text).has_value();
  for (const Argument& signal : options.operands.subspan(resets ? 0 : 1)) {
    const std::string name = signal_name(signal.value);
    // Any trap but that of the exit may have fired before it is replaced.
    if (name != "EXIT") shell.state = run_traps(shell, name);
    const Binding old = choose(shell, kTraps);
    auto traps = old.elements ? std::make_shared<Elements>(*old.elements) : std::make_shared<Elements>();
    shell.budget.charge(traps->size());
    traps->erase({0, name});
    if (!resets && code.text != "-") traps->emplace(Subscript{0, name}, code);
    shell.state.set(
        kTraps, {.kind = Binding::Kind::array, .value = {}, .elements = std::move(traps), .open = old.open});
  }
  return finish_supposing(shell, Truth::yes);
}

}  // namespace seatbelt::bash
