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

Marks decode(const std::vector<std::string_view>& lines) {
  Marks marks;
  for (const std::string_view escaped : lines) {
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

std::string forget_oldest(const std::string& lines) {
  return lines.size() <= kRoomyBytes ? lines : lines.substr(lines.find('\n', lines.size() - kRoomyBytes) + 1);
}

std::string widen(const std::string& lines) {
  Marks marks = decode(split_words(lines, "\n"));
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
  paths.text_ = std::make_shared<const std::string>(std::move(*text));
  const std::string_view lines = std::string_view(*paths.text_).substr(kHeader.size());
  paths.trees_ = split(lines, '\n');
  paths.trees_.pop_back();
  if (memmem(lines.data(), lines.size(), kBeforeNames.data(), kBeforeNames.size()) != nullptr) {
    for (const std::string_view line : std::exchange(paths.trees_, {}))
      (contains(line, kBeforeNames) ? paths.spills_ : paths.trees_).push_back(line);
  }
  return paths;
}

const Marks& StoredPaths::around(std::string_view path) {
  // Decoding every line costs about as much as this many searches.
  constexpr unsigned kMostSearches = 32;
  if (questions_ > kMostSearches) return decoded_;
  const bool takes_all = ++questions_ > kMostSearches;
  const std::string escaped = escape_line(path);
  std::vector<std::string_view> lines = spills_;
  bool has_one_below = false;
  for (const std::string_view line : trees_) {
    if (takes_all || is_within(escaped, line) ||
        (is_within(line, escaped) && !std::exchange(has_one_below, true)))
      lines.push_back(line);
  }
  decoded_ = decode(lines);
  return decoded_;
}

bool append_made(const std::string& file, const std::vector<std::string>& paths) {
  return append_lines(file, as_lines(paths), forget_oldest);
}

bool append_marks(const std::string& file, const Marks& marks) {
  return append_lines(file, encode(marks), widen);
}

}  // namespace seatbelt
