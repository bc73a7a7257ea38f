#include "host/file_tree.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include "base/glob.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "effect/limits.hpp"

namespace seatbelt {
namespace {

/// The length of the bracket expression that starts the text, as POSIX reads it.
std::size_t bracket_length(std::string_view text) {
  std::size_t at = text.starts_with("[^") ? 3 : 2;
  for (; at < text.size() && text[at] != ']'; ++at) {
    if (text.substr(at - 1).starts_with("[:")) at = std::min(text.find(":]", at), text.size()) + 1;
  }
  return std::min(at + 1, text.size());
}

/// The length of the group that starts the text.
std::size_t group_length(std::string_view text) {
  std::size_t at = 1;
  for (unsigned depth = 1; at < text.size() && depth > 0;) {
    if (text[at] == '(') ++depth;
    if (text[at] == ')') --depth;
    at += text[at] == '\\' ? 2 : text[at] == '[' ? bracket_length(text.substr(at)) : 1;
  }
  return std::min(at, text.size());
}

/// Replaces what RE2 lacks of Perl's expressions by something that matches at least as much.
std::string widen(std::string_view expression) {
  std::string wider;
  // At the very start, what must come before the match may as well be part of it.
  if (expression.starts_with("(?<=")) {
    wider = "(?:";
    expression.remove_prefix(4);
  }
  while (!expression.empty()) {
    const auto starts = [&](std::string_view start) { return expression.starts_with(start); };
    std::size_t length = starts("\\") ? 2 : starts("[") ? bracket_length(expression) : 1;
    if (starts("(?=") || starts("(?!") || starts("(?<=") || starts("(?<!")) {
      length = group_length(expression);
      wider += "(?:)";
    } else if (!starts("\\K")) {
      wider += expression.substr(0, length);
    }
    expression.remove_prefix(std::min(length, expression.size()));
  }
  return wider;
}

/// In a basic expression a backslash gives these their meaning; in RE2 it takes it away.
constexpr std::string_view kReversed = "(){}|+?";

std::string translate(std::string_view expression, bool basic) {
  std::string translated = "(?m)";
  while (!expression.empty()) {
    const bool escaped = expression[0] == '\\' && expression.size() > 1;
    const char c = expression[escaped ? 1 : 0];
    const std::size_t length = escaped ? 2 : basic && c == '[' ? bracket_length(expression) : 1;
    const std::string_view piece = expression.substr(0, length);
    expression.remove_prefix(length);
    if (escaped && (c == '<' || c == '>')) {
      translated += "(?:\\b|[<>])";
    } else if (escaped && (c == '`' || c == '\'')) {
      translated += ".?";
    } else if (basic && contains(kReversed, c)) {
      translated.append(escaped ? "" : "\\").push_back(c);
    } else if (basic && !escaped && (c == '^' || c == '$')) {
      // An anchor or an ordinary character, depending on its place.
      translated += c == '^' ? "(?:^|\\^)" : "(?:$|\\$)";
    } else {
      translated += escaped ? std::string(piece) : replace_all(piece, "\\", "\\\\");
    }
  }
  return translated;
}

bool is_widened(std::string_view expression) {
  const auto has = [&](std::string_view part) { return contains(expression, part); };
  return std::ranges::any_of(std::array{"(?", "\\K", "\\<", "\\>", "\\`", "\\'"}, has);
}

constexpr std::size_t kMaxListedEntries = 3 * kMaxTreeEntries;
/// A file that is larger, or that comes after this much, counts as one that the search prints from.
constexpr std::size_t kMaxSearchedBytes = 16U << 20U;
/// Asking git costs about as much as listing this many entries.
constexpr std::size_t kEntriesPerQuestion = 4'000;

/// The globs without choices. Those for paths, not base names, start with `*/`.
std::vector<std::string> plain_globs(const std::vector<std::string>& globs) {
  std::vector<std::string> plain;
  for (std::string_view glob : globs) {
    if (glob.starts_with("./")) glob.remove_prefix(2);
    for (const std::string& choice : expand_choices(replace_all(trim(glob, "/"), "**/", "{,*/}"))) {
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

}  // namespace

LineSearch::LineSearch(const Selection& selection) : ignores_case_(selection.ignores_case) {
  const bool literal = selection.syntax == Selection::Syntax::literal;
  for (const std::string& lines : selection.lines) {
    for (const std::string_view expression : split(lines, '\n')) {
      const bool plain = literal || expression.find_first_of("\\^$.[]*+?(){}|") == expression.npos;
      if (contains(expression, '\0') || (!is_ascii(expression) && (ignores_case_ || !plain))) {
        plain_.emplace_back();
        is_exact_ = false;
      } else if (plain) {
        plain_.push_back(ignores_case_ ? lower(expression) : std::string(expression));
      } else {
        RE2::Options options(RE2::Latin1);
        options.set_log_errors(false);
        options.set_case_sensitive(!ignores_case_);
        const bool basic = selection.syntax == Selection::Syntax::basic;
        compiled_.push_back(std::make_shared<const RE2>(
            translate(basic ? std::string(expression) : widen(expression), basic), options));
        is_exact_ = is_exact_ && compiled_.back()->ok() && !is_widened(expression);
      }
    }
  }
}

bool LineSearch::matches(std::string_view text) const {
  const std::string lowered = ignores_case_ && !plain_.empty() ? lower(text) : std::string();
  const auto has_text = [&](const std::string& plain) {
    return contains(ignores_case_ ? lowered : text, plain);
  };
  const auto has_match = [&](const auto& expression) {
    return !expression->ok() || RE2::PartialMatch({text.data(), text.size()}, *expression);
  };
  return !text.empty() && (std::any_of(plain_.begin(), plain_.end(), has_text) ||
                           std::any_of(compiled_.begin(), compiled_.end(), has_match));
}

const std::vector<FolderEntry>* Listings::of(const std::string& folder) {
  if (const auto found = folders_.find(folder); found != folders_.end()) return &found->second;
  if (entries_ > kMaxListedEntries) return nullptr;
  std::vector<FolderEntry>& entries = folders_[folder] = host_.list(folder, kMaxTreeEntries + 1);
  std::sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
  entries_ += entries.size();
  return &entries;
}

FileTree::FileTree(Selection selection, bool whole_folders, Listings& listings)
    : selection_(std::move(selection)), whole_folders_(whole_folders), listings_(listings) {
  selection_.include = plain_globs(selection_.include);
  selection_.exclude = plain_globs(selection_.exclude);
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

Truth FileTree::holds(const PathTest& test, std::string_view printed, std::optional<FileKind> kind) const {
  using enum PathTest::Kind;
  if (test.kind == name || test.kind == path) {
    const std::string_view text = test.kind == name ? base_name(printed) : printed;
    const Truth found = glob_truth(test.text, text);
    return test.may_ignore_case ? either(found, both(Truth::maybe, glob_truth(lower(test.text), lower(text))))
                                : found;
  }
  if (!kind || test.kind == empty) return Truth::maybe;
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
  const std::string printed = selection_.start + std::string(path.substr(1));
  return evaluate(*selection_.expression, selection_.action,
                  [&](const PathTest& test) { return holds(test, printed, kind); });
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
  if (bytes_searched_ >= kMaxSearchedBytes) return true;
  if (!search_) search_.emplace(selection_);
  const FileText contents = listings_.host().read(file, kMaxSearchedBytes - bytes_searched_);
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

/// Notes the outermost ignored folder below the root that holds `folder`.
void FileTree::note_if_ignored(std::string_view folder) {
  const Host& host = listings_.host();
  if (folder.empty() || !host.is_ignored(absolute(folder)) || host.is_ignored(selection_.root)) return;
  std::size_t end = folder.find('/', 1);
  while (end != folder.npos && !host.is_ignored(absolute(folder.substr(0, end)))) {
    end = folder.find('/', end + 1);
  }
  ignored_folders_.emplace_back(folder.substr(0, end));
}

bool FileTree::walk(const std::string& start, const Visitor& visit) {
  std::size_t seen = 0;
  std::size_t next_question = kEntriesPerQuestion;
  for (std::deque<std::string> waiting{start}; !waiting.empty(); waiting.pop_front()) {
    const std::string& folder = waiting.front();
    if (selection_.skips_ignored && seen >= next_question) {
      next_question = seen + kEntriesPerQuestion;
      note_if_ignored(folder);
    }
    const auto holds_folder = [&](const std::string& ignored) { return is_within(folder, ignored); };
    if (std::any_of(ignored_folders_.begin(), ignored_folders_.end(), holds_folder)) continue;
    const std::vector<FolderEntry>* entries = listings_.of(absolute(folder));
    if (entries == nullptr) return false;
    for (const FolderEntry& entry : *entries) {
      if (++seen > kMaxTreeEntries) return false;
      const Step step = visit(folder, entry);
      if (step == Step::stop) return true;
      if (step == Step::skip_contents || entry.kind != FileKind::folder || entry.name == ".git") continue;
      std::string inner = folder + '/' + entry.name;
      if (enters(inner)) waiting.push_back(std::move(inner));
    }
  }
  return true;
}

}  // namespace seatbelt
