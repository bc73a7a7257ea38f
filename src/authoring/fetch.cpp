#include "authoring/fetch.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <utility>

#include "base/address.hpp"
#include "base/format.hpp"
#include "base/hash.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"
#include "host/files.hpp"
#include "host/places.hpp"
#include "host/process.hpp"
#include "host/system_host.hpp"
#include "policy/rules/shared.hpp"

namespace seatbelt {

std::string fetch(const std::string& url) {
  constexpr std::chrono::seconds kTimeLimit{60};
  // --disable, which must come first, keeps a .curlrc from turning off the checks of TLS.
  ProcessRequest request{.arguments = {"curl", "--disable", "--silent", "--show-error", "--globoff", "--fail",
                                       "--location", "--max-redirs", "5", "--proto-redir", "=https",
                                       "--netrc-optional", "--user-agent", "seatbelt", "--url", url},
                         .time_limit = kTimeLimit,
                         .max_output_bytes = kMaxPolicyBytes};
  if (is_loopback(parse_address(url).host))
    request.arguments.insert(request.arguments.end(), {"--noproxy", "*"});
  ProcessResult curl = run_process(request);
  std::string problem(trim(curl.error.substr(0, curl.error.find('\n'))));
  if (curl.out.size() > kMaxPolicyBytes) {
    problem = format_text("it passes the limit of {} MB", kMaxPolicyBytes >> 20U);
  } else if (curl.succeeded()) {
    return std::move(curl.out);
  } else if (curl.timed_out) {
    problem = format_text("it took more than {} seconds", kTimeLimit.count());
  } else if (curl.status == 127) {
    problem = "curl is not installed";
  } else if (curl.status == 1) {
    problem = "it redirects to a URL that is not https://";
  } else if (curl.status == 22) {
    problem += "; if it is private, ~/.netrc must hold a login for its host";
  }
  throw std::runtime_error(printable(format_text("cannot fetch {}: {}", url, problem)));
}

void keep_copy(const std::string& policy, const std::string& url, const std::string& text) {
  constexpr mode_t kReadOnly = 0444, kUsualMask = 022;
  const SystemHost host;
  const std::string folder = shared_folder(policy, host), parent = resolve_links(parent_path(folder), host);
  const std::string path = copy_path(join_path(parent, base_name(folder)), url, sha256(text));
  // A staged /etc/seatbelt can come with a repository, links and all.
  if (resolve_links(path, host) != path) throw std::runtime_error(printable(path) + " leads through a link");
  if (!make_folders(parent)) throw_system_error("make", parent);
  // Every user must be able to read the administrator's copies. The state folder keeps the others private.
  const mode_t mask = umask(kUsualMask);
  replace_file(path, text, kReadOnly);
  umask(mask);
}

Loaded read_with_fetching(const LoadRequest& request, std::vector<std::string>& fetched) {
  for (std::string last;;) {
    Loaded loaded = read_policy(request, SystemHost());
    const auto& errors = loaded.diagnostics;
    const auto lack = std::ranges::find(errors, Code::not_fetched, &Diagnostic::code);
    if (lack == errors.end() || std::ranges::count(errors, Code::file_too_large, &Diagnostic::code) > 0)
      return loaded;
    const auto& uses = std::ranges::find(loaded.files, lack->source, &syntax::File::source)->uses;
    const syntax::Use& use =
        *std::ranges::find(uses, lack->span, [](const auto& one) { return one.what.span; });
    const std::string &url = use.what.text, pinned = pinned_digest(use);
    if (std::exchange(last, url + pinned) == url + pinned) return loaded;

    const std::string text = fetch(url);
    if (sha256(text) != pinned) {
      throw std::runtime_error(printable(format_text(
          "refused {}: its text has the SHA-256 {}, but the pin is {}. {}", url, sha256(text), pinned,
          lack->source->url.empty() ? format_text("`seatbelt update --pin {}` shows what it serves now",
                                                  shell_quote(lack->source->path))
                                    : format_text("That pin is in {}", lack->source->url))));
    }
    keep_copy(request.path, url, text);
    fetched.push_back(url);
  }
}

}  // namespace seatbelt
