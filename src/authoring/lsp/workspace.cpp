#include "authoring/lsp/workspace.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "authoring/lint/checks.hpp"
#include "authoring/lint/lint.hpp"
#include "authoring/lsp/shipped.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"
#include "host/files.hpp"
#include "host/git.hpp"
#include "host/places.hpp"
#include "host/system_host.hpp"

namespace seatbelt::lsp {
namespace {

/// The disk, with the editor's texts laid over it.
class EditorHost final : public SystemHost {
 public:
  explicit EditorHost(const std::map<std::string, Document>& documents) : documents_(documents) {}

  FileKind kind(const std::string& path) const override {
    const FileKind saved = SystemHost::kind(path);
    return saved == FileKind::missing && documents_.contains(path) ? FileKind::file : saved;
  }
  FileText read(const std::string& path, std::size_t max_bytes) const override {
    // Its pin is of the very bytes.
    if (is_shared_copy(path)) return SystemHost::read(path, max_bytes);
    if (const auto open = documents_.find(path); open != documents_.end()) {
      const std::string& text = open->second.source->text;
      return text.size() > max_bytes ? FileText{FileText::Problem::too_large} : FileText{.text = text};
    }
    // Editors count no column for the mark.
    FileText file = SystemHost::read(path, max_bytes);
    file.text = std::string(without_byte_order_mark(file.text));
    return file;
  }

 private:
  const std::map<std::string, Document>& documents_;
};

/// A text that is no file yet, such as `untitled:1`, gets a path where nothing else is.
std::string path_of(std::string_view uri) {
  const std::size_t start = uri.starts_with("file://")  ? uri.find('/', 7)
                            : uri.starts_with("file:/") ? 5
                                                        : uri.npos;
  return start == uri.npos ? "/" + replace_all(uri, "/", "%2F")
                           : normalise_path(percent_decode(uri.substr(start)));
}

bool holds(const Compilation& compilation, const std::string& path) {
  const auto is_it = [&](const auto& part) { return part.source->path == path; };
  return std::ranges::any_of(compilation.files, is_it) || std::ranges::any_of(compilation.diagnostics, is_it);
}

}  // namespace

void Workspace::put(const std::string& uri, long long version, std::string text) {
  const std::string path = path_of(uri);
  documents_[path] = {uri, version, std::make_shared<const Source>(Source{path, std::move(text)})};
  forget_results();
}

void Workspace::close(const std::string& uri) {
  documents_.erase(path_of(uri));
  forget_results();
}

void Workspace::close_all() {
  documents_.clear();
  forget_results();
}

void Workspace::look_again() {
  repositories_.clear();
  forget_results();
}

void Workspace::forget_results() {
  compilations_.reset();
  findings_.reset();
}

const Document* Workspace::find(const std::string& uri) const {
  const auto found = documents_.find(path_of(uri));
  return found == documents_.end() ? nullptr : &found->second;
}

std::string Workspace::uri_of(const Source& source) const {
  constexpr mode_t kReadOnly = 0444;
  const std::string path = join_path(copies_, source.path);
  if (path != source.path && read_file(path, kMaxPolicyBytes).text != source.text) {
    if (!make_folders(copies_)) throw_system_error("make", copies_);
    replace_file(path, source.text, kReadOnly);
  }
  const auto open = documents_.find(path);
  return open != documents_.end() ? open->second.uri : lint::uri_of(path);
}

const std::vector<Compilation>& Workspace::compilations() {
  if (compilations_) return *compilations_;
  const EditorHost host(documents_);
  // Any policy of the repository may use an open file, or a set of one.
  std::set<std::string> paths;
  for (const auto& [path, document] : documents_) {
    if (is_within(path, copies_) || is_shared_copy(path)) continue;
    paths.insert(path);
    const auto top = repository_root(std::string(parent_path(path)), host);
    // A repository of dotfiles would mean a walk of the whole home folder.
    if (!top || is_within(host.home(), *top)) continue;
    const auto [known, is_new] = repositories_.try_emplace(*top);
    if (is_new) known->second = policies_below(*top);
    paths.insert(known->second.begin(), known->second.end());
  }
  return compilations_.emplace(load_compilations({paths.begin(), paths.end()}, host));
}

const Diagnostics& Workspace::findings() {
  if (findings_) return *findings_;
  std::vector<Compilation> open;
  for (const Compilation& compilation : compilations()) {
    if (std::ranges::any_of(documents_, [&](const auto& entry) { return holds(compilation, entry.first); }))
      open.push_back(compilation);
  }
  Diagnostics found = lint::findings_in(open), unused;
  lint::check_unused_sets(compilations(), unused);
  std::set<std::pair<const Source*, std::uint32_t>> unused_everywhere;
  for (const Diagnostic& set : unused) unused_everywhere.emplace(set.source.get(), set.span.begin);
  std::erase_if(found, [&](const Diagnostic& one) {
    return one.code == Code::unused_set && !unused_everywhere.contains({one.source.get(), one.span.begin});
  });
  return findings_.emplace(std::move(found));
}

Scope Workspace::scope_of(const Document& document) {
  const std::vector<Compilation>& all = compilations();
  const auto own =
      std::ranges::find_if(all, [&](const auto& one) { return holds(one, document.source->path); });
  Scope scope{own == all.end() ? builtin_policy() : own->policy};
  const auto add = [&](const Compilation& compilation) {
    for (const syntax::File& file : compilation.files) scope.files.push_back(&file);
  };
  if (own != all.end()) add(*own);
  std::set<std::string_view> packs;
  for (auto part = scope.policy.parts.rbegin(); part != scope.policy.parts.rend(); ++part) {
    if (part->is_shipped()) packs.insert(part->unit->pack);
    for (const Compilation& outer : all) {
      if (&outer != std::to_address(own) && outer.is_compiled && outer.policy.parts.back().unit == part->unit)
        add(outer);
    }
  }
  for (const syntax::File& file : shipped_files()) {
    if (packs.contains(pack_of(file)) || join_path(copies_, file.source->path) == document.source->path)
      scope.files.push_back(&file);
  }
  return scope;
}

}  // namespace seatbelt::lsp
