// Reads a policy file and, depth first, those that it uses.
#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "base/hash.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"
#include "host/files.hpp"
#include "host/places.hpp"
#include "policy/rules/policy.hpp"
#include "policy/rules/shared.hpp"
#include "policy/syntax/parse.hpp"

namespace seatbelt {
namespace {

constexpr std::size_t kMaxFiles = 200;

class Reader {
 public:
  Reader(const LoadRequest& request, const Host& host, Loaded& loaded)
      : request_(request), host_(host), loaded_(loaded) {}

  void read_all() { read(request_.path, {std::make_shared<Source>(Source{request_.path})}); }

 private:
  /// Where a problem with a file is shown: at the `use` that names it.
  struct Mention {
    std::shared_ptr<const Source> source;
    Span span;
    /// Empty unless the file is the copy of a shared policy.
    std::string url, digest;
  };

  std::optional<std::string> complain(Code code, const Mention& place, std::string message,
                                      std::string help = {}) {
    report(loaded_.diagnostics, code, place.source, place.span, std::move(message), std::move(help));
    return std::nullopt;
  }

  std::optional<std::string> text_of(const std::string& path, const std::string& real, const Mention& place) {
    if (request_.text && seen_.empty()) return request_.text;
    const bool is_shared = !place.url.empty();
    if (request_.confined_to && !is_shared &&
        !(is_within(real, resolve_links(*request_.confined_to, host_)) && real.ends_with(".seatbelt"))) {
      return complain(Code::outside_repository, place,
                      cited(path) + " is not a `.seatbelt` file inside the repository",
                      "an untrusted policy can load only those; check it, then run `seatbelt trust`");
    }
    FileText file = host_.read(path, kMaxPolicyBytes - bytes_);
    if (file.problem == FileText::Problem::too_large || seen_.size() >= kMaxFiles) {
      return complain(Code::file_too_large, place,
                      format_text("with {} the policy passes the limit of {} MB or {} files",
                                  cited(is_shared ? place.url : path), kMaxPolicyBytes >> 20U, kMaxFiles));
    }
    if (is_shared && (!file || sha256(file.text) != place.digest)) {
      return complain(Code::not_fetched, place,
                      format_text("this machine's copy of the shared policy {}",
                                  file ? "has been altered" : describe(file.problem)),
                      format_text("run `seatbelt update {}`", shell_quote(request_.path)));
    }
    if (!file)
      return complain(Code::unreadable_file, place, (cited(path) + " ").append(describe(file.problem)));
    bytes_ += file.text.size();
    return std::move(file.text);
  }

  void follow(const syntax::Use& use, const std::shared_ptr<const Source>& user) {
    const std::string& what = use.what.text;
    const Mention place{user, use.what.span, use.is_url() ? what : "", pinned_digest(use)};
    if (!user->url.empty() && (place.url.empty() || place.digest.empty())) {
      complain(Code::bad_sharing, place, "a shared policy can use only packs and pinned URLs");
    } else if (!use.is_url() && use.digest) {
      complain(Code::bad_sharing, place, "only a URL takes `sha256`");
    } else if (!use.is_url()) {
      read(normalise_path(join_path(parent_path(user->path), expand_home(what, host_.home()))), place);
    } else if (const std::string_view problem = problem_with_url(what); !problem.empty()) {
      complain(Code::bad_sharing, place, std::string(problem));
    } else if (place.digest.empty()) {
      complain(Code::not_pinned, place, "a URL needs `sha256` with the 64 digits of its text's digest",
               format_text("run `seatbelt update --pin {}`", shell_quote(user->path)));
    } else {
      read(copy_path(shared_folder(request_.path, host_), what, place.digest), place);
    }
  }

  void read(const std::string& path, const Mention& place) {
    const std::string real = resolve_links(path, host_);
    if (std::ranges::count(open_, real) > 0) {
      complain(Code::use_cycle, place, cited(path) + " uses itself, directly or through other files",
               "remove this `use`");
      return;
    }
    // A copy that was read as a plain file has not been held to its pin.
    const std::string identity = real + place.digest;
    if (std::ranges::count(seen_, identity) > 0) return;
    auto text = text_of(path, real, place);
    if (!text) return;
    seen_.push_back(identity);
    loaded_.digest = quick_hash('\0', quick_hash(*text, loaded_.digest));
    const auto source = std::make_shared<const Source>(Source{path, std::move(*text), place.url});
    loaded_.files.push_back(parse_policy(source, loaded_.diagnostics));

    open_.push_back(real);
    for (const syntax::Use& use : std::vector(loaded_.files.back().uses)) {
      if (use.what.kind == syntax::Token::Kind::string) follow(use, source);
    }
    open_.pop_back();
  }

  const LoadRequest& request_;
  const Host& host_;
  Loaded& loaded_;
  std::vector<std::string> open_, seen_;
  std::size_t bytes_ = 0;
};

}  // namespace

Loaded read_policy(const LoadRequest& request, const Host& host) {
  Loaded loaded;
  Reader(request, host, loaded).read_all();
  return loaded;
}

}  // namespace seatbelt
