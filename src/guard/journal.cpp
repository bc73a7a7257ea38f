#include "guard/journal.hpp"

#include <algorithm>
#include <limits>

#include "base/cursor.hpp"
#include "base/format.hpp"
#include "base/hash.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "guard/history.hpp"
#include "guard/storage.hpp"
#include "host/git.hpp"
#include "host/shared_file.hpp"

namespace seatbelt {
namespace {

constexpr std::string_view kFirstLine = "seatbelt-journal 1\n";
/// Past this, the older half is forgotten.
constexpr std::size_t kMaxBytes = 480U << 10U;
constexpr std::size_t kMostWrites = 1000;
/// Larger files, and all but the first few of a call, are not recognised when git would restore them.
constexpr std::size_t kMaxDigestedBytes = 256U << 10U, kMostDigests = 32;
constexpr FileTime kNever = std::numeric_limits<FileTime>::max();
constexpr std::string_view kAuthored = "authored ";

std::string lines_for(const auto& authored) {
  std::string lines;
  for (const std::string& path : authored) lines.append(kAuthored).append(escape_line(path)) += '\n';
  return lines;
}

/// Keeps the newer half of the times. No authored file is forgotten: too many are widened to their folders.
std::string with_room(std::string_view journal) {
  PathSet authored;
  std::string times;
  for (const std::string_view line : split_words(journal.substr(journal.find('\n') + 1), "\n")) {
    if (line.starts_with(kAuthored)) {
      authored.paths.insert(percent_decode(line.substr(kAuthored.size())));
    } else {
      times.append(line) += '\n';
    }
  }
  while (lines_for(authored.paths).size() > kMaxBytes / 3 && authored.paths.size() > 1)
    authored.coarsen(authored.paths.size() * 3 / 4);
  return std::string(kFirstLine) + lines_for(authored.paths) +
         times.substr(times.find('\n', times.size() / 2) + 1);
}

}  // namespace

Journal::Journal(const std::string& conversation_folder, const Host& host)
    : file_(join_path(conversation_folder, "journal")), host_(host) {}

void Journal::append(const std::string& lines) const {
  const SharedFile file(file_, SharedFile::Access::change);
  const std::size_t size = file ? file.size() : 0;
  if (size + lines.size() <= kMaxBytes) {
    file.append(size == 0 ? std::string(kFirstLine) + lines : lines);
    return;
  }
  file.overwrite(with_room(file.read().value_or("") + lines));
}

void Journal::note_start(const Traces& traces) const {
  const bool moves_work = std::ranges::count(traces.marks, kMovedWork, &Traces::Mark::from) > 0;
  if (!traces.is_opaque && !moves_work && traces.writes.empty() && traces.authored.empty()) return;
  const FileTime now = time_now();
  std::string lines =
      traces.is_opaque || traces.writes.size() > kMostWrites ? "start " + std::to_string(now) + '\n' : "";
  if (moves_work) lines += "move " + std::to_string(now) + '\n';
  for (std::size_t at = 0; at < std::min(traces.writes.size(), kMostWrites); ++at) {
    const auto& [path, is_tree] = traces.writes[at];
    const FileKind kind = host_.kind(path);
    const FileTimes before = kind == FileKind::missing ? FileTimes{} : host_.times(path);
    const FileText file = kind == FileKind::file && at < kMostDigests ? host_.read(path, kMaxDigestedBytes)
                                                                      : FileText{FileText::Problem::missing};
    lines += format_text("write {} {} {:d} {} {} {}\n", now, quick_hash(path), is_tree, before.born,
                         before.changed, file ? quick_hash(file.text) : 0);
  }
  append(lines + lines_for(traces.authored));
}

void Journal::note_end() const { append("end " + std::to_string(time_now()) + '\n'); }

std::string_view Journal::lines() {
  if (!text_)
    text_ = std::make_unique<std::string>(SharedFile(file_, SharedFile::Access::read).read().value_or(""));
  return text_->starts_with(kFirstLine) ? std::string_view(*text_).substr(kFirstLine.size()) : "";
}

void Journal::load() {
  if (first_) return;
  FileTime first = kNever;
  for (Cursor rest{lines()}; !rest.done();) {
    Cursor line{rest.take_through("\n")};
    if (line.rest.starts_with(kAuthored)) continue;
    const std::string_view kind = line.take_through(" "), from_time = line.rest;
    const std::string_view digits = line.take_through(" ");
    // There are thousands of writes, and a call asks about few.
    if (kind == "write") write_lines_.emplace_back(parse_unsigned(line.take_through(" ")), from_time);
    if (kind == "write" && first != kNever) continue;
    const FileTime time = parse_integer(digits).value_or(0);
    first = std::min(first, time);
    if (kind == "start") starts_.push_back(time);
    if (kind == "move") last_move_ = time;
    if (kind == "end") ends_.push_back(time);
  }
  first_ = first;
  std::ranges::sort(starts_);
  std::ranges::sort(ends_);
  std::ranges::stable_sort(write_lines_, {}, &WriteLine::first);
}

std::vector<Journal::Write> Journal::writes_to(std::string_view path) {
  load();
  std::vector<Write> writes;
  for (const WriteLine& line :
       std::ranges::equal_range(write_lines_, quick_hash(path), {}, &WriteLine::first)) {
    const auto fields = split(line.second, ' ');
    const auto time = [&](std::size_t at) { return FileTime{parse_integer(fields[at]).value_or(0)}; };
    if (fields.size() == 6)
      writes.push_back({time(0), fields[2] == "1", {time(3), time(4)}, parse_unsigned(fields[5])});
  }
  return writes;
}

bool Journal::predates(const std::string& path) {
  load();
  // The clock of file times runs a little behind.
  const FileTime start = first_.value_or(kNever) - kSecond;
  for (std::string_view folder = parent_path(path); folder.size() > 1; folder = parent_path(folder)) {
    if (host_.times(std::string(folder)).born >= start) return false;
  }
  return host_.times(path).changed < start;
}

std::optional<FileTime> Journal::end_after(FileTime start) {
  load();
  const auto end = std::ranges::upper_bound(ends_, start);
  return end == ends_.end() ? std::nullopt : std::optional(*end);
}

bool Journal::is_moving_work() {
  load();
  return last_move_ != 0 && !end_after(last_move_);
}

bool Journal::was_busy(FileTime time) {
  const auto next = std::ranges::upper_bound(starts_, time);
  return next != starts_.begin() && time <= end_after(*(next - 1)).value_or(kNever);
}

/// Whether it is as a call left it that made a whole tree above it, by a copy or a move.
bool Journal::came_with_tree(std::string_view path, FileTime changed) {
  const auto made_it = [&](const Write& write) {
    return write.is_tree && write.before.changed == 0 && changed <= end_after(write.time).value_or(kNever);
  };
  for (path = parent_path(path); path.size() > 1; path = parent_path(path)) {
    const std::vector<Write> writes = writes_to(path);
    if (!writes.empty() && made_it(writes.back())) return true;
  }
  return false;
}

const Names& Journal::authored() {
  if (authored_) return *authored_;
  Names paths;
  for (Cursor rest{lines()}; !rest.done();) {
    if (Cursor line{rest.take_through("\n")}; line.skip(kAuthored)) paths.insert(percent_decode(line.rest));
  }
  return authored_.emplace(std::move(paths));
}

Truth Journal::was_unpacked(std::string_view path, std::string_view folder) {
  const std::vector<Write> writes = writes_to(folder);
  if (writes.empty() || !end_after(writes.back().time)) return Truth::maybe;
  Truth came = Truth::no;
  for (; path.size() > folder.size(); path = parent_path(path)) {
    const std::string at(path);
    if (host_.kind(at) == FileKind::missing) continue;
    const FileTimes times = host_.times(at);
    // Some programs write into the file that is there.
    const FileTime changed = host_.kind(at) == FileKind::file ? times.changed : 0;
    for (const Write& write : writes) {
      const auto is_during = [&](FileTime time) {
        return time >= write.time && time <= end_after(write.time);
      };
      if (is_during(times.born) || is_during(changed)) return Truth::yes;
    }
    // The call may have gone on in the background, so only another program's work is ruled out.
    if (!was_busy(times.born)) came = Truth::maybe;
  }
  return came;
}

bool Journal::is_own(const std::string& path, bool is_tracked) {
  // Goes back through the file's versions, as long as the conversation made each.
  FileTimes version = host_.times(path);
  const std::vector<Write> writes = writes_to(path);
  for (auto write = writes.rbegin(); write != writes.rend(); ++write) {
    const bool has_happened = version.changed != write->before.changed;
    if (!has_happened) continue;
    if (version.changed > end_after(write->time).value_or(kNever) && !was_busy(version.changed)) return false;
    version = write->before;
    if (version.changed == 0) return true;
    if (is_tracked && write->digest != 0 && git::committed_digest(path, host_) == write->digest) return true;
  }
  if (is_tracked) return false;
  // A folder changes whenever anything is put into it.
  const FileTime changed = host_.kind(path) == FileKind::folder ? version.born : version.changed;
  return (was_busy(version.born) && was_busy(changed)) ||
         (version.born != 0 && came_with_tree(path, changed));
}

}  // namespace seatbelt
