#include "undo/store.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <stdexcept>
#include <utility>

#include "base/format.hpp"
#include "base/json.hpp"
#include "base/path.hpp"
#include "base/strings.hpp"
#include "host/places.hpp"
#include "host/shared_file.hpp"
#include "host/system_host.hpp"

namespace seatbelt::undo {
namespace {

constexpr std::string_view kFirstLine = "seatbelt-undo 1\n";
constexpr std::string_view kLastLine = "end\n";
constexpr std::string_view kPartSuffix = ".part";
constexpr std::size_t kBufferBytes = 256U << 10U;
/// A reflink shares whole blocks, so a large file starts at one.
constexpr std::uint64_t kBlockBytes = 4096;
constexpr mode_t kPermissions = 07777;

/// Adds up to `count` bytes to the text.
bool read_at(const Descriptor& file, std::uint64_t offset, std::size_t count, std::string& text) {
  const std::size_t start = text.size();
  text.resize(start + count);
  const ssize_t got = pread(file.get(), text.data() + start, count, static_cast<off_t>(offset));
  text.resize(start + static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
  return text.size() == start + count;
}

/// To the place where `to` stands. The kernel makes a reflink where it can.
bool copy_range(const Descriptor& from, std::uint64_t offset, std::uint64_t size, const Descriptor& to) {
  auto at = static_cast<off_t>(offset);
  const auto left = [&] { return static_cast<std::size_t>(offset + size - static_cast<std::uint64_t>(at)); };
#ifdef __linux__
  while (left() > 0 && copy_file_range(from.get(), &at, to.get(), nullptr, left(), 0) > 0) {
  }
#endif
  for (std::string piece; left() > 0; at += std::ssize(piece), piece.clear()) {
    if (!read_at(from, static_cast<std::uint64_t>(at), std::min(left(), kBufferBytes), piece) ||
        !write_all(to.get(), piece))
      return false;
  }
  return true;
}

std::vector<FolderEntry> names_in(const std::string& folder) { return SystemHost().list(folder, SIZE_MAX); }

/// A running total spares each call a look at every entry. A sweep corrects it.
void count_and_bound(const Settings& settings, std::uint64_t added, FileTime now) {
  const SharedFile usage(join_path(settings.folder, "usage"), SharedFile::Access::change);
  const std::string text = usage.read().value_or("");
  const auto fields = split_words(text);
  std::uint64_t bytes = fields.size() == 2 ? parse_unsigned(fields[0]) + added : UINT64_MAX;
  FileTime swept = fields.size() == 2 ? parse_integer(fields[1]).value_or(0) : 0;
  if (bytes > settings.bytes || now - swept > kDay * kSecond)
    std::tie(bytes, swept) = std::pair(sweep(settings, now), now);
  usage.overwrite(format_text("{:020} {:020}\n", bytes, swept));
}

}  // namespace

Settings settings_of(const Policy& policy, const Host& host) {
  Settings settings{undo_folder(host), policy.setting("undo", Layer::user) != "off"};
  const auto take = [&](std::string_view name, std::uint64_t& value, unsigned shift) {
    if (const auto given = policy.setting(name, Layer::user)) value = parse_unsigned(*given) << shift;
  };
  take("undo.max-days", settings.days, 0);
  take("undo.max-megabytes", settings.bytes, 20);
  take("undo.call-megabytes", settings.call_bytes, 20);
  settings.call_bytes = std::min(settings.call_bytes, settings.bytes);
  return settings;
}

std::vector<Entry> entries_in(const std::string& folder) {
  std::vector<Entry> entries;
  for (const FolderEntry& found : names_in(folder)) {
    const auto fields = split(found.name, '-');
    const auto time = fields.size() == 3 ? parse_integer(fields[0]) : std::nullopt;
    if (time && parse_integer(fields[2]))
      entries.push_back(
          {join_path(folder, found.name), std::string(fields[1]), *time, parse_unsigned(fields[2])});
  }
  std::ranges::sort(entries, {}, &Entry::time);
  return entries;
}

void discard(const std::string& folder, std::string_view id) {
  for (const Entry& entry : entries_in(folder)) {
    if (entry.id == id) unlink(entry.file.c_str());
  }
}

std::uint64_t sweep(const Settings& settings, FileTime now) {
  constexpr std::time_t kLongestWrite = 60 * kMinute;
  for (const FolderEntry& found : names_in(settings.folder)) {
    const std::string file = join_path(settings.folder, found.name);
    if (file.ends_with(kPartSuffix) && now / kSecond - time_written(file) > kLongestWrite)
      unlink(file.c_str());
  }
  const std::vector<Entry> entries = entries_in(settings.folder);
  std::uint64_t bytes = 0;
  for (const Entry& entry : entries) bytes += entry.size;
  // Room is left, or each later call would sweep again.
  const std::uint64_t most = bytes > settings.bytes ? settings.bytes / 10 * 9 : settings.bytes;
  for (const Entry& entry : entries) {
    const bool is_old = (now - entry.time) / kSecond / kDay >= static_cast<std::int64_t>(settings.days);
    if (entry.time >= now || (!is_old && bytes <= most)) break;
    if (unlink(entry.file.c_str()) == 0) bytes -= entry.size;
  }
  return bytes;
}

EntryWriter::EntryWriter(Settings settings, Heading heading)
    : settings_(std::move(settings)),
      heading_(std::move(heading)),
      part_(join_path(settings_.folder, heading_.id).append(kPartSuffix)) {
  JsonObject fields;
  fields.text("project", heading_.project)
      .text("call", heading_.call)
      .text("conversation", heading_.conversation);
  buffer_.append(kFirstLine).append(fields.str()) += '\n';
}

EntryWriter::~EntryWriter() {
  if (file_) unlink(part_.c_str());
}

void EntryWriter::flush() {
  if (!file_) file_ = open_file(part_, O_WRONLY | O_CREAT | O_EXCL);
  if (!file_ && errno == ENOENT && make_folders(settings_.folder))
    file_ = open_file(part_, O_WRONLY | O_CREAT | O_EXCL);
  if (!file_ || !write_all(file_.get(), buffer_)) throw_system_error("write to", settings_.folder);
  written_ += buffer_.size();
  buffer_.clear();
}

void EntryWriter::add_head(const Item& item, bool aligns) {
  const auto line = [&](std::uint64_t padding) {
    return format_text("{} {} {} {} {} {:04} {}\n", static_cast<char>(item.kind), item.mode & kPermissions,
                       item.modified, item.path.size(), item.detail.size(), padding, item.size);
  };
  const std::uint64_t padding =
      aligns ? (0 - (size() + line(0).size() + item.path.size() + item.detail.size())) % kBlockBytes : 0;
  buffer_.append(line(padding)).append(item.path).append(item.detail).append(padding, '\0');
}

void EntryWriter::add(const Item& item) {
  if (buffer_.size() >= kBufferBytes) flush();
  add_head(item, false);
  ++items_;
}

bool EntryWriter::add(const Item& item, const Descriptor& source) {
  const bool is_large = item.size >= kBufferBytes;
  if (is_large || buffer_.size() >= kBufferBytes) flush();
  const std::size_t buffered = buffer_.size();
  const auto start = static_cast<off_t>(written_);
  add_head(item, is_large);
  if (is_large) flush();
  const bool is_copied =
      is_large ? copy_range(source, 0, item.size, file_) : read_at(source, 0, item.size, buffer_);
  if (is_copied) {
    written_ += is_large ? item.size : 0;
    ++items_;
  } else if (!is_large) {
    buffer_.resize(buffered);
  } else {
    const int cause = errno;
    if (ftruncate(file_.get(), start) != 0 || lseek(file_.get(), start, SEEK_SET) != start)
      throw_system_error("write to", settings_.folder);
    written_ = static_cast<std::uint64_t>(start);
    errno = cause;
  }
  return is_copied;
}

bool EntryWriter::add_path(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return errno == ENOENT;
  Item item{.path = path, .mode = status.st_mode, .modified = status.st_mtime};
  if (S_ISREG(status.st_mode)) {
    const Descriptor source = open_file(path, O_RDONLY | O_NOFOLLOW);
    item.size = static_cast<std::uint64_t>(status.st_size);
    return source && add(item, source);
  }
  item.kind = S_ISLNK(status.st_mode) ? Item::Kind::link : Item::Kind::folder;
  if (S_ISLNK(status.st_mode)) item.detail = SystemHost().link_target(path).value_or("");
  // A pipe, a socket or a device holds nothing.
  if (S_ISLNK(status.st_mode) || S_ISDIR(status.st_mode)) add(item);
  return true;
}

void EntryWriter::commit() {
  if (items_ == 0) return;
  buffer_ += kLastLine;
  flush();
  const std::string name = format_text("{}/{}-{}-{}", settings_.folder, heading_.time, heading_.id, written_);
  if (rename(part_.c_str(), name.c_str()) != 0) throw_system_error("write to", settings_.folder);
  file_ = Descriptor();
  count_and_bound(settings_, written_, heading_.time);
}

EntryReader::EntryReader(const Entry& entry) : entry_(entry), file_(open_file(entry.file, O_RDONLY)) {
  struct stat status {};
  if (!file_ || fstat(file_.get(), &status) != 0) throw_system_error("read", entry.file);
  if (std::cmp_not_equal(status.st_size, entry.size)) fail("is not whole");
  if (const std::string first = line_at(0); first != kFirstLine)
    fail(first.starts_with("seatbelt-undo ") ? "is from a newer version of seatbelt" : "is damaged");
  const std::string line = line_at(kFirstLine.size());
  const Json fields = Json::parse_or_nothing(line);
  if (!fields.is_object()) fail("is damaged");
  heading_ = {entry.id, entry.time, fields["project"].text_or_empty(), fields["call"].text_or_empty(),
              fields["conversation"].text_or_empty()};
  first_item_ = kFirstLine.size() + line.size();
}

void EntryReader::fail(std::string_view cause) const {
  throw std::runtime_error(format_text("{} {}", printable(entry_.file), cause));
}

std::string EntryReader::line_at(std::uint64_t offset) const {
  std::string text;
  for (std::size_t step = 128;
       !contains(text, '\n') && step <= kBufferBytes && read_at(file_, offset + text.size(), step, text);)
    step *= 2;
  return text.substr(0, text.find('\n') + 1);
}

std::vector<Item> EntryReader::items() const {
  std::vector<Item> items;
  for (std::uint64_t at = first_item_;;) {
    const std::string line = line_at(at);
    if (line == kLastLine && at + line.size() == entry_.size) return items;
    const auto fields = split_words(line);
    if (fields.size() != 7 || fields[0].size() != 1 || !contains("fldacibs", fields[0])) fail("is damaged");
    const auto length = [&](std::size_t field) {
      return std::min(parse_unsigned(fields[field]), entry_.size);
    };
    Item item{.kind = static_cast<Item::Kind>(fields[0][0]),
              .mode = static_cast<mode_t>(parse_unsigned(fields[1])) & kPermissions,
              .modified = parse_integer(fields[2]).value_or(0),
              .size = length(6),
              .offset = at + line.size() + length(3) + length(4) + length(5)};
    const bool is_whole = item.offset + item.size < entry_.size &&
                          read_at(file_, at + line.size(), length(3), item.path) &&
                          read_at(file_, at + line.size() + length(3), length(4), item.detail);
    if (!is_whole || !item.path.starts_with('/') || contains(item.path, '\0') ||
        normalise_path(item.path) != item.path)
      fail("is damaged");
    at = item.offset + item.size;
    items.push_back(std::move(item));
  }
}

bool EntryReader::has_same_bytes(const Item& item, const Descriptor& other) const {
  std::string ours, theirs;
  for (std::uint64_t at = 0; at < item.size; at += kBufferBytes) {
    const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(item.size - at, kBufferBytes));
    ours.clear();
    theirs.clear();
    if (!read_at(file_, item.offset + at, count, ours) || !read_at(other, at, count, theirs) ||
        ours != theirs)
      return false;
  }
  return true;
}

bool EntryReader::copy_bytes(const Item& item, const Descriptor& to) const {
  return copy_range(file_, item.offset, item.size, to);
}

}  // namespace seatbelt::undo
