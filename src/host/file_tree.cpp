#include "host/file_tree.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/glob.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"

namespace seatbelt {
namespace {

/// A walk opens so many, for up to kMaxExpansion entries, however long earlier ones took.
constexpr std::size_t kFoldersOfEachWalk = 500;
/// The clock is read after so many entries, and a visitor asked whether it needs a folder after so many.
constexpr std::size_t kEntriesPerLook = 32, kEntriesPerOffer = 1'000;
/// A file that is larger, or that comes after this much, counts as one that the search prints from.
constexpr std::size_t kMaxGreppedBytes = 16U << 20U;
/// Asking git costs about as much as listing this many entries.
constexpr std::size_t kEntriesPerQuestion = 4'000;

/// The globs without choices. Those for paths, not base names, start with `*/`.
std::vector<std::string> plain_globs(const std::vector<std::string>& globs, bool include) {
  // One with more choices than can be spelled out includes all, and excludes nothing.
  constexpr std::size_t kMostChoices = 1000, kLongest = 2000;
  std::vector<std::string> plain;
  for (std::string_view glob : globs) {
    if (glob.starts_with("./")) glob.remove_prefix(2);
    std::vector<std::string> choices = expand_choices(replace_all(trim(glob, "/"), "**/", "{,*/}"));
    if (choices.size() > kMostChoices || glob.size() > kLongest) choices.assign(include ? 1 : 0, "*");
    for (const std::string& choice : choices) {
      plain.push_back(contains(choice, '/') && !choice.starts_with("*/") ? "*/" + choice : choice);
    }
  }
  return plain;
}

bool is_of_type(FileKind kind, Selection::Type type) {
  using enum Selection::Type;
  if (kind == FileKind::folder) return type == any || type == folder;
  return kind == FileKind::file ? type == any || type == file : type != folder;
}

bool matches_any(const std::vector<std::string>& globs, std::string_view path) {
  return std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) {
    return glob_match(glob, contains(glob, '/') ? path : base_name(path));
  });
}

/// If the folder passes the test, adds the outermost one below the root that holds it and passes too.
void note_outermost(const std::string& folder, const FileTree::FolderTest& test, Names& folders) {
  if (folder.empty() || !test(folder)) return;
  std::size_t end = folder.find('/', 1);
  while (end != folder.npos && !test(folder.substr(0, end))) end = folder.find('/', end + 1);
  folders.insert(folder.substr(0, end));
}

}  // namespace

const std::vector<FolderEntry>& Listings::of(const std::string& folder) {
  const auto [known, is_new] = folders_.try_emplace(folder);
  if (is_new) {
    known->second = host_.list(folder, kMaxTreeEntries);
    std::ranges::sort(known->second, {}, &FolderEntry::name);
  }
  return known->second;
}

FileTree::FileTree(Selection selection, bool whole_folders, Listings& listings)
    : selection_(std::move(selection)), whole_folders_(whole_folders), listings_(listings) {
  selection_.include = plain_globs(selection_.include, true);
  selection_.exclude = plain_globs(selection_.exclude, false);
  if (!selection_.lines.empty()) selection_.type = Selection::Type::file;
}

std::string FileTree::absolute(std::string_view path) const {
  return selection_.root == "/" && !path.empty() ? std::string(path) : selection_.root + std::string(path);
}

bool FileTree::is_included(std::string_view path) const {
  return !selection_.include.empty() && matches_any(selection_.include, absolute(path));
}

bool FileTree::passes_filters(std::string_view path) const {
  for (std::size_t at = 0; at < selection_.filters.size(); ++at) {
    const PathFilter& filter = selection_.filters[at];
    if (at == filters_.size()) filters_.emplace_back(filter.search);
    const auto passes = [&](std::string_view line) {
      return filter.inverted ? !filters_[at].is_exact() || !filters_[at].matches(line)
                             : filters_[at].matches(line);
    };
    const std::string_view below = path.substr(1);
    if (!passes(filter.start + std::string(below)) && !(selection_.hides_root && passes(below))) return false;
  }
  return true;
}

Truth FileTree::holds(const PathTest& test, std::string_view below, std::optional<FileKind> kind) const {
  using enum PathTest::Kind;
  const std::string printed = selection_.start + std::string(below.substr(1));
  if (test.kind == name || test.kind == path) {
    const std::string_view text = test.kind == name ? base_name(printed) : printed;
    const Truth found = glob_truth(test.text, text);
    return test.may_ignore_case ? either(found, both(Truth::maybe, glob_truth(lower(test.text), lower(text))))
                                : found;
  }
  if (!kind || test.kind == empty) return Truth::maybe;
  if (test.kind == size) {
    if (*kind != FileKind::file) return Truth::maybe;
    return truth(test.bytes == 0 || !listings_.host().read_part(absolute(below), test.bytes - 1, 1).empty());
  }
  if (test.kind == type) {
    // A link may be followed, and the kinds of special file are not told apart.
    if (*kind != FileKind::file && *kind != FileKind::folder) return Truth::maybe;
    return truth(is_of_type(*kind, test.type));
  }
  const Selection search{.lines = {test.text}, .syntax = Selection::Syntax::extended, .ignores_case = true};
  return regexes_.try_emplace(&test, search).first->second.matches(printed) ? Truth::maybe : Truth::no;
}

PathOutcome FileTree::outcome_at(std::string_view path, std::optional<FileKind> kind) const {
  if (!selection_.expression) return {Truth::yes};
  return evaluate(*selection_.expression, selection_.action,
                  [&](const PathTest& test) { return holds(test, path, kind); });
}

FileTree::Reach FileTree::reach(std::string_view path, FileKind kind) const {
  unsigned depth = 0;
  for (std::size_t end = 0; end < path.size();) {
    const bool hidden = path.substr(end).starts_with("/.");
    end = std::min(path.find('/', end + 1), path.size());
    const std::string_view step = path.substr(0, end);
    if (++depth > selection_.max_depth.value_or(depth)) return Reach::left_out;
    // As in ripgrep, a name that is asked for is searched even if it is hidden.
    if (hidden && selection_.skips_hidden && !is_included(step)) return Reach::left_out;
    if (matches_any(selection_.exclude, step)) return Reach::left_out;

    const FileKind kind_here = end < path.size() ? FileKind::folder : kind;
    const PathOutcome outcome = outcome_at(step, kind_here);
    const bool decides = whole_folders_ || end == path.size();
    if (decides && outcome.acts != Truth::no && is_of_type(kind_here, selection_.type) &&
        (selection_.include.empty() || is_included(step)) && passes_filters(step))
      return Reach::selected;
    if (outcome.prunes == Truth::yes) return Reach::left_out;
  }
  return Reach::passed_through;
}

bool FileTree::selects(std::string_view path, FileKind kind) const {
  return reach(path, kind) == Reach::selected;
}

bool FileTree::enters(const std::string& folder) const {
  // A folder at the greatest depth is reached, but nothing in it is.
  const auto depth = static_cast<unsigned>(std::ranges::count(folder, '/'));
  const Reach reached = reach(folder, FileKind::folder);
  const bool goes_deeper = depth < selection_.max_depth.value_or(depth + 1) && reached != Reach::left_out &&
                           outcome_at(folder + '/' + kHole, std::nullopt).acts != Truth::no;
  return goes_deeper || (whole_folders_ && reached == Reach::selected);
}

bool FileTree::prints_from(const std::string& file) {
  constexpr std::size_t kCostOfOpening = 4096;
  if (bytes_searched_ >= kMaxGreppedBytes) return true;
  if (!search_) search_.emplace(selection_);
  const FileText contents = listings_.host().read(file, kMaxGreppedBytes - bytes_searched_);
  bytes_searched_ += contents.text.size() + kCostOfOpening;
  if (contents) return search_->matches(contents.text);
  return contents.problem == FileText::Problem::too_large ||
         contents.problem == FileText::Problem::unreadable;
}

bool FileTree::confirms(const std::string& path) {
  if (selection_.lines.empty() && !selection_.skips_ignored) return true;
  const auto [known, is_new] = confirmed_.try_emplace(path);
  if (!is_new) return known->second;
  const std::string file = absolute(path);
  const auto is_ignored = [&] {
    return listings_.host().is_ignored(is_included(path) ? std::string(parent_path(file)) : file) &&
           !listings_.host().is_ignored(selection_.root);
  };
  known->second =
      (selection_.lines.empty() || prints_from(file)) && !(selection_.skips_ignored && is_ignored());
  return known->second;
}

bool FileTree::is_ignored_folder(const std::string& folder) const {
  return listings_.host().is_ignored(absolute(folder)) && !listings_.host().is_ignored(selection_.root);
}

bool FileTree::walk(const std::string& start, const Visitor& visit, const FolderTest& is_barren) {
  using Clock = std::chrono::steady_clock;
  // A visitor may walk too, and its time counts once.
  const Clock::time_point origin = Clock::now() - listings_.spent_;
  const auto is_late = [&] { return (listings_.spent_ = Clock::now() - origin) >= listings_.patience_; };
  const auto cut_short = [&] {
    if (!listings_.limit_)
      listings_.limit_ = "The folder " + absolute(start) + " holds too much to check in time.";
    return false;
  };
  std::size_t seen = 0, opened = 0;
  std::size_t next_question = kEntriesPerQuestion, next_offer = kEntriesPerOffer;
  Names barren;
  // Each folder shares its turn among those in it, so that a crowded one cannot use up the time.
  for (std::multimap<double, std::string> waiting{{1, start}}; !waiting.empty();
       waiting.erase(waiting.begin())) {
    const auto& [share, folder] = *waiting.begin();
    const auto is_left_out = [&, &here = folder] {
      return is_within_any(here, ignored_folders_) || is_within_any(here, barren);
    };
    if (is_left_out()) continue;
    if (selection_.skips_ignored && seen >= next_question) {
      next_question = seen + std::max(seen / 2, kEntriesPerQuestion);
      note_outermost(
          folder, [&](const std::string& one) { return is_ignored_folder(one); }, ignored_folders_);
    }
    if (is_barren && seen >= next_offer) {
      next_offer = seen + kEntriesPerOffer;
      note_outermost(folder, is_barren, barren);
    }
    if (is_left_out()) continue;
    ++opened;
    const std::vector<FolderEntry>& entries = listings_.of(absolute(folder));
    const double inner_share =
        share * static_cast<double>(1 + std::ranges::count(entries, FileKind::folder, &FolderEntry::kind));
    for (const FolderEntry& entry : entries) {
      if (++seen % kEntriesPerLook == 0 && is_late() && (opened > kFoldersOfEachWalk || seen > kMaxExpansion))
        return cut_short();
      const Step step = visit(folder, entry);
      if (step == Step::stop) return true;
      if (step == Step::skip_contents || entry.kind != FileKind::folder || entry.name == ".git") continue;
      std::string inner = folder + '/' + entry.name;
      if (enters(inner)) waiting.emplace(inner_share, std::move(inner));
    }
    if (entries.size() == kMaxTreeEntries || (opened > kFoldersOfEachWalk && waiting.size() > 1 && is_late()))
      return cut_short();
  }
  return true;
}

}  // namespace seatbelt
