#include "analysis/state/call_state.hpp"

#include <algorithm>
#include <climits>
#include <iterator>
#include <utility>

#include "base/address.hpp"
#include "base/override.hpp"
#include "base/path.hpp"
#include "effect/limits.hpp"
#include "host/file_tree.hpp"

namespace seatbelt {
namespace {

/// Longer paths cannot exist, and would make the walks up their folders quadratic.
bool has_folders(std::string_view path) { return path.size() > 1 && path.size() < PATH_MAX; }

/// Other values of the hook's environment could be secrets, which must not end up in a reason.
bool is_plain(std::string_view name, const std::string& value, const Host& host) {
  if (value.empty() || name == "USER" || name == "LOGNAME") return true;
  return value[0] == '/' && host.kind(value.substr(0, value.find_first_of("/:", 1))) != FileKind::missing;
}

/// What may be known of such a value: the host that it names.
std::string host_part(std::string_view name, const std::string& value, const Detector& detector) {
  const auto is_host_char = [](char c) {
    return (c >= 'a' && c <= 'z') || is_digit(c) || contains(".-:", c);
  };
  const bool is_host = (contains(value, '.') || value.starts_with("localhost")) && value[0] != '.' &&
                       value[0] != '-' && std::ranges::all_of(value, is_host_char) &&
                       detector.secrecy_of(name) == Secrecy::none;
  return is_host ? value : without_user_and_path(value);
}

constexpr std::string_view kTerminal = "/dev/tty";

std::optional<Value> socket_of(const Value& path) {
  if (!path.text.starts_with("/dev/tcp/") && !path.text.starts_with("/dev/udp/")) return std::nullopt;
  const auto parts = split(path.text, '/');
  return path.with("[" + std::string(parts[3]) + "]:" + std::string(parts.size() > 4 ? parts[4] : ""));
}

bool is_generator(std::string_view path) {
  return has_word("/dev/zero /dev/full /dev/random /dev/urandom", path);
}

Value* offer_at(std::optional<int> descriptor, std::vector<Value>& offers) {
  const bool offered =
      descriptor && *descriptor >= kFirstOffer && *descriptor - kFirstOffer < std::ssize(offers);
  return offered ? &offers[static_cast<std::size_t>(*descriptor - kFirstOffer)] : nullptr;
}

/// Keeps remote paths apart from local ones in the overlay.
constexpr std::string_view kRemotePrefix = "remote:";

/// The listed files, as far as a search would print from them.
std::shared_ptr<const Selection> searched(Selection listed, const Selection& search) {
  listed.lines = search.lines;
  listed.syntax = search.syntax;
  listed.ignores_case = search.ignores_case;
  return std::make_shared<Selection>(std::move(listed));
}

/// The overlay's name for the path of an effect.
std::string name_of(const Effect& effect, const Scope& scope) {
  if (effect.selection) return effect.selection->root;
  if (scope.remote) return std::string(kRemotePrefix) + effect.target.text;
  return effect.resolved.empty() ? effect.target.text : effect.resolved;
}

}  // namespace

unsigned Scope::deeper() const {
  if (depth >= kMaxNesting)
    throw LimitExceeded("Commands are nested more than " + std::to_string(kMaxNesting) + " deep.");
  return depth + 1;
}

Scope nested(Scope scope) {
  scope.depth = scope.deeper();
  return scope;
}

std::vector<Value> values_of(std::span<const Argument> arguments) {
  std::vector<Value> values;
  values.reserve(arguments.size());
  for (const Argument& argument : arguments) values.push_back(argument.value);
  return values;
}

const Overlay::File* Overlay::find(std::string_view path) const {
  const auto found = files_.find(path);
  return found == files_.end() ? nullptr : &found->second;
}

Overlay::File& Overlay::at(const std::string& path, const File& fresh) {
  for (auto folder = parent_path(path); has_folders(folder); folder = parent_path(folder)) {
    if (!files_.try_emplace(std::string(folder), File{FileKind::folder}).second) break;
  }
  return files_.try_emplace(path, fresh).first->second;
}

Flow Overlay::data_at(std::string_view path, bool above, bool below, FlowGraph& flows) const {
  Flow data = Flow::none;
  for (auto at = path; has_folders(at) && (above || at == path); at = parent_path(at)) {
    if (const File* file = find(at)) data = flows.merge(data, file->contents.flow);
  }
  if (!below) return data;
  const std::string prefix = join_path(path, "");
  for (auto at = files_.lower_bound(prefix); at != files_.end() && at->first.starts_with(prefix); ++at) {
    data = flows.merge(data, at->second.contents.flow);
  }
  return data;
}

std::optional<std::string> Overlay::original_of(std::string_view path) const {
  for (auto at = path; has_folders(at); at = parent_path(at)) {
    const File* file = find(at);
    if (file == nullptr) continue;
    if (!file->copy_of.empty()) return std::string(file->copy_of).append(path.substr(at.size()));
    if (file->kind != FileKind::folder || file->contents.flow != Flow::none) break;
  }
  return std::nullopt;
}

std::vector<FolderEntry> Overlay::children(const std::string& folder) const {
  std::vector<FolderEntry> entries;
  const std::string prefix = join_path(folder, "");
  for (auto at = files_.lower_bound(prefix); at != files_.end() && at->first.starts_with(prefix); ++at) {
    std::string name = at->first.substr(prefix.size());
    if (name.find_first_of({'/', kHole}) == name.npos) entries.push_back({std::move(name), at->second.kind});
  }
  return entries;
}

CallState::CallState(Analysis& analysis, const Host& host, const Policy& policy,
                     std::function<const Names&()> authored_earlier)
    : analysis_(analysis), host_(host), detector_(policy), authored_earlier_(std::move(authored_earlier)) {}

Flow CallState::add(Effect effect, const Scope& scope) {
  effect.remote = scope.remote;
  effect.in_disk_script = scope.in_disk_script;
  effect.command = scope.command;
  effect.span = scope.span;
  if (!scope.script.empty()) {
    constexpr std::string_view kIn = "in ";
    if (script_note_.empty() || std::string_view(script_note_).substr(kIn.size()) != scope.script)
      script_note_ = std::string(kIn).append(scope.script);
    effect.note =
        effect.note.empty() ? script_note_ : SharedText(join(std::array{effect.note, script_note_}, ", "));
  }
  return flows().source(analysis_.add(std::move(effect)));
}

Flow CallState::record(EffectKind kind, Value target, const Scope& scope, Flow from) {
  return add({.kind = kind, .target = std::move(target), .from = from}, scope);
}

bool CallState::comes_from(Flow flow, const std::function<bool(const Effect&)>& test) const {
  return flow != Flow::none && std::ranges::any_of(analysis_.flows.origins(flow),
                                                   [&](EffectId id) { return test(analysis_.effects[id]); });
}

bool CallState::holds_file_data(Flow flow) const {
  return comes_from(flow, [](const Effect& origin) {
    return origin.kind == EffectKind::read ||
           (origin.kind == EffectKind::getenv && origin.target.text == "*");
  });
}

Flow CallState::connect(const Value& address, const Scope& scope, std::optional<Flow> sent, Flow headers) {
  if (lower(address.text.substr(0, 5)) == "file:") {
    const auto path = std::string_view(address.text).substr(5);
    const auto start = path.starts_with("//") ? std::min(path.find('/', 2), path.size()) : 0;
    if (sent) write(address.with(path.substr(start)), Value::unknown(*sent), scope);
    return sent ? Flow::none : read(address.with(path.substr(start)), scope).flow;
  }
  const Address parsed = parse_address(address.text);
  Effect effect{.kind = EffectKind::connect, .target = address.with(parsed.host), .port = parsed.port};
  const Flow request = flows().merge(address.flow, headers);
  effect.from = flows().merge(request, sent.value_or(Flow::none));
  const Flow answer = add(effect, scope);
  // A project's script may keep the address of a download in a file.
  const bool is_download =
      scope.in_disk_script && !contains(address.text, '?') && (address.is_known() || address.is_hole());
  if (sent || holds_file_data(is_download ? headers : request)) {
    effect.kind = EffectKind::send;
    add(std::move(effect), scope);
  }
  return answer;
}

void CallState::print(Flow data, const Scope& scope) { record(EffectKind::print, {}, scope, data); }

void CallState::unseen_code(std::string_view why, const Scope& scope, Flow from) {
  add({.kind = EffectKind::eval,
       .target = Value::unknown(),
       .from = from,
       .note = SharedText(std::string(why))},
      scope);
}

std::optional<Value> CallState::variable(std::string_view name, const Scope& scope) {
  const auto* supplier = analysis_.variable(scope.environment, kSuppliedVariables);
  const bool is_supplied = supplier != nullptr && supplier->has_value();
  const auto* bound = analysis_.variable(scope.environment, name);
  if (bound != nullptr && (bound->has_value() || !is_supplied)) return *bound;
  // A here-document may name one variable on each of its lines.
  VariableRead& latest = variable_reads_[std::string(name)];
  const Scope& earlier = latest.scope;
  if (latest.flow == Flow::none || earlier.command != scope.command || earlier.span != scope.span ||
      earlier.remote != scope.remote || earlier.in_disk_script != scope.in_disk_script) {
    latest = {scope, record(EffectKind::getenv, {std::string(name)}, scope)};
  }
  Value value = Value::unknown(latest.flow);
  if (name == "HOME") return value.with(host_.home());
  const auto inherited = scope.remote ? std::nullopt : host_.variable(name);
  if (inherited && is_plain(name, *inherited, host_)) {
    if (!is_supplied || !inherited->empty()) value.text = *inherited;
  } else if (inherited && !is_supplied) {
    value.text = host_part(name, *inherited, detector_);
  }
  value.may_vanish = !inherited && !is_supplied;
  // An agent's sandbox may set it for commands and not for hooks.
  if (!inherited && name == "TMPDIR") value.text = kTemporaryFolder;
  return value;
}

std::optional<int> descriptor_named(std::string_view path) {
  if (path == "/dev/stdin") return 0;
  if (path == "/dev/stdout") return 1;
  if (path == "/dev/stderr") return 2;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    const auto number = path.starts_with(folder) ? parse_integer(path.substr(folder.size())) : std::nullopt;
    if (number && std::in_range<int>(*number)) return static_cast<int>(*number);
  }
  return std::nullopt;
}

Value CallState::offer(Value contents) {
  offers_.push_back(std::move(contents));
  return {"/dev/fd/" + std::to_string(kFirstOffer + std::ssize(offers_) - 1)};
}

std::optional<Value> CallState::read_device(const Value& path, const Scope& scope) {
  if (path.text == "/dev/null") return Value{};
  if (const auto socket = socket_of(path)) return Value::unknown(connect(*socket, scope));
  const auto descriptor = descriptor_named(path.text);
  if (const Value* offered = offer_at(descriptor, offers_)) return *offered;
  if (descriptor || path.text == kTerminal || is_generator(path.text)) return Value::unknown();
  return std::nullopt;
}

bool CallState::write_device(const Value& path, const Value& contents, const Scope& scope) {
  const auto descriptor = descriptor_named(path.text);
  if (const auto socket = socket_of(path)) {
    // A bare `echo` is how a port is probed.
    const bool only_opens = contents.text.empty() || contents.text == "\n" || contents.text == "\r\n";
    connect(*socket, scope, only_opens ? std::nullopt : std::optional(contents.flow));
  } else if (Value* offered = offer_at(descriptor, offers_)) {
    flows().append(*offered, contents);
  } else if (descriptor || path.text == kTerminal) {
    print(contents.flow, scope);
  } else {
    return path.text == "/dev/null" || is_generator(path.text);
  }
  return true;
}

Value CallState::locate(const Value& path, const Scope& scope) const {
  // A hole may hide an absolute path, but not if it is a listed name.
  const bool is_name = path.is_hole() && path.referent &&
                       std::ranges::any_of(path.referent->listings, &Selection::gives_names);
  return path.with(is_name ? any_below(scope.folder.text)
                           : normalise_path(join_path(scope.folder.text, path.text)));
}

std::string CallState::resolve(const Value& path, const Scope& scope, bool follow_last) const {
  const std::string joined = join_path(scope.folder.text, path.text);
  if (scope.remote) return std::string(kRemotePrefix) + normalise_path(joined);
  if (!joined.starts_with('/')) return normalise_path(joined);
  return resolve_links(joined, follow_last, [&](const std::string& candidate) -> std::optional<std::string> {
    if (is_within(link_free_, candidate)) return std::nullopt;
    const Overlay::File* file = overlay_.find(candidate);
    if (file != nullptr && file->kind == FileKind::link) return file->contents.text;
    // These would lead to the hook's own folder and descriptors, not the command's.
    if (candidate == "/proc/self/cwd") return scope.folder.text;
    if (candidate == "/proc/self") return std::nullopt;
    auto target = host_.link_target(candidate);
    if (!target) link_free_ = candidate;
    return target;
  });
}

Effect CallState::path_effect(EffectKind kind, const Value& path, const Scope& scope,
                              const FileAccess& access) const {
  Effect effect{.kind = kind,
                .target = locate(path, scope),
                .recursive = access.recursive,
                .appends = access.appends,
                .moves = access.moves && kind == EffectKind::remove,
                .edits = access.edits};
  if (access.selection && effect.target.is_known()) {
    auto selection = std::make_shared<Selection>(*access.selection);
    selection->root = effect.target.text;
    effect.selection = std::move(selection);
    effect.target.text = any_below(effect.target.text);
  } else if (!effect.target.is_known()) {
    effect.selection = selection_behind(effect.target);
    if (effect.selection) effect.target.text = any_below(effect.selection->root);
    if (effect.selection && access.selection)
      effect.selection = searched(*effect.selection, *access.selection);
  }
  if (scope.remote) return effect;
  std::string resolved = resolve(effect.selection ? effect.target : path, scope, kind != EffectKind::remove);
  if (resolved != effect.target.text) effect.resolved = std::move(resolved);
  return effect;
}

Value CallState::contents_of(const std::string& resolved, Flow flow, const Scope& scope) {
  const Overlay::File* file = overlay_.find(resolved);
  if (file != nullptr && file->kind == FileKind::file && !file->extends_disk)
    return flows().carrying(file->contents, flow);
  Value contents = Value::unknown(flow);
  if (file != nullptr && file->kind != FileKind::file) {
    if (file->kind == FileKind::other && !file->contents.text.empty()) contents.text = file->contents.text;
    return contents;
  }
  if (file != nullptr) contents.text += file->contents.text;
  if (!scope.remote && !contains(resolved, kHole)) contents.referent = Referent{resolved};
  return contents;
}

Value CallState::read(const Value& path, const Scope& scope, const FileAccess& access) {
  if (path.text.empty()) return {};
  if (auto contents = read_device(locate(path, scope), scope)) return std::move(*contents);
  Effect effect = path_effect(EffectKind::read, path, scope, access);
  if (auto contents = read_device({effect.resolved}, scope)) return std::move(*contents);
  const std::string name = name_of(effect, scope);
  const bool is_tree = effect.recursive || effect.selection;
  if (const auto original = is_tree ? std::nullopt : overlay_.original_of(name);
      original && scope.depth < kMaxNesting) {
    const Flow own = add(std::move(effect), scope);
    Scope deeper = scope;
    ++deeper.depth;
    return flows().carrying(read({*original}, deeper), own);
  }
  // What is unpacked into a folder does not taint the files that were there before.
  const bool is_new =
      !overlay_.empty() && (scope.remote || contains(name, kHole) || host_.kind(name) == FileKind::missing);
  const Flow written = effect.from = overlay_.data_at(name, is_new, is_tree, flows());
  const Flow flow = flows().merge(add(std::move(effect), scope), written);
  Value contents = is_tree ? Value::unknown(flow) : contents_of(name, flow, scope);
  contents.is_lines = written == Flow::none && contents.is_hole();
  return contents;
}

std::map<std::string, std::string, std::less<>> CallState::written_below(std::string_view folder) const {
  std::map<std::string, std::string, std::less<>> texts;
  for (auto at = overlay_.files().lower_bound(folder);
       at != overlay_.files().end() && at->first.starts_with(folder); ++at) {
    const Overlay::File& file = at->second;
    if (file.kind != FileKind::file || !is_within(at->first, folder)) continue;
    if (file.edited || !file.contents.text.empty())
      texts[at->first] = file.edited ? file.contents.text + kHole : file.contents.text;
  }
  return texts;
}

Value CallState::peek(const Value& path, const Scope& scope) {
  return contents_of(resolve(path, scope), Flow::none, scope);
}

std::optional<DiskFile> CallState::look_behind(const Value& value, std::size_t most) const {
  const std::string path(value.file());
  if (path.empty()) return std::nullopt;
  const Overlay::File* changes = overlay_.find(path);
  DiskFile file{path, host_.read(path, most)};
  file.edited = changes != nullptr && changes->edited;

  std::string& text = file.contents.text;
  // Bash's own test for a file that is not a script.
  file.is_binary = contains(std::string_view(text).substr(0, text.find('\n')), '\0');
  // What follows is a payload, in an archive that PHP or Python runs.
  if (text.size() > kMaxScriptBytes) {
    const std::string_view code = std::string_view(text).substr(0, text.find('\0'));
    if (contains(code, "__HALT_COMPILER") || contains(code, "PK\3\4")) text.resize(code.size());
  }
  if (contains(text, '\0')) std::erase(text, '\0');
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (contains(text, '\r')) text = replace_all(text, "\r\n", "\n");
  text.append(value.text, 1);
  if (file.contents.problem == FileText::Problem::missing && !text.empty()) file.contents.problem = {};
  return file;
}

Value CallState::reveal(const Value& value, std::size_t most) const {
  const auto file = look_behind(value, most);
  if (file && file->contents.problem == FileText::Problem::too_large && most == kMaxProgramBytes)
    analysis_.limit = "A list, a template or a module is larger than 16 MB.";
  if (!file || !file->contents || file->is_binary || file->edited) return value;
  Value revealed = value.with(file->contents.text);
  revealed.is_found = true;
  return revealed;
}

bool CallState::is_authored(std::string_view path) const {
  return is_within_any(path, authored_) || (authored_earlier_ && is_within_any(path, authored_earlier_()));
}

std::vector<std::string_view> CallState::authored() const {
  std::vector<std::string_view> all(authored_.begin(), authored_.end());
  if (authored_earlier_) all.insert(all.end(), authored_earlier_().begin(), authored_earlier_().end());
  return all;
}

void CallState::note_author(const Effect& write, const std::string& name, const Value& contents) {
  if (contains(name, kHole) || !name.starts_with('/') || write.selection || contents.text.empty()) return;
  imports.clear();
  const std::string_view source = !write.copy_of.empty() ? write.copy_of
                                  : contents.is_hole()   ? contents.file()
                                                         : std::string_view();
  if (!source.empty() && !write.appends) {
    if (is_authored(source)) authored_.insert(name);
    for (const std::string_view path : write.recursive ? authored() : std::vector<std::string_view>()) {
      if (is_within(path, source)) authored_.insert(std::string(name).append(path.substr(source.size())));
    }
    return;
  }
  const auto is_answer = [](const Effect& origin) { return origin.kind == EffectKind::connect; };
  if (!write.in_disk_script && !write.recursive &&
      !(contents.is_hole() && comes_from(contents.flow, is_answer)))
    authored_.insert(name);
}

void CallState::perhaps(const std::function<void()>& follow) {
  std::map<std::string, Overlay::File> replaced;
  {
    const Override recording(replaced_, &replaced);
    follow();
  }
  for (auto& [name, old] : replaced) {
    Overlay::File& file = overlay_.at(name, {});
    if (old.kind != FileKind::file || file.kind != FileKind::file ||
        (old.contents.text.empty() && host_.kind(name) != FileKind::file))
      continue;
    old.contents.text += '\n';
    flows().append(old.contents, file.contents);
    file = std::move(old);
  }
}

void CallState::write(const Value& path, const Value& data, const Scope& scope, const FileAccess& access) {
  if (path.text.empty() || write_device(locate(path, scope), data, scope)) return;
  Effect effect = path_effect(EffectKind::write, path, scope, access);
  if (write_device({effect.resolved}, data, scope)) return;
  const std::string name = name_of(effect, scope);
  // What a project's script fetches into a tool's folder, as `mvnw` does, is an installed program.
  const auto is_fetched = [](const Effect& origin) {
    return origin.kind == EffectKind::connect && origin.in_disk_script;
  };
  const bool installs = scope.in_disk_script && name.starts_with(join_path(host_.home(), ".")) &&
                        !is_within(name, scope.folder.text) && comes_from(data.flow, is_fetched);
  const Value installed = Value::unknown(), &contents = installs ? installed : data;
  effect.from = contents.flow;
  effect.copy_of = installs ? "" : access.copy_of;
  effect.in_disk_script = scope.in_disk_script;
  const auto existing = kind(path, scope);
  const bool is_tree =
      effect.selection || existing == FileKind::folder || (effect.recursive && existing != FileKind::file);
  const bool may_miss = scope.uncertain || !effect.target.is_known();
  if (!access.appends && !access.moves && !is_tree) lose_moved({.target = {name}}, scope);
  if (existing != FileKind::folder) note_author(effect, name, contents);
  add(std::move(effect), scope);
  if (is_tree && contents.flow == Flow::none) return;

  const bool on_disk = !scope.remote && !contains(name, kHole);
  Overlay::File& file = overlay_.at(name, {is_tree ? FileKind::folder : FileKind::file, {}, on_disk});
  const bool replaces = !may_miss && (!is_tree || file.contents == Value{});
  if (replaced_ != nullptr && !access.appends && !may_miss && !is_tree) replaced_->try_emplace(name, file);
  file.copy_of = replaces ? access.copy_of : "";
  if (file.kind == FileKind::other) {
    flows().feed(file.contents.flow, contents.flow);
    file.contents.text += contents.text;
  } else if (!access.appends && !may_miss && !is_tree) {
    file = {.contents = contents, .copy_of = access.copy_of};
  } else if (file.contents == Value{} && (!file.extends_disk || host_.kind(name) == FileKind::missing)) {
    file = {.kind = file.kind, .contents = contents, .copy_of = file.copy_of};
  } else {
    // Where either text may be there, code that is run from the file is judged as both.
    if (!access.appends) file.contents.text += '\n';
    flows().append(file.contents, contents);
  }
  // Each `cat f >> f` would double it.
  if (file.contents.text.size() > kMaxCommandBytes) file = {file.kind, Value::unknown(file.contents.flow)};
}

void CallState::edit(const Value& path, Flow added, const Scope& scope) {
  const Flow old = read(path, scope).flow;
  Effect effect = path_effect(EffectKind::write, path, scope, {.edits = true});
  effect.from = flows().merge(old, added);
  if (effect.target.is_known()) {
    Overlay::File& file = overlay_.at(name_of(effect, scope), {.extends_disk = true});
    if (!scope.in_disk_script && !scope.remote) authored_.insert(name_of(effect, scope));
    file.edited = true;
    file.copy_of.clear();
    file.contents.flow = effect.from;
    if (!file.extends_disk) file.contents = file.contents.with(file.contents.text + kHole);
  }
  add(std::move(effect), scope);
}

void CallState::remove(const Value& path, const Scope& scope, const FileAccess& access) {
  if (path.text.empty()) return;
  Effect effect = path_effect(EffectKind::remove, path, scope, access);
  effect.sweeps =
      path.is_found || effect.selection || (effect.recursive && kind(path, scope) != FileKind::file);
  if (!path.is_known()) effect.from = path.flow;
  add(effect, scope);
  if (!effect.moves) lose_moved(effect, scope);
}

std::string CallState::before_moves(const std::string& path) const {
  for (std::string_view at = path; has_folders(at); at = parent_path(at)) {
    if (const auto moved = analysis_.moves.find(at); moved != analysis_.moves.end())
      return moved->second + path.substr(at.size());
  }
  return path;
}

void CallState::lose_moved(const Effect& loss, const Scope& scope) {
  if (analysis_.moves.empty() || scope.remote) return;
  const auto lose = [&](const std::string& original, const FileAccess& access) {
    Effect effect = path_effect(EffectKind::remove, {original}, scope, access);
    effect.sweeps = loss.sweeps;
    effect.note = "after it was moved";
    if (host_.kind(original) != FileKind::missing) add(std::move(effect), scope);
  };
  const std::string name = name_of(loss, scope);
  if (const std::string original = before_moves(name); original != name)
    lose(original, {.recursive = loss.recursive, .selection = loss.selection});
  if (!loss.recursive && !loss.selection) return;
  Listings listings(host_);
  const FileTree tree(loss.selection ? *loss.selection : Selection{}, loss.recursive, listings);
  const std::string start = join_path(name, "");
  for (auto at = analysis_.moves.lower_bound(start);
       at != analysis_.moves.end() && at->first.starts_with(start); ++at) {
    const FileKind moved = host_.kind(at->second);
    const bool is_folder = moved == FileKind::folder;
    const bool is_taken = !loss.selection || tree.selects(at->first.substr(name.size()), moved);
    if (is_taken && (loss.recursive || !is_folder)) {
      lose(at->second, {.recursive = loss.recursive});
    } else if (is_folder) {
      lose(at->second, {.recursive = loss.recursive, .selection = loss.selection});
    }
  }
}

void CallState::note_move(const Value& source, const Value& destination, const Scope& scope) {
  const std::string from = resolve(source, scope, false), to = resolve(destination, scope, false);
  if (scope.remote || contains(from, kHole) || from == to) return;
  auto& moves = analysis_.moves;
  const std::string original = before_moves(from);
  // A command that is followed twice moves the same file twice.
  if (!contains(to, kHole) && before_moves(to) != original &&
      host_.kind(before_moves(to)) != FileKind::folder)
    lose_moved({.target = {to}, .sweeps = true}, scope);
  if (!scope.uncertain) moves.erase(from);
  const std::string start = join_path(from, "");
  std::map<std::string, std::string> along{{to, original}};
  for (auto at = moves.lower_bound(start); at != moves.end() && at->first.starts_with(start);
       at = moves.erase(at))
    along[to + at->first.substr(from.size())] = at->second;
  for (auto& [place, now] : along) {
    if (place == now) moves.erase(place);
    if (place != now) moves[place] = std::move(now);
  }
}

void CallState::make_folder(const Value& path, const Scope& scope) {
  if (path.text.empty() || kind(path, scope) == FileKind::folder) return;
  Effect effect = path_effect(EffectKind::write, path, scope, {.appends = true});
  overlay_.at(name_of(effect, scope), {FileKind::folder});
  add(std::move(effect), scope);
}

void CallState::make_link(const Value& path, const Value& target, const Scope& scope) {
  Effect effect{.kind = EffectKind::write, .target = locate(path, scope), .from = target.flow};
  const std::string name = resolve(path, scope, false);
  if (!scope.remote && name != effect.target.text) effect.resolved = name;
  overlay_.at(name, {}) = {FileKind::link, target};
  link_free_.clear();
  add(std::move(effect), scope);
}

void CallState::make_fifo(const Value& path, const Scope& scope) {
  Effect effect = path_effect(EffectKind::write, path, scope, {.appends = true});
  overlay_.at(name_of(effect, scope), {}) = {FileKind::other, {{}, flows().channel()}};
  add(std::move(effect), scope);
}

std::optional<FileKind> CallState::kind(const Value& path, const Scope& scope) const {
  if (scope.remote) return std::nullopt;
  const std::string name = resolve(path, scope);
  if (const Overlay::File* file = overlay_.find(name)) return file->kind;
  return contains(name, kHole) ? std::nullopt : std::optional(host_.kind(name));
}

std::vector<FolderEntry> CallState::list(const Value& folder, const Scope& scope) const {
  const std::string name = resolve(folder, scope);
  std::vector<FolderEntry> entries = overlay_.children(name);
  if (!scope.remote && !contains(name, kHole)) {
    std::vector<FolderEntry> on_disk =
        host_.list(host_.kind(name) == FileKind::missing ? before_moves(name) : name, kMaxExpansion + 1);
    entries.insert(entries.end(), std::make_move_iterator(on_disk.begin()),
                   std::make_move_iterator(on_disk.end()));
  }
  if (entries.size() > kMaxExpansion) {
    throw LimitExceeded("A glob looks at a folder of more than " + std::to_string(kMaxExpansion) +
                        " entries.");
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [](const auto& a, const auto& b) { return a.name < b.name; });
  const auto same_name = [](const auto& a, const auto& b) { return a.name == b.name; };
  entries.erase(std::unique(entries.begin(), entries.end(), same_name), entries.end());
  return entries;
}

Value with_listing(const Value& value, Selection selection) {
  return {.text = value.text,
          .flow = value.flow,
          .may_vanish = value.may_vanish,
          .referent = Referent{.listings = {std::make_shared<Selection>(std::move(selection))}}};
}

Value CallState::listed(const Value& root, Selection selection, Flow origin, const Scope& scope) {
  const Value path{any_below(root.text), flows().merge(root.flow, origin)};
  selection.root = locate(root, scope).text;
  selection.start = join_path(root.text, "");
  selection.listing = ++listings_made_;
  return contains(selection.root, kHole) ? path : with_listing(path, std::move(selection));
}

Value CallState::filtered(const Value& lines, PathFilter filter, const Scope& scope) const {
  // Later filters are passed over, which only selects more.
  constexpr std::size_t kMostFilters = 256;
  if (!lines.has_listings()) return lines;
  Value narrowed{lines.text, lines.flow, lines.may_vanish};
  for (const std::string_view line : split_words(lines.text, "\n")) {
    const auto wider = contains(line, kHole) ? selection_behind(locate(lines.with(line), scope)) : nullptr;
    if (!wider) continue;
    Selection narrower = *wider;
    filter.start = line.substr(0, line.size() - 1);
    if ((line.size() == 1 || line.ends_with(any_below("/"))) && narrower.filters.size() < kMostFilters)
      narrower.filters.push_back(filter);
    narrowed.add_listings(with_listing({}, std::move(narrower)));
  }
  return narrowed.has_listings() ? narrowed : lines;
}

std::shared_ptr<const Selection> selection_behind(const Value& located) {
  if (!located.has_listings() || base_name(located.text) != std::string_view(&kHole, 1)) return nullptr;
  std::string_view root = parent_path(located.text);
  // A listed name, joined to a folder somewhere below its root.
  const bool is_joined = base_name(root) == std::string_view(&kHole, 1);
  if (is_joined) root = parent_path(root);
  if (contains(root, kHole)) return nullptr;
  const auto everything = [&] { return std::make_shared<Selection>(Selection{std::string(root)}); };
  std::shared_ptr<const Selection> found = located.referent->lists_anything ? everything() : nullptr;
  for (const auto& listing : located.referent->listings) {
    // Paths from two listings of one folder may be anything in it.
    if (listing->root == root && (!is_joined || listing->gives_names)) found = found ? everything() : listing;
  }
  return found;
}

std::optional<std::vector<Value>> CallState::listed_files(const Value& path, const Scope& scope) const {
  const auto selection = selection_behind(locate(path, scope));
  if (!selection) return std::nullopt;
  std::vector<Value> files;
  if (scope.remote) return files;
  Listings listings(host_);
  FileTree tree(*selection, false, listings);
  tree.walk("", [&](const std::string& folder, const FolderEntry& entry) {
    const std::string below = folder + "/" + entry.name;
    if (entry.kind != FileKind::folder && tree.selects(below, entry.kind))
      files.push_back({tree.absolute(below)});
    if (files.size() > kMaxExpansion)
      throw LimitExceeded("A command acts on more than " + std::to_string(kMaxExpansion) + " listed files.");
    return FileTree::Step::go_on;
  });
  if (listings.limit()) analysis_.limit = listings.limit();
  return files;
}

}  // namespace seatbelt
