// `cd`, `pushd`, `popd` and `pwd`.
#include <climits>

#include "shell/builtins/builtins.hpp"
#include "shell/run/variables.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt::bash {
namespace {

/// Where `cd` finds a relative name if the call has set CDPATH.
Value search_folders(Interpreter& shell, const Value& target, const Scope& scope) {
  if (!is_changed_by_call(shell, "CDPATH") || target.pattern.find_first_of("/.") == 0) return target;
  const Value folders = value_of(shell, {"CDPATH"}).value_or(Value{});
  for (const std::string_view folder : split_words(folders.pattern, ":")) {
    Value candidate = target.with(join_path(folder, target.pattern));
    if (shell.machine.kind(candidate, scope) == FileKind::folder) return candidate;
  }
  return target;
}

/// Moves on success. It can fail if the folder is missing, and goes nowhere if its name is empty.
Exits enter(Interpreter& shell, const Scope& scope, const Value& target) {
  const std::optional<FileKind> kind = shell.machine.kind(target, scope);
  const bool is_below_unknown = !scope.remote && target.is_known() && !target.pattern.starts_with('/');
  const bool may_fail = kind ? *kind != FileKind::folder : target.may_vanish || is_below_unknown;
  const Exits stayed = finish_supposing(shell, may_fail ? Truth::maybe : Truth::yes);
  Value folder = shell.machine.locate(target, scope);
  if (folder.pattern.size() > PATH_MAX) folder.pattern = {kHole};
  assign(shell, {"OLDPWD"}, scope.folder);
  shell.state.set(kFolder, Binding::text(std::move(folder)));
  if (const auto slot = find_slot(shell, "PWD", SlotKind::variable)) shell.state.set(*slot, {});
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
  return !operands.empty() && operands[0].value.pattern.size() > 1 &&
         contains("+-", operands[0].value.pattern[0]);
}

}  // namespace

Exits run_cd(Interpreter& shell, const BuiltinCall& call) {
  const BuiltinOptions options = parse_options(call.arguments());
  const bool goes_back = !options.operands.empty() && options.operands[0].value.pattern == "-";
  const std::optional<Value> target = options.operands.empty() || goes_back
                                          ? value_of(shell, {goes_back ? "OLDPWD" : "HOME"})
                                          : search_folders(shell, options.operands[0].value, call.scope);
  if (!target) return finish(shell, Truth::no);
  if (goes_back) print(shell, call, target->with(target->pattern + '\n'));
  // Bash refuses several operands, and other shells take the first.
  const State refused = options.operands.size() > 1 ? finish(shell, Truth::no).failure : State{};
  return shell.joiner.join(enter(shell, call.scope, *target), Exits{.failure = refused});
}

Exits run_pushd(Interpreter& shell, const BuiltinCall& call) {
  const BuiltinOptions options = parse_options(call.arguments());
  const Binding old = choose(shell, kFolderStack);
  if (is_rotation(options.operands)) return rotate(shell, call);
  std::vector<Value> stack = values_of(old);
  charge(shell, stack.size() / 32);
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
  charge(shell, stack.size() / 32);
  if (stack.empty()) return finish_supposing(shell, Truth::no);
  const Value target = std::move(stack.back());
  stack.pop_back();
  shell.state.set(kFolderStack, Binding::list(std::move(stack)));
  print(shell, call, Value::unknown());
  return options.has('n') ? finish(shell) : enter(shell, call.scope, target);
}

Exits run_pwd(Interpreter& shell, const BuiltinCall& call) {
  print(shell, call, call.scope.folder.with(call.scope.folder.pattern + '\n'));
  return finish_supposing(shell, Truth::yes);
}

}  // namespace seatbelt::bash
