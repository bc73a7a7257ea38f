#include "authoring/specimen.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "authoring/policy_files.hpp"
#include "builtin/builtin.hpp"
#include "effect/limits.hpp"
#include "engine/load.hpp"
#include "host/files.hpp"
#include "host/places.hpp"
#include "host/repository.hpp"
#include "host/system_host.hpp"
#include "lang/codes.hpp"
#include "lang/parse.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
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
  std::erase_if(file.declarations, has_fault);
  std::erase_if(file.uses, [&](const syntax::Use& use) { return is_faulty(use.what.span); });
  file.settings.clear();
  file.broken.clear();
}

bool compile_as(Specimen& specimen, Layer layer, Diagnostics& diagnostics) {
  const auto arena = std::make_shared<flat::Arena>();
  const auto nearness = static_cast<unsigned>(layer == Layer::project ? specimen.policy.parts.size() : 0);
  return add_unit(specimen.policy, specimen.files, {nullptr, layer, nearness, {}, arena}, *arena,
                  diagnostics) != nullptr;
}

/// Compiles what is left without the faulty items, so that one run also finds what is wrong with that.
void compile_sound_items(Specimen& specimen, Layer layer) {
  constexpr int kMaxRounds = 5;
  Diagnostics errors = specimen.diagnostics;
  for (int round = 0; round < kMaxRounds && !specimen.is_compiled; ++round) {
    for (syntax::File& file : specimen.files) drop_faulty_items(file, errors);
    errors.clear();
    specimen.is_compiled = compile_as(specimen, layer, errors);
    // The other errors of later rounds only follow from what was dropped.
    for (const Diagnostic& error : errors) {
      if (error.code == Code::bad_declaration || error.code == Code::unknown_role)
        specimen.diagnostics.push_back(error);
    }
  }
}

Specimen load_specimen(Policy outer, LoadRequest request, std::string folder, const Host& host) {
  Specimen specimen{.policy = std::move(outer), .folder = std::move(folder)};
  request.nearness = static_cast<unsigned>(specimen.policy.parts.size());
  Loaded loaded = load(specimen.policy, request, host);
  specimen.files = std::move(loaded.files);
  specimen.diagnostics = std::move(loaded.diagnostics);
  specimen.is_compiled = !has_errors(specimen.diagnostics);
  if (!specimen.is_compiled) compile_sound_items(specimen, Layer::project);
  if (specimen.is_compiled) specimen.policy.parts.back().folder = specimen.folder;
  return specimen;
}

Specimen load_shipped(Policy outer, const std::vector<std::string>& paths, Layer layer) {
  Specimen specimen{.policy = std::move(outer), .is_shipped = true};
  for (const std::string& path : paths) {
    const auto source = std::make_shared<const Source>(Source{path, read_file(path, kMaxPolicyBytes).text});
    specimen.files.push_back(parse_policy(source, specimen.diagnostics));
  }
  specimen.is_compiled = compile_as(specimen, layer, specimen.diagnostics);
  if (!specimen.is_compiled) compile_sound_items(specimen, layer);
  return specimen;
}

/// seatbelt's own source tree, if the file is one of those that the built-in layer is compiled from.
std::optional<std::string> builtin_tree(std::string_view path) {
  const std::size_t stdlib = path.rfind("/stdlib/");
  if (stdlib == path.npos && base_name(parent_path(path)) != "policies") return std::nullopt;
  const std::string tree(stdlib != path.npos ? path.substr(0, stdlib) : parent_path(parent_path(path)));
  return std::filesystem::exists(tree + "/stdlib/sets.seatbelt") ? std::optional(tree) : std::nullopt;
}

class Finder {
 public:
  std::vector<Specimen> load_all(const std::vector<std::string>& files) {
    std::set<const Specimen*> wanted;
    for (const std::string& file : files) wanted.insert(&specimen_for(file));
    std::set<std::string> used;
    for (const Specimen* specimen : wanted) {
      for (std::size_t at = 1; at < specimen->files.size(); ++at)
        used.insert(specimen->files[at].source->path);
    }
    std::vector<Specimen> specimens;
    for (auto& [path, specimen] : loaded_) {
      // The files of a cycle are all parts of each other.
      const bool is_in_cycle =
          std::ranges::count(specimen.diagnostics, Code::use_cycle, &Diagnostic::code) > 0;
      if (wanted.contains(&specimen) && (is_in_cycle || !used.contains(path)))
        specimens.push_back(std::move(specimen));
    }
    return specimens;
  }

 private:
  const Specimen& specimen_for(const std::string& path) {
    if (const auto tree = builtin_tree(path)) return builtin(*tree);
    const std::string folder(parent_path(path));
    if (base_name(folder) == "packs" && builtin_tree(folder)) {
      return loaded_[path] = load_shipped(builtin_policy(), {path}, Layer::user);
    }
    const std::string top = repository_root(folder, host_).value_or(folder);
    const Specimen* nearest = nearest_project(folder, top);
    if (nearest != nullptr && base_name(path) == kProjectPolicyName) return *nearest;
    for (auto& [root, specimen] : loaded_) {
      const auto is_it = [&](const syntax::File& file) { return file.source->path == path; };
      if (std::ranges::any_of(specimen.files, is_it)) return specimen;
    }
    return loaded_[path] =
               load_specimen(builtin_policy(), {.path = path}, std::string(MemoryHost::kProject), host_);
  }

  const Specimen& builtin(const std::string& tree) {
    if (loaded_.contains(tree)) return loaded_[tree];
    std::vector<std::string> paths = policies_below(tree + "/stdlib");
    for (std::string& path : policies_below(tree + "/policies")) {
      if (builtin_tree(path)) paths.push_back(std::move(path));
    }
    return loaded_[tree] = load_shipped({}, paths, Layer::builtin);
  }

  /// Loads each `.seatbelt` from `top` down to `folder`, and returns the last.
  const Specimen* nearest_project(const std::string& folder, const std::string& top) {
    const bool is_below = folder != top && is_within(folder, top);
    const Specimen* outer = is_below ? nearest_project(std::string(parent_path(folder)), top) : nullptr;
    const std::string path = join_path(folder, kProjectPolicyName);
    if (host_.kind(path) == FileKind::missing) return outer;
    if (loaded_.contains(path)) return &loaded_[path];
    const std::string place = MemoryHost::absolute(is_below ? trim(folder.substr(top.size()), "/") : ".");
    return &(loaded_[path] = load_specimen(outer != nullptr ? outer->policy : builtin_policy(),
                                           {.path = path}, place, host_));
  }

  SystemHost host_;
  std::map<std::string, Specimen> loaded_;
};

}  // namespace

std::vector<Specimen> load_specimens(const std::vector<std::string>& files) {
  return Finder().load_all(files);
}

Specimen specimen_of(std::string path, std::string text) {
  return load_specimen(builtin_policy(), {.path = std::move(path), .text = std::move(text)},
                       std::string(MemoryHost::kProject), MemoryHost());
}

}  // namespace seatbelt
