// The file effects of Machine.
#include <algorithm>
#include <iterator>
#include <utility>

#include "effect/limits.hpp"
#include "host/links.hpp"
#include "machine/machine.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"
#include "text/utf8.hpp"

namespace seatbelt {
namespace {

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
  if (scope.remote) return std::string(kRemotePrefix) + effect.target.pattern;
  return effect.resolved.empty() ? effect.target.pattern : effect.resolved;
}

}  // namespace

Value Machine::locate(const Value& path, const Scope& scope) const {
  return path.with(normalise_path(join_path(scope.folder.pattern, path.pattern)));
}

std::string Machine::resolve(const Value& path, const Scope& scope, bool follow_last) const {
  const std::string joined = join_path(scope.folder.pattern, path.pattern);
  if (scope.remote) return std::string(kRemotePrefix) + normalise_path(joined);
  if (!joined.starts_with('/')) return normalise_path(joined);
  return resolve_links(joined, follow_last, [&](const std::string& candidate) -> std::optional<std::string> {
    const Overlay::File* file = overlay_.find(candidate);
    if (file != nullptr && file->kind == FileKind::link) return file->contents.pattern;
    // These would lead to the hook's own folder and descriptors, not the command's.
    if (candidate == "/proc/self/cwd") return scope.folder.pattern;
    if (candidate == "/proc/self") return std::nullopt;
    return host_.link_target(candidate);
  });
}

Effect Machine::path_effect(EffectKind kind, const Value& path, const Scope& scope,
                            const Access& access) const {
  Effect effect{
      .kind = kind, .target = locate(path, scope), .recursive = access.recursive, .appends = access.appends};
  if (access.selection && effect.target.is_known()) {
    auto selection = std::make_shared<Selection>(*access.selection);
    selection->root = effect.target.pattern;
    effect.selection = std::move(selection);
    effect.target.pattern = any_below(effect.target.pattern);
  } else if (!effect.target.is_known()) {
    effect.selection = selection_behind(effect.target);
    if (effect.selection && access.selection)
      effect.selection = searched(*effect.selection, *access.selection);
  }
  if (scope.remote) return effect;
  std::string resolved = resolve(effect.selection ? effect.target : path, scope, kind != EffectKind::remove);
  if (resolved != effect.target.pattern) effect.resolved = std::move(resolved);
  return effect;
}

Value Machine::contents_of(const std::string& resolved, Flow flow, const Scope& scope) {
  const Overlay::File* file = overlay_.find(resolved);
  if (file != nullptr && file->kind == FileKind::file && !file->extends_disk)
    return carry(file->contents, flow);
  Value contents = Value::unknown(flow);
  if (file != nullptr && file->kind != FileKind::file) {
    if (file->kind == FileKind::other && !file->contents.pattern.empty())
      contents.pattern = file->contents.pattern;
    return contents;
  }
  if (file != nullptr) contents.pattern += file->contents.pattern;
  if (!scope.remote && !contains(resolved, kHole)) disk_file_of_[flow] = &*disk_paths_.insert(resolved).first;
  return contents;
}

Value Machine::read(const Value& path, const Scope& scope, const Access& access) {
  if (path.pattern.empty()) return {};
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
    return carry(read({*original}, deeper), own);
  }
  // What is unpacked into a folder does not taint the files that were there before.
  const bool is_new =
      !overlay_.empty() && (scope.remote || contains(name, kHole) || host_.kind(name) == FileKind::missing);
  const Flow written = effect.from = overlay_.data_at(name, is_new, is_tree, flows());
  const Flow flow = flows().merge(add(std::move(effect), scope), written);
  return is_tree ? Value::unknown(flow) : contents_of(name, flow, scope);
}

Value Machine::peek(const Value& path, const Scope& scope) {
  return contents_of(resolve(path, scope), flows().channel(), scope);
}

Value Machine::carry(Value value, Flow more) {
  const auto file = disk_file_of_.find(value.flow);
  const Flow before = std::exchange(value.flow, flows().merge(value.flow, more));
  if (file != disk_file_of_.end() && value.flow != before) disk_file_of_[value.flow] = file->second;
  return value;
}

std::optional<std::string_view> Machine::disk_path_of(const Value& value) const {
  const auto found = disk_file_of_.find(value.flow);
  if (found == disk_file_of_.end() || !value.pattern.starts_with(kHole)) return std::nullopt;
  return *found->second;
}

std::optional<DiskFile> Machine::look_behind(const Value& value) const {
  const auto path = disk_path_of(value);
  if (!path) return std::nullopt;
  const Overlay::File* changes = overlay_.find(*path);
  DiskFile file{*path, host_.read(std::string(*path), kMaxScriptBytes)};
  file.edited = changes != nullptr && changes->edited;

  std::string& text = file.contents.text;
  // Bash's own test for a file that is not a script.
  file.is_binary = contains(std::string_view(text).substr(0, text.find('\n')), '\0');
  std::erase(text, '\0');
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (contains(text, '\r')) text = replace_all(text, "\r\n", "\n");
  text.append(value.pattern, 1);
  if (file.contents.problem == FileText::Problem::missing && !text.empty()) file.contents.problem = {};
  return file;
}

Value Machine::reveal(const Value& value) const {
  const auto file = look_behind(value);
  return file && file->contents && !file->is_binary && !file->edited ? value.with(file->contents.text)
                                                                     : value;
}

void Machine::write(const Value& path, const Value& contents, const Scope& scope, const Access& access) {
  if (path.pattern.empty() || write_device(locate(path, scope), contents, scope)) return;
  Effect effect = path_effect(EffectKind::write, path, scope, access);
  if (write_device({effect.resolved}, contents, scope)) return;
  effect.from = contents.flow;
  effect.copy_of = access.copy_of;
  const std::string name = name_of(effect, scope);
  const auto existing = kind(path, scope);
  const bool is_tree =
      effect.selection || existing == FileKind::folder || (effect.recursive && existing != FileKind::file);
  const bool may_miss = scope.uncertain || !effect.target.is_known();
  add(std::move(effect), scope);
  if (is_tree && contents.flow == Flow::none) return;

  const bool on_disk = !scope.remote && !contains(name, kHole);
  Overlay::File& file = overlay_.at(name, {is_tree ? FileKind::folder : FileKind::file, {}, on_disk});
  const bool replaces = !may_miss && (!is_tree || file.contents == Value{});
  file.copy_of = replaces ? access.copy_of : "";
  if (file.kind == FileKind::other) {
    flows().feed(file.contents.flow, contents.flow);
    file.contents.pattern += contents.pattern;
  } else if (!access.appends && !may_miss && !is_tree) {
    file = {.contents = contents, .copy_of = access.copy_of};
  } else if (file.contents == Value{} && (!file.extends_disk || host_.kind(name) == FileKind::missing)) {
    file = {.kind = file.kind, .contents = contents, .copy_of = file.copy_of};
  } else {
    // Where either text may be there, code that is run from the file is judged as both.
    if (!access.appends) file.contents.pattern += '\n';
    flows().append(file.contents, contents);
  }
  // Each `cat f >> f` would double it.
  if (file.contents.pattern.size() > kMaxCommandBytes) file = {file.kind, Value::unknown(file.contents.flow)};
}

void Machine::edit(const Value& path, Flow added, const Scope& scope) {
  const Flow old = read(path, scope).flow;
  Effect effect = path_effect(EffectKind::write, path, scope, {});
  effect.from = flows().merge(old, added);
  if (effect.target.is_known()) {
    Overlay::File& file = overlay_.at(name_of(effect, scope), {.extends_disk = true});
    file.edited = true;
    file.copy_of.clear();
    file.contents.flow = effect.from;
    if (!file.extends_disk) file.contents.pattern += kHole;
  }
  add(std::move(effect), scope);
}

void Machine::remove(const Value& path, const Scope& scope, const Access& access) {
  if (!path.pattern.empty()) add(path_effect(EffectKind::remove, path, scope, access), scope);
}

void Machine::make_folder(const Value& path, const Scope& scope) {
  if (path.pattern.empty() || kind(path, scope) == FileKind::folder) return;
  Effect effect = path_effect(EffectKind::write, path, scope, {.appends = true});
  overlay_.at(name_of(effect, scope), {FileKind::folder});
  add(std::move(effect), scope);
}

void Machine::make_link(const Value& path, const Value& target, const Scope& scope) {
  Effect effect{.kind = EffectKind::write, .target = locate(path, scope), .from = target.flow};
  const std::string name = resolve(path, scope, false);
  if (!scope.remote && name != effect.target.pattern) effect.resolved = name;
  overlay_.at(name, {}) = {FileKind::link, target};
  add(std::move(effect), scope);
}

void Machine::make_fifo(const Value& path, const Scope& scope) {
  Effect effect = path_effect(EffectKind::write, path, scope, {.appends = true});
  overlay_.at(name_of(effect, scope), {}) = {FileKind::other, {{}, flows().channel()}};
  add(std::move(effect), scope);
}

std::optional<FileKind> Machine::kind(const Value& path, const Scope& scope) const {
  if (scope.remote) return std::nullopt;
  const std::string name = resolve(path, scope);
  if (const Overlay::File* file = overlay_.find(name)) return file->kind;
  return contains(name, kHole) ? std::nullopt : std::optional(host_.kind(name));
}

std::vector<FolderEntry> Machine::list(const Value& folder, const Scope& scope) const {
  const std::string name = resolve(folder, scope);
  std::vector<FolderEntry> entries = overlay_.children(name);
  if (!scope.remote && !contains(name, kHole)) {
    std::vector<FolderEntry> on_disk = host_.list(name, kMaxExpansion + 1);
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

}  // namespace seatbelt
