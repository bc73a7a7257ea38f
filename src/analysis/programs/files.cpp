// The roles that read, write, copy and delete files.
#include <set>

#include "analysis/programs/step.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"
#include "host/packed_file.hpp"

namespace seatbelt {
namespace {

bool is_source(const BoundWords& binding) {
  return binding.role == Role::copy || binding.role == Role::move || binding.role == Role::link;
}

Transfer transfer_of(const BoundWords& source, const Step& step) {
  using enum Transfer::Kind;
  return {source.role == Role::move   ? move
          : source.role == Role::link ? link
                                      : copy,
          source.value(), step.scope_of(source), step.is_recursive(source)};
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
      for (const Argument& item : listed_for(step_, &binding))
        remove(item.value, item.sweeps_folder, scope, true);
      return;
    }
    const Argument& word = binding.words[0];
    if (binding.is(Refinement::unsaved)) return discard_changes(step_, binding);
    const bool recursive = step_.is_recursive(binding);
    remove(word.value, word.sweeps_folder, scope, recursive);
    if (const auto whole =
            scope.in_disk_script && recursive ? ruinous_if_unset(word.value, scope) : std::nullopt)
      remove(*whole, false, scope, true);
    const auto bare = scope.in_disk_script ? std::nullopt : with_empty_variables(word.value);
    if (bare && (word.sweeps_folder || may_exist(*bare, scope)))
      remove(*bare, word.sweeps_folder, scope, recursive);
  }

 private:
  /// The path without the variables that are really unset, if it then takes the root, a home or the project.
  std::optional<Value> ruinous_if_unset(const Value& path, const Scope& scope) const {
    if (!path.may_vanish || scope.remote) return std::nullopt;
    const CallState& state = step_.state;
    const Value bare{replace_all(path.text, {&kHole, 1}, ""), path.flow};
    const std::string whole = state.locate(bare, scope).text;
    const std::string_view taken = base_name(whole) == "*" ? parent_path(whole) : whole;
    const bool is_ruinous = is_within(state.host().home(), taken) ||
                            is_within(step_.session.call.workspace, taken) ||
                            taken == work_tree(step_.session, scope);
    if (bare.text.empty() || !is_ruinous) return std::nullopt;
    const std::vector<Effect>& effects = step_.state.analysis().effects;
    const auto is_unset = [&](EffectId id) {
      return effects[id].kind == EffectKind::getenv && !state.host().variable(effects[id].target.text);
    };
    const auto may_set_any = [](const Effect& effect) {
      return effect.kind == EffectKind::eval && !effect.target.is_known();
    };
    if (std::ranges::count_if(step_.state.flows().origins(path.flow), is_unset) <
            std::ranges::count(path.text, kHole) ||
        std::ranges::any_of(effects, may_set_any))
      return std::nullopt;
    return Value{std::string(taken), path.flow};
  }

  /// The path may be a glob that has not been expanded.
  bool may_exist(const Value& path, const Scope& scope) const {
    if (!is_glob(path.text)) return step_.state.kind(path, scope) != FileKind::missing;
    if (scope.remote || !path.is_known() || parent_path(path.text) != "/") return true;
    const auto fits = [&](const FolderEntry& entry) { return glob_match(base_name(path.text), entry.name); };
    return std::ranges::any_of(step_.state.list({"/"}, scope), fits);
  }

  void remove(const Value& path, bool sweeps_folder, const Scope& scope, bool recursive) {
    if (sweeps_folder && recursive && swept_.emplace(parent_path(path.text)).second) {
      remove_folder_of(path, scope, step_.state);
    }
    step_.state.remove(path, scope, {.recursive = recursive});
  }

  Step& step_;
  std::set<std::string> swept_;
};

/// Writes the members of an archive on disk. False unless these are all that it puts into the folder.
bool unpack(Step& step, const Value& folder, const Value& data, const Scope& scope) {
  constexpr std::size_t kMostNewPaths = 200;
  const Value archive = step.files.value_or(step.invocation.input.value_or(Value{}));
  const Value root = step.state.locate(folder, scope);
  if (!archive.is_hole() || archive.file().empty() || !root.is_known() || scope.remote) return false;
  const ArchiveListing listing = list_archive(std::string(archive.file()), step.state.host());
  const auto kind = [&](std::string_view path) { return step.state.host().kind(std::string(path)); };
  Names fresh;
  for (const std::string& name : listing.names) {
    const std::string path = normalise_path(root.text + '/' + name);
    if (!is_within(path, root.text) || is_within_any(path, fresh)) continue;
    std::string_view top = path;
    while (top.size() > 1 && kind(parent_path(top)) == FileKind::missing) top = parent_path(top);
    if (kind(top) == FileKind::missing) fresh.emplace(top);
    if (kind(path) == FileKind::file) step.state.write({path}, data, scope, {.recursive = true});
  }
  // A member that comes later may replace a file.
  if (listing.is_late && !step.state.host().list(root.text, 1).empty())
    step.state.analysis().limit = "An archive takes too long to list, and its folder is not empty.";
  if (!listing.is_complete || fresh.size() > kMostNewPaths) return false;
  for (const std::string& path : fresh)
    step.state.write({path}, data, scope, {.recursive = true, .appends = true});
  return true;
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
    const Value data =
        step.state.flows().carrying(*next++, step.state.flows().merge(step.self, step.received));
    carry_out(transfer_of(source, step), data, destination.value(), into_folder, there, step.state);
  }
}

}  // namespace

void take_in(Step& step, const Value& path, const Scope& scope, const FileAccess& access) {
  Value contents = read_or_input(step, path, scope, access);
  const bool is_lines = contents.is_lines && (!step.files || step.files->is_lines);
  if (!step.files) {
    step.files = std::move(contents);
  } else if (step.output == Output::input && step.bindings.size() <= kMaxAlternatives) {
    // Once joined, the holes no longer stand for their files.
    *step.files = step.state.reveal(*step.files);
    step.state.flows().append(*step.files, step.state.reveal(contents));
  } else {
    step.state.flows().append(*step.files, contents);
  }
  step.files->is_lines = is_lines;
}

std::vector<Value> read_files(Step& step) {
  std::vector<Value> sources;
  const auto narrowed = files_not_excluded(step);
  for (const BoundWords& binding : step.bindings) {
    if (binding.role == Role::argument_list) read_or_input(step, binding.value(), step.scope_of(binding), {});
    if (binding.role != Role::read && binding.role != Role::upload && !is_source(binding)) continue;
    if (binding.is(Refinement::unsaved)) {
      if (!step.is(Trait::dry_run)) read_changes(step, binding);
      continue;
    }
    FileAccess access = access_for(transfer_of(binding, step), step.state);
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
        if (binding.role == Role::append && has_data) step.session.built.clear();
        if (binding.is(Refinement::unpacked) && unpack(step, binding.value(), unknown, scope)) break;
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
      case Role::built:
        // A folder that is not there yet may come from a download.
        if (step.state.host().kind(scope.folder.text) == FileKind::folder)
          step.session.built.emplace(step.state.resolve(binding.value(), scope),
                                     binding.is(Refinement::recursive));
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
