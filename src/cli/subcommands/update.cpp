// `update`: fetches shared policies, and moves their pins.
#include <algorithm>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "authoring/compilation.hpp"
#include "authoring/fetch.hpp"
#include "base/format.hpp"
#include "base/hash.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "cli/subcommand.hpp"
#include "cli/terminal.hpp"
#include "effect/limits.hpp"
#include "guard/layers.hpp"
#include "host/files.hpp"
#include "host/git.hpp"
#include "host/places.hpp"
#include "host/process.hpp"
#include "host/system_host.hpp"
#include "policy/rules/shared.hpp"
#include "policy/syntax/format.hpp"
#include "policy/syntax/parse.hpp"

namespace seatbelt {
namespace {

std::shared_ptr<const Source> source_of(const std::string& path, std::string text) {
  return std::make_shared<const Source>(Source{path, std::move(text)});
}

/// Returns whether there are none.
bool show_errors(Diagnostics errors) {
  hide_secrets(errors);
  for (const Diagnostic& error : errors) print_error(render_here(error));
  return errors.empty();
}

/// Without a PATH: the repository's policies, and the others in force here. Only a project's get a new pin
/// unless they are named.
std::vector<std::string> chosen_policies(const CommandLine& arguments) {
  if (arguments.has("PATH")) return find_policy_files(arguments.all("PATH"));
  const SystemHost host;
  std::vector<std::string> paths;
  for (const PolicyFile& file : load_layers({working_folder()}, host).files) {
    if (file.layer == Layer::project || !arguments.has("--pin")) paths.push_back(file.path);
  }
  const auto root = repository_root(working_folder(), host);
  if (!root || is_within(host.home(), *root)) return paths;
  for (std::string& path : policies_below(*root)) {
    if (std::ranges::count(paths, path) == 0) paths.push_back(std::move(path));
  }
  return paths;
}

/// Each shared file of `served` against the copy that its old pin names, or else whole.
std::string changes_in(const Loaded& served, const syntax::Use& use, const std::string& folder) {
  std::map<std::string, std::string> old_digests{{use.what.text, pinned_digest(use)}};
  std::string shown;
  for (const syntax::File& file : served.files) {
    if (file.source->url.empty()) continue;
    const std::string &url = file.source->url, &digest = old_digests[url];
    // The URL may have changed too, so any copy with that digest will do.
    const auto copies = SystemHost().list(join_path(folder, digest), 1);
    std::string old =
        copies.empty() ? "/dev/null" : join_path(join_path(folder, digest), copies.front().name);
    const auto old_source = source_of(old, read_file(old, kMaxPolicyBytes).text);
    if (sha256(old_source->text) != digest) old = "/dev/null";
    Diagnostics ignored;
    for (const syntax::Use& inner : parse_policy(old_source, ignored).uses)
      old_digests.try_emplace(inner.what.text, pinned_digest(inner));

    const ProcessResult diff = run_process(
        {{"diff", "-a", "-u", "-L", old == "/dev/null" ? old : "pinned", "-L", url, old, file.source->path}});
    if (diff.status > 1) throw std::runtime_error("cannot run diff, which shows what changed");
    if (!diff.out.empty()) shown += indented_source(diff.out, "  ");
  }
  return shown;
}

/// Shows what the URL serves now, and returns the digest to pin; empty if it is unfit or the user declines.
std::string review(const std::string& path, const syntax::Use& use, const CommandLine& arguments) {
  const std::string &url = use.what.text, text = fetch(url);
  std::string digest = sha256(text);
  keep_copy(path, url, text);
  if (digest == pinned_digest(use)) {
    print_out(url + " is up to date.\n");
    return digest;
  }
  std::vector<std::string> fetched;
  const Loaded served = read_with_fetching(
      {.path = path, .text = format_text(R"(use "{}" sha256 "{}")", escape(url, "\""), digest)}, fetched);
  if (!show_errors(served.diagnostics) || trim(text).empty()) {
    print_error(url + " serves no policy that this seatbelt can use, so the pin stays.\n");
    return {};
  }
  print_out(format_text("{} uses {}, which {}:\n{}", printable(shown_path(path)), url,
                        use.digest ? "has changed" : "has no pin yet",
                        changes_in(served, use, shared_folder(path, SystemHost()))));
  return confirm("Pin it?", arguments) ? digest : "";
}

bool move_pins(const std::string& path, const CommandLine& arguments) {
  const auto source = source_of(path, read_named_file(path, kMaxPolicyBytes));
  Diagnostics errors;
  const syntax::File file = parse_policy(source, errors);
  std::string text, moved;
  std::uint32_t copied = 0;
  bool is_done = true;
  for (const syntax::Use& use : file.uses) {
    if (!use.is_url() || !problem_with_url(use.what.text).empty()) continue;
    const std::string digest = review(path, use, arguments);
    is_done = is_done && !digest.empty();
    if (digest.empty() || digest == pinned_digest(use)) continue;
    const Span place = use.digest ? use.digest->span : Span{use.what.span.end, use.what.span.end};
    text += format_text("{}{}\"{}\"", Span{copied, place.begin}.of(source->text),
                        use.digest ? "" : " sha256 ", digest);
    copied = place.end;
    moved += format_text("Pinned {} at {} in {}.\n", use.what.text, digest, printable(shown_path(path)));
  }
  if (moved.empty()) return is_done;
  text.append(source->text, copied);
  if (format_policy(source, errors) == source->text)
    text = format_policy(source_of(path, text), errors).value();
  if (!replace_file(path, text, kOrdinaryFile,
                    [&] { return read_file(path, kMaxPolicyBytes).text == source->text; }))
    throw std::runtime_error(printable(path) + " has been edited meanwhile; run this again");
  print_out(moved);
  return is_done;
}

/// Returns whether the policy has all its files.
bool fetch_copies(const std::string& path, bool& shares) {
  std::vector<std::string> fetched;
  Loaded loaded = read_with_fetching({.path = path}, fetched);
  for (const std::string& url : fetched) print_out("Fetched " + url + ".\n");
  for (const syntax::File& file : loaded.files) shares = shares || !file.source->url.empty();
  return show_errors(std::move(loaded.diagnostics));
}

int run_update(const CommandLine& arguments) {
  const std::vector<std::string> paths = chosen_policies(arguments);
  bool is_done = true, shares = false;
  for (const std::string& path : paths) {
    // One server that is down must not keep the other policies from their copies.
    try {
      if ((arguments.has("--pin") && !move_pins(path, arguments)) || !fetch_copies(path, shares))
        is_done = false;
    } catch (const std::runtime_error& error) {
      print_error(format_text("{}: {}\n", printable(shown_path(path)), error.what()));
      is_done = false;
    }
  }
  if (!is_done) return 1;
  // A new text may clash with the policy around it, or lack a set that this needs.
  for (Compilation& compilation :
       arguments.has("--pin") && shares ? load_compilations(paths) : std::vector<Compilation>())
    is_done = show_errors(std::move(compilation.diagnostics)) && is_done;
  print_out(!is_done ? "Mend these errors, or every call will ask.\n"
            : shares ? "Every shared policy has its copy.\n"
                     : "No policy here uses a shared one.\n");
  return is_done ? 0 : 1;
}

}  // namespace

Subcommand update_subcommand() {
  return {
      .name = "update",
      .summary = "Fetch the policies that `use` names by a URL, or move their pins",
      .description =
          "Fetches each shared policy of which this machine has no sound copy, and refuses a text that does "
          "not fit its pin. It changes no policy without --pin. Exits 1 if a text cannot be fetched or is "
          "refused, a policy has errors, or you decline.",
      .parameters = {{"PATH",
                      "Policy files, or folders to search; by default, the repository and, without --pin, "
                      "the other policies in force",
                      "", CliParameter::Count::many},
                     {"--pin", "Show what each URL serves now, and write its SHA-256 into the policy"},
                     yes_parameter()},
      .run = run_update};
}

}  // namespace seatbelt
