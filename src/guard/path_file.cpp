#include "guard/path_file.hpp"

#include <cstring>
#include <string_view>
#include <utility>

#include "guard/storage.hpp"
#include "text/path.hpp"
#include "text/strings.hpp"

namespace seatbelt {
namespace {

constexpr std::string_view kHeader = "seatbelt-paths 1\n";
/// Between a spill's folder and its names. No normalised path holds it.
constexpr std::string_view kBeforeNames = "//";
/// Making room leaves the file half full, so that the work is seldom repeated.
constexpr std::size_t kRoomyBytes = kMaxPathFileBytes / 2;

template <class Range>
std::string as_lines(const Range& paths) {
  std::string lines;
  for (const std::string& path : paths) lines.append(escape_line(path)).append("\n");
  return lines;
}

std::string encode(const Marks& marks) {
  std::string lines = as_lines(marks.trees.paths);
  for (const auto& [folder, names] : marks.spills) {
    lines.append(escape_line(std::string(folder).append(kBeforeNames).append(join(names, "/")))).append("\n");
  }
  return lines;
}

Marks decode(std::string_view lines) {
  Marks marks;
  for (const std::string_view escaped : split_words(lines, "\n")) {
    const std::string line = percent_decode(escaped);
    const std::size_t end = line.rfind(kBeforeNames);
    if (end == line.npos) {
      marks.trees.paths.insert(line);
    } else {
      const auto names = split_words(std::string_view(line).substr(end), "/");
      marks.spills.try_emplace(line.substr(0, end), names.begin(), names.end());
    }
  }
  return marks;
}

/// Those that may name the path or a folder above it, one path below it, and the spills.
std::string lines_around(std::string_view lines, const std::string& path) {
  const std::string inside = join_path(path, "");
  const bool has_spills =
      memmem(lines.data(), lines.size(), kBeforeNames.data(), kBeforeNames.size()) != nullptr;
  std::string kept;
  bool has_one_below = false;
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(line.size() + 1);
    const bool matters = path.starts_with(line) || (has_spills && contains(line, kBeforeNames)) ||
                         (line.starts_with(inside) && !std::exchange(has_one_below, true));
    if (matters) kept.append(line).append("\n");
  }
  return kept;
}

std::string forget_oldest(const std::string& lines) {
  return lines.size() <= kRoomyBytes ? lines : lines.substr(lines.find('\n', lines.size() - kRoomyBytes) + 1);
}

std::string widen(const std::string& lines) {
  Marks marks = decode(lines);
  if (encode({.spills = marks.spills}).size() > kRoomyBytes / 2) {
    for (const auto& spill : marks.spills) marks.trees.paths.insert(spill.first);
    marks.spills.clear();
  }
  // Relative and absolute paths have no folder in common, so two may be left.
  while (encode(marks).size() > kRoomyBytes && marks.trees.paths.size() > 2) {
    marks.trees.coarsen(marks.trees.paths.size() * 3 / 4);
  }
  return encode(marks);
}

bool append_lines(const std::string& file, const std::string& lines,
                  std::string (*make_room)(const std::string&)) {
  const SharedFile stored(file, SharedFile::Access::change);
  if (!stored) return false;
  const std::string header(kHeader);
  const std::size_t size = stored.size();
  if (size + header.size() + lines.size() <= kMaxPathFileBytes)
    return stored.append(size == 0 ? header + lines : lines);
  const std::string old = stored.read().value_or("");
  return stored.overwrite(header +
                          make_room(old.starts_with(header) ? old.substr(header.size()) + lines : lines));
}

}  // namespace

std::optional<StoredPaths> StoredPaths::read(const std::string& file) {
  auto text = SharedFile(file, SharedFile::Access::read).read();
  if (!text || !text->starts_with(kHeader) || !text->ends_with('\n')) return std::nullopt;
  StoredPaths paths;
  paths.text_ = std::move(*text);
  return paths;
}

const Marks& StoredPaths::around(std::string_view path) {
  // Decoding every line costs about as much as this many searches.
  constexpr unsigned kMostSearches = 24;
  if (text_.empty() || questions_ > kMostSearches) return decoded_;
  const std::string_view lines = std::string_view(text_).substr(kHeader.size());
  decoded_ = ++questions_ > kMostSearches ? decode(lines) : decode(lines_around(lines, escape_line(path)));
  return decoded_;
}

bool append_made(const std::string& file, const std::vector<std::string>& paths) {
  return append_lines(file, as_lines(paths), forget_oldest);
}

bool append_marks(const std::string& file, const Marks& marks) {
  return append_lines(file, encode(marks), widen);
}

}  // namespace seatbelt
