#include "policy/judge/contents.hpp"

#include <algorithm>

#include "base/cursor.hpp"
#include "base/path.hpp"
#include "effect/limits.hpp"
#include "host/git.hpp"
#include "host/line_search.hpp"
#include "host/text_file.hpp"
#include "policy/judge/judge.hpp"
#include "policy/judge/unsaved_work.hpp"

namespace seatbelt {
namespace {

/// Past this, only a file that starts as a key does can be nothing but one.
constexpr std::size_t kMaxKeyBytes = 8U << 10U;

/// Whether HEAD lacks the tracked file.
bool is_only_staged(const std::string& path, const Host& host) {
  const auto root = repository_root(parent_path(path), host);
  return root && host.ask_git(*root, {"--literal-pathspecs", "ls-tree", "HEAD", "--", path}) == "";
}

bool only_selects(const LineFilter& filter) {
  return filter.kind <= LineFilter::Kind::drop || filter.search.lines == std::vector<std::string>{"^"};
}

}  // namespace

Truth Contents::contains(ComputedSet set, const Subject& subject) {
  const std::string& path = subject.on_disk;
  if (path.empty() || subject.shape != Subject::Shape::path) return Truth::maybe;
  const FileKind kind = facts_.kind(path);
  if (kind == FileKind::folder || kind == FileKind::link)
    return set == ComputedSet::untracked || set == ComputedSet::uncommitted ? Truth::maybe : Truth::no;
  if (kind != FileKind::file && !facts_.query().analysis.written.contains(path)) return Truth::maybe;
  switch (set) {
    case ComputedSet::with_credential:
      return truth(!findings(subject).credentials.empty() || findings(subject).is_partial);
    case ComputedSet::with_new_credential:
      return truth(has_new_credential(subject));
    case ComputedSet::only_credential:
      return truth(is_only_credential(path));
    case ComputedSet::without_values:
      return truth(exposure(subject) < Exposure::value);
    case ComputedSet::without_secrets:
      return truth(exposure(subject) == Exposure::none);
    case ComputedSet::uncommitted:
      return truth(!host_.is_tracked(path) || is_only_staged(path, host_));
    default:
      return truth(!host_.is_tracked(path));
  }
}

const Contents::Findings& Contents::findings(const Subject& file) {
  const auto [known, is_new] = findings_.try_emplace(file.on_disk);
  Findings& found = known->second;
  if (!is_new) return found;
  const auto search = [&](std::string_view text) {
    // In a file that is meant for secrets, a value need not look like one.
    const MatchContext context = MatchContext::in(facts_.policy().parts.front(), {}, true);
    const bool is_meant =
        text.size() <= kMaxSettingsBytes &&
        membership_.contains(BuiltinSet("secrets.files").targets(), file, context) == Truth::yes;
    for (const Credential& one :
         is_meant ? Settings(text, detector_).credentials() : detector_.credentials(text))
      found.credentials.emplace_back(one.span.of(text));
  };
  const auto& written = facts_.query().analysis.written;
  if (const auto text = written.find(file.on_disk); text != written.end()) search(text->second);
  read_text_in_parts(file.on_disk, host_, [&](std::string_view text) {
    found.is_partial = (bytes_searched_ += text.size()) > kMaxSearchedBytes;
    if (!found.is_partial) search(text);
    return !found.is_partial;
  });
  return found;
}

bool Contents::has_new_credential(const Subject& file) {
  const Findings& found = findings(file);
  if (found.is_partial || found.credentials.empty()) return found.is_partial;
  const std::string committed = git::committed_text(file.on_disk, host_).value_or("");
  return std::ranges::any_of(found.credentials,
                             [&](const std::string& one) { return !seatbelt::contains(committed, one); });
}

bool Contents::is_only_credential(const std::string& path) const {
  std::string text = host_.read_part(path, 0, kMaxKeyBytes);
  if (text.size() == kMaxKeyBytes)
    text =
        trim(as_plain_text(text)).starts_with("-----BEGIN") ? host_.read(path, kMaxSettingsBytes).text : "";
  text = as_plain_text(std::move(text));
  const bool is_one_word = trim(text).find_first_of(" \n=:") == std::string::npos;
  if (is_one_word && detector_.secrecy_of(base_name(path)) > Secrecy::possible &&
      detector_.is_worth_hiding(trim(text)))
    return true;
  std::size_t secret = 0, rest = 0;
  bool has_key = false;
  for (const Credential& one : detector_.tokens(text)) {
    if (one.span.of(text) == trim(text)) return true;
    has_key = has_key || one.kind == kPrivateKey;
    secret += one.span.end - one.span.begin;
  }
  if (!has_key) return false;
  for (const std::string_view line : lines_of(text)) rest += line.starts_with("-----") ? 0 : line.size();
  return secret * 2 > rest;
}

Exposure Contents::exposure(const Subject& file) const {
  const Effect* const read = file.effect;
  if (read == nullptr || read->kind != EffectKind::read) return Exposure::value;
  const auto& written = facts_.query().analysis.written;
  FileText contents = host_.read(file.on_disk, kMaxSettingsBytes);
  const auto added = written.find(file.on_disk);
  if (!contents && added == written.end()) return Exposure::value;
  const std::string text =
      as_plain_text(std::move(contents.text)) + (added == written.end() ? "" : "\n" + added->second);
  if (seatbelt::contains(text, kHole)) return Exposure::value;

  if (read->selection && !read->selection->lines.empty() && !LineSearch(*read->selection).matches(text))
    return Exposure::none;
  const Settings settings(text, detector_);
  LineFilters filters = read->filters ? *read->filters : LineFilters();
  const std::string& folder = facts_.query().call.folder;
  const std::string printed =
      is_within(file.on_disk, folder) ? "." + file.on_disk.substr(folder.size()) : file.on_disk;
  Exposure most = settings.through(filters, printed);
  // A command that names a secret file to show all of it needs a look by the user, whatever it holds today.
  if (filters.empty() && !read->selection) most = std::max(most, Exposure::text);
  if (settings.is_understood()) return most;
  // Of a file in another format, any line may be the secret.
  std::erase_if(filters, only_selects);
  return std::max(most, exposure_of_secret("SECRET", filters, detector_));
}

}  // namespace seatbelt
