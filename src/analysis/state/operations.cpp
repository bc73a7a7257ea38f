#include "analysis/state/operations.hpp"

#include <algorithm>
#include <utility>

#include "analysis/state/lines.hpp"
#include "base/address.hpp"
#include "base/hash.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"
#include "host/git.hpp"

namespace seatbelt {
namespace {

/// A tree that is copied onto an existing folder replaces only the files that it has itself.
void copy_tree(const std::string& source, const Value& target, const Value& data, bool moves,
               const Scope& there, CallState& state) {
  Scope here = there;
  here.remote = false;
  const bool is_file = state.kind({source}, here) == FileKind::file;
  if (is_file || state.kind(target, there) != FileKind::folder) {
    return state.write(target, data, there, {.recursive = !is_file, .moves = moves, .copy_of = source});
  }
  const std::vector<FolderEntry> entries = state.list({source}, here);
  if (entries.empty()) state.write(target, data, there, {.appends = true});
  for (const FolderEntry& entry : entries) {
    copy_tree(join_path(source, entry.name), target.with(join_path(target.text, entry.name)), data, moves,
              nested(there), state);
  }
}

/// The target stands for a path for each listed file, and so does not say which files are replaced.
void place_listed(const Transfer& transfer, const Value& contents, const Value& destination, bool into_folder,
                  const Scope& there, CallState& state) {
  if (!destination.is_known() || there.remote) return;
  for (const Value& file :
       state.listed_files(transfer.source, transfer.scope).value_or(std::vector<Value>{})) {
    const Value target =
        into_folder ? destination.with(join_path(destination.text, base_name(file.text))) : destination;
    if (state.resolve(target, there) == file.text) continue;
    const bool moves = transfer.kind == Transfer::Kind::move;
    if (moves) state.note_move(file, target, there);
    if (into_folder && state.kind(target, there) == FileKind::file)
      state.write(target, contents, there, {.moves = moves});
  }
}

/// Marks the read of a file that is copied to the same place in another work tree of its repository.
void note_worktree_copy(const Value& original, const Value& contents, const Value& target, const Scope& there,
                        CallState& state) {
  const std::string to = state.resolve(target, there);
  if (base_name(to) != base_name(original.text) || !original.is_known() || there.remote) return;
  const auto root = repository_root(parent_path(original.text), state.host());
  if (!root || !to.ends_with(original.text.substr(root->size()))) return;
  const std::string tree = to.substr(0, to.size() - (original.text.size() - root->size()));
  const auto made = state.analysis().worktrees.find(tree);
  const bool is_new = made != state.analysis().worktrees.end() && made->second == *root;
  if (!is_new && std::ranges::count(other_worktrees(*root, state.host()), tree) == 0) return;
  for (const EffectId id : state.flows().origins(contents.flow)) {
    Effect& read = state.analysis().effects[id];
    if (read.kind == EffectKind::read && read.command == there.command && read.target.text == original.text)
      read.to_worktree = true;
  }
}

/// As Effect::request.
std::uint64_t request_digest(const Request& request, const Effect& send, const Analysis& analysis) {
  // Another program's output may be made of files that no effect names.
  const auto is_plain = [&](EffectId id) {
    const Effect& origin = analysis.effects[id];
    return origin.kind == EffectKind::getenv
               ? origin.target.text != "*"
               : origin.kind == EffectKind::run && origin.command == send.command;
  };
  std::string text = request.methods.empty() ? "post " : "";
  for (const Value& method : request.methods) text += lower(method.text) + ' ';
  text += request.address.text;
  const bool is_web =
      request.address.text.starts_with("http://") || request.address.text.starts_with("https://");
  if (!is_web || contains(text, kHole) || !std::ranges::all_of(analysis.flows.origins(send.from), is_plain))
    return 0;
  return quick_hash(sha256(text));
}

Outcome opaque(const GivenCode& code) { return {Value::unknown(code.input_flow())}; }

Outcome unseen(const GivenCode& code, std::string_view why, CallState& state) {
  if (code.language == Language::sql)
    state.record(EffectKind::sql, Value::unknown(), code.scope, code.source.flow);
  if (!kNarrowLanguages.has(code.language)) state.unseen_code(why, code.scope, code.source.flow);
  return opaque(code);
}

Outcome open_file(GivenCode code, DiskFile file, CallState& state,
                  const std::function<Outcome(GivenCode)>& read) {
  using Problem = FileText::Problem;
  const bool is_shell = code.language == Language::shell;
  if (file.contents.problem == Problem::not_regular && state.host().kind(file.path) != FileKind::folder) {
    return unseen(code, "it comes from a pipe or a device", state);
  }
  if (file.edited && file.contents && is_shell) return unseen(code, "the call edits the script first", state);
  if (code.language == Language::sql && file.contents.problem == Problem::unreadable)
    return unseen(code, "its file cannot be read", state);
  // The reader of SQL takes large, wide and compressed files piece by piece.
  if (code.language == Language::sql && (!file.contents || file.is_binary)) return read(std::move(code));
  auto& open = state.open_scripts;
  // A script may call itself with other arguments, but once is enough to see what it does.
  if (!file.contents || file.is_binary || std::ranges::count(open, file.path) > 1) return opaque(code);
  if (++state.scripts_followed > kMaxScripts) {
    throw LimitExceeded("The call runs scripts more than " + std::to_string(kMaxScripts) + " times.");
  }
  code.scope.in_disk_script = !state.is_authored(file.path);
  code.scope.script = state.keep_path(std::move(file.path));
  code.source = {code.shell != nullptr ? with_secrets_unknown(file.contents.text, code.source.flow, state)
                                       : std::move(file.contents.text)};
  open.push_back(code.scope.script);
  Outcome outcome = read(std::move(code));
  open.pop_back();
  return outcome;
}

}  // namespace

FileAccess access_for(const Transfer& transfer, const CallState& state) {
  const bool moves = transfer.kind == Transfer::Kind::move;
  if (transfer.kind == Transfer::Kind::link || (!moves && !transfer.recursive)) return {};
  const auto kind = state.kind(transfer.source, transfer.scope);
  return {.recursive = moves ? kind == FileKind::folder : kind != FileKind::file};
}

void carry_out(const Transfer& transfer, const Value& contents, const Value& destination, bool into_folder,
               const Scope& there, CallState& state) {
  const Value& source = transfer.source;
  const Value target = into_folder
                           ? destination.with(join_path(destination.text, "").append(base_name(source.text)))
                           : destination;
  if (transfer.kind == Transfer::Kind::link) {
    // A symbolic link's target is relative to the link and a hard link's to the working folder.
    const Value linked =
        state.kind(source, there) != FileKind::missing ? state.locate(source, there) : source;
    return state.make_link(target, {linked.text, contents.flow}, there);
  }
  const FileAccess access = access_for(transfer, state);
  const bool moves = transfer.kind == Transfer::Kind::move;
  if (moves) state.remove(source, transfer.scope, {.recursive = access.recursive, .moves = true});
  const Value original = state.locate(source, transfer.scope);
  if (!transfer.scope.remote) {
    if (moves) state.note_move(source, target, there);
    if (!moves && !access.recursive) note_worktree_copy(original, contents, target, there, state);
    place_listed(transfer, contents, destination, into_folder, there, state);
  }
  if (access.recursive && !transfer.scope.remote && original.is_known())
    return copy_tree(original.text, target, contents, moves, there, state);
  const bool merges = access.recursive && state.kind(target, there) == FileKind::folder;
  state.write(target, contents, there,
              {.recursive = access.recursive && !merges, .appends = merges, .moves = moves});
}

void remove_folder_of(const Value& entry, const Scope& scope, CallState& state) {
  state.remove(entry.with(join_path(parent_path(entry.text), "")), scope, {.recursive = true});
}

Flow make_request(const Request& request, const Scope& scope, CallState& state) {
  Value address = request.address;
  if (const Address parsed = request.port ? parse_address(address.text) : Address{};
      request.port && parsed.port == 0)
    address.text = "[" + parsed.host + "]:" + request.port->text;
  const auto may_change = [](const Value& method) {
    return !has_word("get head options", lower(method.text));
  };
  const bool sends = request.body || std::ranges::any_of(request.methods, may_change);
  const Flow sent = state.flows().merge(request.body.value_or(Flow::none), request.rest);
  const Flow answer =
      state.connect(address, scope, sends ? std::optional(sent) : std::nullopt, request.headers);
  if (Effect& last = state.analysis().effects.back(); sends && last.kind == EffectKind::send)
    last.request = request_digest(request, last, state.analysis());
  return answer;
}

Value Launcher::run_program(const std::vector<Value>& words, const std::optional<Value>& input,
                            const Scope& scope) {
  std::vector<Argument> arguments;
  arguments.reserve(words.size());
  for (const Value& word : words) arguments.push_back({word, scope.span});
  return start({arguments, input, nested(scope)}).output;
}

Value Launcher::run_shell(const Value& code, const std::optional<Value>& input, const Scope& scope) {
  return follow({.source = code, .input = input, .scope = nested(scope)}).output;
}

std::optional<DiskFile> look_behind_code(const Value& source, Language language, const CallState& state) {
  const std::size_t most = language == Language::shell ? kMaxShellScriptBytes
                           : language == Language::sql ? kMaxScriptBytes
                                                       : kMaxProgramBytes;
  auto file = state.look_behind(source, most);
  if (file && file->contents.problem == FileText::Problem::too_large && language != Language::sql)
    throw LimitExceeded("A script is larger than " + std::to_string(most) + " bytes.");
  return file;
}

bool is_wholly_unknown(const Value& code) {
  return !code.is_known() &&
         code.text.find_first_not_of(std::string_view("\0 \t\r\n", 5)) == std::string::npos;
}

void record_eval(const GivenCode& code, Flow from, CallState& state) {
  if (code.language == Language::sql || code.language == Language::patch) return;
  state.record(EffectKind::eval, {std::string(kLanguages.word(code.language))}, code.scope,
               kNarrowLanguages.has(code.language) ? Flow::none : from);
}

Outcome open_code(GivenCode code, CallState& state, const std::function<Outcome(GivenCode)>& read) {
  const Value& source = code.source;
  if (code.language == Language::other) return unseen(code, "seatbelt does not read its language", state);
  if (auto file = look_behind_code(source, code.language, state)) {
    record_eval(code, source.flow, state);
    return open_file(std::move(code), std::move(*file), state, read);
  }
  if (is_wholly_unknown(source) && code.language != Language::sql)
    return unseen(code, "the code is known only at run time", state);
  const bool is_decoded = source.flow != Flow::none && state.decoded.contains(trim(source.text));
  if (is_decoded) unseen(code, "the code is encoded", state);
  // A value that is put into visible code does not make the code itself downloaded.
  const bool is_foreign = code.is_built || is_decoded || source.text.starts_with(kHole) ||
                          contains(source.text, std::string{'\n', kHole});
  record_eval(code, is_foreign ? source.flow : Flow::none, state);
  return read(std::move(code));
}

}  // namespace seatbelt
