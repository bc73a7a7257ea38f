#include "host/packed_file.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <utility>

#include "base/cursor.hpp"
#include "base/path.hpp"

namespace seatbelt {
namespace {

constexpr std::size_t kPartBytes = 1U << 20U;

/// The first bytes of each format that is left to a program.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kDecompressors{
    {{"BZh", "bzip2"}, {"\3757zXZ", "xz"}, {"\x28\xB5\x2F\xFD", "zstd"}, {"\x04\x22\x4D\x18", "lz4"}}};

std::string_view up_to_nul(std::string_view field) { return field.substr(0, field.find('\0')); }

/// Takes the members' headers, as POSIX and GNU tar write them, off a growing text.
class TarLister {
 public:
  /// False once there is no more to list.
  bool add(std::string_view part) {
    bytes_ += part;
    while (at_ + kBlock <= bytes_.size()) {
      const std::string_view header = std::string_view(bytes_).substr(at_, kBlock);
      listing.is_complete = header.find_first_not_of('\0') == header.npos && !listing.names.empty();
      const std::string_view digits = trim(header.substr(124, 12), " ");
      std::size_t size = 0;
      if (header.substr(257, 5) != "ustar" ||
          std::from_chars(digits.begin(), digits.end(), size, 8).ec != std::errc())
        return false;
      const char type = header[156];
      if (contains("Lx", type) && at_ + kBlock + size > bytes_.size()) break;
      add_member(header, type, std::string_view(bytes_).substr(at_ + kBlock, size));
      at_ += kBlock + (size + kBlock - 1) / kBlock * kBlock;
    }
    const std::size_t done = std::min(at_, bytes_.size());
    bytes_.erase(0, done);
    at_ -= done;
    return true;
  }

  /// How many bytes of a member's data are still to come. The caller leaves them out.
  std::size_t skip_data() { return bytes_.empty() ? std::exchange(at_, 0) : 0; }

  ArchiveListing listing;

 private:
  void add_member(std::string_view header, char type, std::string_view data) {
    if (type == 'L') long_name_ = up_to_nul(data);
    if (Cursor records{data}; type == 'x' && (records.take_through(" path="), !records.done()))
      long_name_ = records.take_until_any("\n");
    if (contains("LKxg", type)) return;
    std::string name = std::exchange(long_name_, {});
    const std::string_view folder = header[262] == '\0' ? up_to_nul(header.substr(345, 155)) : "";
    if (name.empty()) name = join_path(folder.empty() ? "." : folder, up_to_nul(header.substr(0, 100)));
    listing.names.push_back(type == '5' ? name + '/' : name);
  }

  static constexpr std::size_t kBlock = 512;
  std::string bytes_, long_name_;
  std::size_t at_ = 0;
};

std::size_t number_at(std::string_view bytes, std::size_t at, std::size_t width) {
  std::size_t value = 0;
  while (width-- > 0 && at + width < bytes.size())
    value = value << 8U | static_cast<unsigned char>(bytes[at + width]);
  return value;
}

/// By its central directory, which the end of the file points to.
ArchiveListing list_zip(const std::string& path, const Host& host) {
  constexpr std::size_t kEntryBytes = 46, kTailBytes = 66U << 10U;
  std::size_t last = 0;
  for (std::size_t step = std::size_t{1} << 40U; step >= kPartBytes; step /= 2)
    last += host.read_part(path, last + step, 1).empty() ? 0 : step;
  const std::string tail = host.read_part(path, last - std::min(last, kTailBytes), kPartBytes + kTailBytes);
  const std::size_t end = tail.rfind("PK\5\6"), wide_end = tail.rfind("PK\6\6", end);
  ArchiveListing listing;
  if (end == tail.npos) return listing;
  std::size_t offset = number_at(tail, end + 16, 4);
  if (offset == 0xFFFFFFFF && wide_end != tail.npos) offset = number_at(tail, wide_end + 48, 8);
  for (const Timer timer(host);;) {
    const std::string part = host.read_part(path, offset, kPartBytes);
    std::string_view rest = part;
    while (rest.starts_with("PK\1\2")) {
      const std::size_t name_bytes = number_at(rest, 28, 2);
      const std::size_t bytes = kEntryBytes + name_bytes + number_at(rest, 30, 2) + number_at(rest, 32, 2);
      if (bytes > rest.size()) break;
      listing.names.emplace_back(up_to_nul(rest.substr(kEntryBytes, name_bytes)));
      rest.remove_prefix(bytes);
    }
    offset += part.size() - rest.size();
    listing.is_complete = rest.starts_with("PK\5\6") || rest.starts_with("PK\6\6");
    if (listing.is_complete || rest.size() == part.size()) return listing;
    listing.is_late = timer.is_over();
    if (listing.is_late) return listing;
  }
}

}  // namespace

bool read_unpacked(const std::string& path, const Host& host, const std::function<bool(std::string)>& visit) {
  std::size_t offset = 0;
  const auto next = [&] {
    return host.read_part(path, std::exchange(offset, offset + kPartBytes), kPartBytes);
  };
  std::string part = next();
  for (const auto& [start, program] : kDecompressors) {
    if (part.starts_with(start)) return host.decompress(program, path, visit);
  }
  if (!part.starts_with("\x1F\x8B")) {
    while (!part.empty() && visit(std::move(part))) part = next();
    return true;
  }
  constexpr int kGzipWindow = MAX_WBITS + 16;
  z_stream stream{};
  if (inflateInit2(&stream, kGzipWindow) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
  for (; !part.empty(); part = next()) {
    stream.next_in = reinterpret_cast<Bytef*>(part.data());
    stream.avail_in = static_cast<uInt>(part.size());
    do {
      std::string plain(kPartBytes, '\0');
      stream.next_out = reinterpret_cast<Bytef*>(plain.data());
      stream.avail_out = kPartBytes;
      const int status = inflate(&stream, Z_NO_FLUSH);
      plain.resize(kPartBytes - stream.avail_out);
      if (!visit(std::move(plain)) || (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR))
        return true;
      // Compressed files may be joined.
      if (status == Z_STREAM_END) inflateReset(&stream);
    } while (stream.avail_in > 0 || stream.avail_out == 0);
  }
  return true;
}

ArchiveListing list_archive(const std::string& path, const Host& host) {
  constexpr std::size_t kPlainBytes = 64U << 10U;
  const std::string opening = host.read_part(path, 0, kPlainBytes);
  if (opening.starts_with("PK\3\4")) return list_zip(path, host);
  TarLister tar;
  const Timer timer(host);
  const auto add = [&](const std::string& part) {
    if (part.empty() || !tar.add(part)) return false;
    tar.listing.is_late = timer.is_over();
    return !tar.listing.is_late;
  };
  if (opening.find("ustar", 257) == 257) {
    for (std::size_t offset = 0; add(host.read_part(path, offset, kPlainBytes));)
      offset += kPlainBytes + tar.skip_data();
  } else if (!read_unpacked(path, host, [&](const std::string& part) { return part.empty() || add(part); })) {
    tar.listing.is_late = timer.is_over();
  }
  return std::move(tar.listing);
}

}  // namespace seatbelt
