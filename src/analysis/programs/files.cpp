// The roles that read, write, copy and delete files.
#include <set>

#include "analysis/programs/step.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"

namespace seatbelt {
namespace {

bool is_source(const BoundWords& binding) {
  return binding.role == Role::copy || binding.role == Role::move || binding.role == Role::link;
}

/// A recursive option does nothing to a plain file, and a move takes a folder whole without one.
FileAccess access_to(const BoundWords& binding, const Step& step) {
  if (binding.role == Role::link || (binding.role != Role::move && !step.is_recursive(binding))) return {};
  const auto kind = step.state.kind(binding.value(), step.scope_of(binding));
  return {.recursive = binding.role == Role::move ? kind == FileKind::folder : kind != FileKind::file};
}

Value read_or_input(Step& step, const Value& path, const Scope& scope, const FileAccess& access) {
  if (is_standard_stream(path)) return step.invocation.input.value_or(Value::unknown());
  return step.state.read(path, scope, access);
}

/// The path as it is if the variables that stand before a slash are empty.
std::optional<Value> with_empty_variables(const Value& path) {
  if (!path.may_vanish) return std::nullopt;
  std::string text = replace_all(path.text, std::string{'/', kHole, '/'}, "/");
  if (text.starts_with(std::string{kHole, '/'})) text.erase(0, 1);
  if (path.is_known() && text.starts_with(join_path(kTemporaryFolder, "")))
    text.erase(0, kTemporaryFolder.size());
  return text == path.text ? std::nullopt : std::optional(Value{std::move(text), path.flow});
}

class Deleter {
 public:
  explicit Deleter(Step& step) : step_(step) {}

  void remove(const BoundWords& binding) {
    const Scope scope = step_.scope_of(binding);
    if (binding.words.empty()) {
      // Deleting what is empty loses nothing.
      if (lists_only_empty(step_)) return;
      for (const Argument& item : step_.listed) remove(item.value, item.sweeps_folder, scope, true);
      return;
    }
    const Argument& word = binding.words[0];
    if (binding.is(Refinement::unsaved)) return discard(word.value, scope);
    const bool recursive = step_.is_recursive(binding);
    remove(word.value, word.sweeps_folder, scope, recursive);
    const auto bare = scope.in_disk_script ? std::nullopt : with_empty_variables(word.value);
    if (bare && (word.sweeps_folder || may_exist(*bare, scope)))
      remove(*bare, word.sweeps_folder, scope, recursive);
  }

 private:
  /// The path may be a glob that has not been expanded.
  bool may_exist(const Value& path, const Scope& scope) const {
    if (!is_glob(path.text)) return step_.state.kind(path, scope) != FileKind::missing;
    if (scope.remote || !path.is_known() || parent_path(path.text) != "/") return true;
    const auto fits = [&](const FolderEntry& entry) { return glob_match(base_name(path.text), entry.name); };
    return std::ranges::any_of(step_.state.list({"/"}, scope), fits);
  }

  void discard(const Value& path, const Scope& scope) {
    const Value top = step_.state.locate(path, scope);
    if (scope.remote || !top.is_known() || step_.state.kind(top, scope) == FileKind::missing) return;
    for (std::string& file : step_.state.host().uncommitted(top.text).value_or(std::vector<std::string>{})) {
      step_.state.remove({std::move(file)}, scope);
    }
  }

  void remove(const Value& path, bool sweeps_folder, const Scope& scope, bool recursive) {
    if (sweeps_folder && recursive && swept_.emplace(parent_path(path.text)).second) {
      step_.state.remove(path.with(join_path(parent_path(path.text), "")), scope, {.recursive = true});
    }
    step_.state.remove(path, scope, {.recursive = recursive});
  }

  Step& step_;
  std::set<std::string> swept_;
};

Value destination_for(const BoundWords& source, const BoundWords& destination, bool into_folder) {
  const std::string& from = source.value().text;
  if (!into_folder) return destination.value();
  return destination.value().with(join_path(destination.value().text, "") + std::string(base_name(from)));
}

/// A tree that is copied onto an existing folder replaces only the files that it has itself.
void copy_tree(CallState& state, const std::string& source, const Value& target, const Value& data,
               const Scope& there) {
  Scope here = there;
  here.remote = false;
  const bool is_file = state.kind({source}, here) == FileKind::file;
  if (is_file || state.kind(target, there) != FileKind::folder) {
    return state.write(target, data, there, {.recursive = !is_file, .copy_of = source});
  }
  const std::vector<FolderEntry> entries = state.list({source}, here);
  if (entries.empty()) state.write(target, data, there, {.appends = true});
  for (const FolderEntry& entry : entries) {
    copy_tree(state, join_path(source, entry.name), target.with(join_path(target.text, entry.name)), data,
              nested(there));
  }
}

void transfer(Step& step, const std::vector<Value>& contents, const BoundWords& destination,
              const Value& made) {
  if (is_standard_stream(destination.value())) {
    return step.state.print(step.state.flows().merge(step.carried, made.flow), step.scope);
  }
  const Scope there = step.scope_of(destination);
  const bool into_folder = destination.is(Refinement::folder) || contents.size() > 1 ||
                           destination.value().text.ends_with('/') ||
                           step.state.kind(destination.value(), there) == FileKind::folder;
  if (contents.empty()) {
    return step.state.write(destination.value(), made, there,
                            {.recursive = into_folder, .appends = into_folder});
  }
  auto next = contents.begin();
  for (const BoundWords& source : step.bindings) {
    if (!is_source(source)) continue;
    const Value data = step.state.carry(*next++, step.state.flows().merge(step.self, step.received));
    const Value target = destination_for(source, destination, into_folder);
    const FileAccess access = access_to(source, step);
    if (source.role == Role::move) step.state.remove(source.value(), step.scope_of(source), access);
    if (source.role != Role::link) {
      const Scope here = step.scope_of(source);
      const Value original = step.state.locate(source.value(), here);
      if (access.recursive && !here.remote && original.is_known()) {
        copy_tree(step.state, original.text, target, data, there);
      } else {
        const bool merges = access.recursive && step.state.kind(target, there) == FileKind::folder;
        step.state.write(target, data, there, {.recursive = access.recursive && !merges, .appends = merges});
      }
      continue;
    }
    // A symbolic link's target is relative to the link and a hard link's to the working folder.
    const bool names_a_file = step.state.kind(source.value(), there) != FileKind::missing;
    const Value linked = names_a_file ? step.state.locate(source.value(), there) : source.value();
    step.state.make_link(target, {linked.text, data.flow}, there);
  }
}

}  // namespace

void take_in(Step& step, const Value& path, const Scope& scope, const FileAccess& access) {
  Value contents = read_or_input(step, path, scope, access);
  if (!step.files) {
    step.files = std::move(contents);
  } else if (step.output == Output::input && step.bindings.size() <= kMaxAlternatives) {
    // Once joined, the holes no longer stand for their files.
    *step.files = step.state.reveal(*step.files);
    step.state.flows().append(*step.files, step.state.reveal(contents));
  } else {
    step.state.flows().append(*step.files, contents);
  }
}

std::vector<Value> read_files(Step& step) {
  std::vector<Value> sources;
  const auto narrowed = files_not_excluded(step);
  for (const BoundWords& binding : step.bindings) {
    if (binding.role != Role::read && binding.role != Role::upload && !is_source(binding)) continue;
    FileAccess access = access_to(binding, step);
    if (access.recursive && narrowed) access = {.selection = narrowed};
    if (binding.role == Role::read) {
      take_in(step, binding.value(), step.scope_of(binding), access);
      continue;
    }
    Value contents = read_or_input(step, binding.value(), step.scope_of(binding), access);
    step.carried = step.state.flows().merge(step.carried, contents.flow);
    if (is_source(binding)) sources.push_back(std::move(contents));
  }
  return sources;
}

void change_files(Step& step, const std::vector<Value>& sources, const Value& made) {
  Deleter deleter(step);
  // What a wrapped command prints is not what the wrapper puts in its own files, but may be part of it.
  const Value unknown = Value::unknown(made.flow);
  const Value& written = step.started ? unknown : made;
  const bool has_data = step.files || step.invocation.input || step.received != Flow::none;
  for (const BoundWords& binding : step.bindings) {
    const Scope scope = step.scope_of(binding);
    switch (binding.role) {
      case Role::write:
      case Role::append:
        if (is_standard_stream(binding.value())) break;
        if (binding.role == Role::append && step.output != Output::input) {
          step.state.write(binding.value(), {{}, has_data ? made.flow : Flow::none}, scope,
                           {.recursive = step.is_recursive(binding), .appends = true});
          break;
        }
        step.state.write(binding.value(), written, scope,
                         {.recursive = step.is_recursive(binding), .appends = binding.role == Role::append});
        break;
      case Role::edit:
        step.state.edit(binding.value(), made.flow, scope);
        break;
      case Role::remove:
        deleter.remove(binding);
        break;
      case Role::mkdir:
        step.state.make_folder(binding.value(), scope);
        break;
      case Role::fifo:
        step.state.make_fifo(binding.value(), scope);
        break;
      case Role::destination:
        transfer(step, sources, binding, written);
        break;
      default:
        break;
    }
  }
}

bool writes_to_output(const Step& step) {
  return std::any_of(step.bindings.begin(), step.bindings.end(), [](const BoundWords& binding) {
    return binding.role == Role::write && is_standard_stream(binding.value());
  });
}

}  // namespace seatbelt
