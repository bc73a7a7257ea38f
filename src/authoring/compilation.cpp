#include "authoring/compilation.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <stdexcept>
#include <utility>

#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"
#include "host/files.hpp"
#include "host/git.hpp"
#include "host/places.hpp"
#include "host/system_host.hpp"
#include "policy/syntax/parse.hpp"
#include "secrets/exposure.hpp"
#include "secrets/randomness.hpp"

namespace seatbelt {

namespace fs = std::filesystem;

std::vector<std::string> policies_below(const std::string& folder) {
  std::vector<std::string> found;
  for (fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied), end;
       at != end; ++at) {
    const std::string name = at->path().filename();
    std::error_code ignored;
    if (!at->is_directory(ignored)) {
      if (name.ends_with(kProjectPolicyName) && !is_shared_copy(at->path().native()))
        found.push_back(at->path());
    } else if (name.starts_with('.') || name == "node_modules" || fs::exists(at->path() / ".git", ignored)) {
      at.disable_recursion_pending();
    }
  }
  std::ranges::sort(found);
  return found;
}

std::vector<std::string> find_policy_files(const std::vector<std::string>& paths) {
  const std::string here = working_folder();
  const std::vector<std::string> roots =
      paths.empty() ? std::vector{repository_root(here, SystemHost()).value_or(here)} : paths;
  std::vector<std::string> files;
  for (const std::string& typed : roots) {
    const std::string path = absolute_path(typed);
    if (!fs::exists(path)) throw std::runtime_error(cited(typed) + " does not exist");
    const std::vector<std::string> found = fs::is_directory(path) ? policies_below(path) : std::vector{path};
    if (found.empty())
      throw std::runtime_error(cited(typed) + " holds no .seatbelt file; `seatbelt init` writes one");
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

std::string shown_path(const std::string& path) {
  const std::string here = working_folder();
  return path != here && is_within(path, here)
             ? std::string(trim(std::string_view(path).substr(here.size()), "/"))
             : path;
}

void hide_secrets(Diagnostics& diagnostics) {
  const Policy builtin = builtin_policy();
  const Detector detector(builtin);
  std::set<std::shared_ptr<const Source>> sources;
  for (const Diagnostic& diagnostic : diagnostics) sources.insert(diagnostic.source);
  for (const auto& source : sources) {
    Diagnostics errors;
    const syntax::File file = parse_policy(source, errors);
    const bool is_policy =
        source->path.ends_with(kProjectPolicyName) || !file.rules.empty() || !file.sets.empty();
    if (errors.empty()) continue;
    std::string text = source->text;
    for (const Span secret :
         Settings(source->text, detector).spans(is_policy ? Exposure::credential : Exposure::text))
      std::replace_if(text.begin() + secret.begin, text.begin() + secret.end, is_alphanumeric, 'x');
    if (text == source->text) continue;
    std::erase_if(diagnostics, [&](const Diagnostic& one) { return one.source == source; });
    const auto hidden = std::make_shared<const Source>(Source{source->path, std::move(text), source->url});
    parse_policy(hidden, diagnostics);
    // A fix that was made from a hidden secret would write it over.
    for (Diagnostic& one : diagnostics) {
      if (one.source == hidden && one.fix && one.fix->span.of(hidden->text) != one.fix->span.of(source->text))
        one.fix.reset();
    }
  }
}

std::string render_here(const Diagnostic& diagnostic) {
  const std::string& path = diagnostic.source->path;
  return render(diagnostic).replace(0, printable(path).size(), printable(shown_path(path)));
}

namespace {

void drop_faulty_items(syntax::File& file, const Diagnostics& errors) {
  std::set<std::uint32_t> places;
  for (const Diagnostic& error : errors) {
    if (error.source == file.source) places.insert(error.span.begin);
  }
  const auto is_faulty = [&](Span span) {
    const auto place = places.lower_bound(span.begin);
    return place != places.end() && *place < span.end;
  };
  const auto has_fault = [&](const auto& item) { return is_faulty(item.span); };
  std::erase_if(file.rules, has_fault);
  std::erase_if(file.sets, has_fault);
  std::erase_if(file.secrets, has_fault);
  std::erase_if(file.declarations, has_fault);
  std::erase_if(file.uses, [&](const syntax::Use& use) { return is_faulty(use.what.span); });
  file.settings.clear();
  file.broken.clear();
}

bool compile_as(Compilation& compilation, Layer layer, Diagnostics& diagnostics) {
  const auto arena = std::make_shared<flat::Arena>();
  const auto nearness = static_cast<unsigned>(layer == Layer::project ? compilation.policy.parts.size() : 0);
  return add_unit(compilation.policy, compilation.files, {nullptr, layer, nearness, {}, arena}, *arena,
                  diagnostics) != nullptr;
}

/// Compiles what is left without the faulty items, so that one run also finds what is wrong with that.
void compile_sound_items(Compilation& compilation, Layer layer) {
  constexpr int kMaxRounds = 5;
  Diagnostics errors = compilation.diagnostics;
  for (int round = 0; round < kMaxRounds && !compilation.is_compiled; ++round) {
    for (syntax::File& file : compilation.files) drop_faulty_items(file, errors);
    errors.clear();
    compilation.is_compiled = compile_as(compilation, layer, errors);
    // The other errors of later rounds only follow from what was dropped.
    for (const Diagnostic& error : errors) {
      if (error.code == Code::bad_declaration || error.code == Code::unknown_role)
        compilation.diagnostics.push_back(error);
    }
  }
}

Compilation load_compilation(Policy outer, LoadRequest request, std::string folder, const Host& host) {
  Compilation compilation{.policy = std::move(outer), .folder = std::move(folder)};
  request.nearness = static_cast<unsigned>(compilation.policy.parts.size());
  Loaded loaded = load(compilation.policy, request, host);
  compilation.files = std::move(loaded.files);
  compilation.diagnostics = std::move(loaded.diagnostics);
  compilation.is_compiled = !has_errors(compilation.diagnostics);
  if (!compilation.is_compiled && !lacks_a_file(compilation.diagnostics))
    compile_sound_items(compilation, request.layer);
  hide_secrets(compilation.diagnostics);
  if (compilation.is_compiled) compilation.policy.parts.back().folder = compilation.folder;
  return compilation;
}

class CompilationLoader {
 public:
  explicit CompilationLoader(const Host& host) : host_(host) {}

  std::vector<Compilation> load_all(const std::vector<std::string>& files) {
    std::set<const Compilation*> wanted;
    for (const std::string& file : files) wanted.insert(&compilation_for(file));
    std::set<std::string> used;
    for (const Compilation* compilation : wanted) {
      for (std::size_t at = 1; at < compilation->files.size(); ++at)
        used.insert(compilation->files[at].source->path);
    }
    std::vector<Compilation> compilations;
    for (auto& [path, compilation] : loaded_) {
      // The files of a cycle are all parts of each other.
      const bool is_in_cycle =
          std::ranges::count(compilation.diagnostics, Code::use_cycle, &Diagnostic::code) > 0;
      if (wanted.contains(&compilation) && (is_in_cycle || !used.contains(path)))
        compilations.push_back(std::move(compilation));
    }
    return compilations;
  }

 private:
  const Compilation& compilation_for(const std::string& path) {
    const std::string folder(parent_path(path));
    const std::string top = repository_root(folder, host_).value_or(folder);
    const Compilation* nearest = nearest_project(folder, top);
    if (nearest != nullptr && base_name(path) == kProjectPolicyName) return *nearest;
    for (auto& [root, compilation] : loaded_) {
      const auto is_it = [&](const syntax::File& file) { return file.source->path == path; };
      if (std::ranges::any_of(compilation.files, is_it)) return compilation;
    }
    const std::string_view etc = administrator_folder_of(path);
    const auto layer = etc.empty() ? std::vector<std::string>() : administrator_policies(etc, host_);
    const auto own = std::ranges::find(layer, path);
    const bool is_administrators = own != layer.end();
    Policy outer =
        is_administrators && own != layer.begin() ? compilation_for(*(own - 1)).policy : builtin_policy();
    return loaded_[path] = load_compilation(std::move(outer),
                                            {path, is_administrators ? Layer::administrator : Layer::project},
                                            std::string(MemoryHost::kProject), host_);
  }

  /// Loads each `.seatbelt` from `top` down to `folder`, and returns the last.
  const Compilation* nearest_project(const std::string& folder, const std::string& top) {
    const bool is_below = folder != top && is_within(folder, top);
    const Compilation* outer = is_below ? nearest_project(std::string(parent_path(folder)), top) : nullptr;
    const std::string path = join_path(folder, kProjectPolicyName);
    if (host_.kind(path) == FileKind::missing) return outer;
    if (loaded_.contains(path)) return &loaded_[path];
    const std::string place = MemoryHost::absolute(is_below ? trim(folder.substr(top.size()), "/") : ".");
    return &(loaded_[path] = load_compilation(outer != nullptr ? outer->policy : builtin_policy(),
                                              {.path = path}, place, host_));
  }

  const Host& host_;
  std::map<std::string, Compilation> loaded_;
};

}  // namespace

std::vector<Compilation> load_compilations(const std::vector<std::string>& files) {
  return load_compilations(files, SystemHost());
}

std::vector<Compilation> load_compilations(const std::vector<std::string>& files, const Host& host) {
  return CompilationLoader(host).load_all(files);
}

Compilation load_shipped(const std::vector<std::string>& paths, Layer layer) {
  Compilation compilation{.policy = layer == Layer::builtin ? Policy{} : builtin_policy(),
                          .is_shipped = true};
  for (const std::string& path : paths) {
    const auto source = std::make_shared<const Source>(Source{path, read_file(path, kMaxPolicyBytes).text});
    compilation.files.push_back(parse_policy(source, compilation.diagnostics));
  }
  compilation.is_compiled = compile_as(compilation, layer, compilation.diagnostics);
  if (!compilation.is_compiled) compile_sound_items(compilation, layer);
  return compilation;
}

Compilation compilation_of(std::string path, std::string text) {
  return load_compilation(builtin_policy(), {.path = std::move(path), .text = std::move(text)},
                          std::string(MemoryHost::kProject), MemoryHost());
}

}  // namespace seatbelt
