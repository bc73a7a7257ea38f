#include "engine/load.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "effect/limits.hpp"
#include "engine/surroundings.hpp"
#include "host/files.hpp"
#include "host/links.hpp"
#include "lang/check.hpp"
#include "lang/codes.hpp"
#include "lang/parse.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

constexpr std::size_t kMaxFiles = 200;

/// Reads a file and, depth first, those that it uses.
class Reader {
 public:
  Reader(const LoadRequest& request, const Host& host, Loaded& loaded)
      : request_(request), host_(host), loaded_(loaded) {}

  void read_all() { read(request_.path, {std::make_shared<Source>(Source{request_.path}), {}}); }

 private:
  /// Where a problem with a file is shown: at the `use` that names it.
  struct Mention {
    std::shared_ptr<const Source> source;
    Span span;
  };

  std::optional<std::string> complain(Code code, const Mention& place, std::string message,
                                      std::string help = {}) {
    report(loaded_.diagnostics, code, place.source, place.span, std::move(message), std::move(help));
    return std::nullopt;
  }

  std::optional<std::string> text_of(const std::string& path, const std::string& real, const Mention& place) {
    if (request_.text && seen_.empty()) return request_.text;
    if (request_.confined_to &&
        !(is_within(real, resolve_links(*request_.confined_to, host_)) && real.ends_with(".seatbelt"))) {
      return complain(Code::outside_repository, place,
                      cited(path) + " is not a `.seatbelt` file inside the repository",
                      "an untrusted policy can load only those; check it, then run `seatbelt trust`");
    }
    FileText file = host_.read(path, kMaxPolicyBytes - bytes_);
    if (file.problem == FileText::Problem::too_large || seen_.size() >= kMaxFiles) {
      return complain(Code::file_too_large, place,
                      "with " + cited(path) + " the policy passes the limit of " +
                          std::to_string(kMaxPolicyBytes >> 20U) + " MB or " + std::to_string(kMaxFiles) +
                          " files");
    }
    if (!file)
      return complain(Code::unreadable_file, place, (cited(path) + " ").append(describe(file.problem)));
    bytes_ += file.text.size();
    return std::move(file.text);
  }

  void read(const std::string& path, const Mention& place) {
    const std::string real = resolve_links(path, host_);
    if (std::ranges::count(open_, real) > 0) {
      complain(Code::use_cycle, place, cited(path) + " uses itself, directly or through other files",
               "remove this `use`");
      return;
    }
    if (std::ranges::count(seen_, real) > 0) return;
    auto text = text_of(path, real, place);
    if (!text) return;
    seen_.push_back(real);
    const auto source = std::make_shared<const Source>(Source{path, std::move(*text)});
    loaded_.files.push_back(parse_policy(source, loaded_.diagnostics));

    open_.push_back(real);
    for (const syntax::Use& use : std::vector(loaded_.files.back().uses)) {
      if (use.what.kind != syntax::Token::Kind::string) continue;
      const std::string used = join_path(parent_path(path), expand_home(use.what.text, host_.home()));
      read(normalise_path(used), {source, use.what.span});
    }
    open_.pop_back();
  }

  const LoadRequest& request_;
  const Host& host_;
  Loaded& loaded_;
  std::vector<std::string> open_, seen_;
  std::size_t bytes_ = 0;
};

const Unit* find_pack(const Policy& policy, std::string_view name) {
  const auto found = std::ranges::find_if(policy.packs, [&](const Unit* pack) { return pack->pack == name; });
  return found == policy.packs.end() ? nullptr : *found;
}

/// A pack that a farther layer uses is in force already.
void add_pack(Policy& policy, const Unit& pack, const Policy::Part& user) {
  if (std::ranges::count(policy.parts, &pack, &Policy::Part::unit) > 0) return;
  for (const flat::Text& name : pack.packs) add_pack(policy, *find_pack(policy, name), user);
  policy.parts.push_back({&pack, user.layer, user.nearness});
}

void add_packs(Policy& policy, const syntax::File& file, const Policy::Part& user, Diagnostics& diagnostics) {
  for (const syntax::Use& use : file.uses) {
    if (use.what.kind == syntax::Token::Kind::string) continue;
    if (const Unit* pack = find_pack(policy, use.what.text)) {
      add_pack(policy, *pack, user);
      continue;
    }
    std::vector<std::string_view> names;
    names.reserve(policy.packs.size());
    for (const Unit* pack : policy.packs) names.push_back(pack->pack);
    report_unknown(diagnostics, Code::unknown_pack, file.source, use.what.span, "pack", names,
                   "the packs are " + join(names, ", ") + "; a file is named in double quotes");
  }
}

}  // namespace

const Unit* add_unit(Policy& policy, std::span<const syntax::File> files, Policy::Part part,
                     flat::Arena& arena, Diagnostics& diagnostics) {
  Policy extended = policy;
  for (const syntax::File& file : files) add_packs(extended, file, part, diagnostics);
  check(files, PolicySurroundings(extended, part.layer), diagnostics);
  if (has_errors(diagnostics)) return nullptr;

  std::vector<const Unit*> outer;
  outer.reserve(extended.parts.size());
  for (const Policy::Part& earlier : extended.parts) outer.push_back(earlier.unit);
  part.unit = &compile(files, outer, arena, diagnostics);
  if (has_errors(diagnostics)) return nullptr;
  extended.parts.push_back(std::move(part));
  policy = std::move(extended);
  return policy.parts.back().unit;
}

Loaded load(Policy& policy, const LoadRequest& request, const Host& host) {
  Loaded loaded;
  Reader(request, host, loaded).read_all();
  const auto arena = std::make_shared<flat::Arena>();
  const std::string folder(request.layer == Layer::project ? parent_path(request.path) : "");
  add_unit(policy, loaded.files, {nullptr, request.layer, request.nearness, folder, arena}, *arena,
           loaded.diagnostics);
  return loaded;
}

}  // namespace seatbelt
