// Reads versions 2 to 4 of the format in gitformat-index(5), and writes version 3.
#include "host/git_index.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>

#include "effect/limits.hpp"
#include "host/descriptor.hpp"
#include "text/path.hpp"

namespace seatbelt::git {
namespace {

constexpr std::string_view kSignature = "DIRC";
constexpr std::size_t kHeaderBytes = 12;
constexpr std::size_t kHashBytes = 20;
/// Where an entry's flags start: after what `stat` said of the file, and its hash.
constexpr std::size_t kFlagsAt = 40 + kHashBytes;
constexpr std::size_t kHasMoreFlags = 0x4000;
constexpr std::size_t kNameLength = 0xFFF;

std::size_t big_endian(std::string_view bytes) {
  std::size_t number = 0;
  for (const char byte : bytes) number = number << 8U | static_cast<unsigned char>(byte);
  return number;
}

std::string header_for(std::size_t files) {
  std::string header(kSignature);
  for (const std::size_t number : {std::size_t{3}, files}) {
    for (const unsigned shift : {24, 16, 8, 0}) header += static_cast<char>(number >> shift);
  }
  return header;
}

/// Before version 4, one to eight NULs end an entry.
std::size_t padded(std::size_t bytes) { return (bytes + 8) / 8 * 8; }

class EntryReader {
 public:
  EntryReader(std::string_view entries, bool shares_prefixes)
      : rest_(entries), shares_prefixes_(shares_prefixes) {}

  /// False if the entry is damaged.
  bool next() {
    if (rest_.size() < kFlagsAt + 4) return false;
    const std::size_t flags = big_endian(rest_.substr(kFlagsAt, 2));
    fields_ = rest_.substr(0, kFlagsAt + ((flags & kHasMoreFlags) != 0 ? 4 : 2));
    rest_.remove_prefix(fields_.size());
    name_.resize(shares_prefixes_ ? name_.size() - std::min(take_number(), name_.size()) : 0);
    const std::string_view ending = rest_.substr(0, rest_.find('\0'));
    name_ += ending;
    const std::size_t length =
        shares_prefixes_ ? ending.size() + 1 : padded(fields_.size() + ending.size()) - fields_.size();
    rest_.remove_prefix(std::min(length, rest_.size()));
    return (flags & kNameLength) == std::min(name_.size(), kNameLength);
  }

  const std::string& name() const { return name_; }

  void copy_to(std::string& index) const {
    const std::size_t bytes = fields_.size() + name_.size();
    index.append(fields_).append(name_).append(padded(bytes) - bytes, '\0');
  }

  /// After the last entry. Only an extension whose name starts with a capital may be left out.
  bool has_only_optional_extensions() {
    while (rest_.size() >= kHashBytes + 8 && rest_[0] >= 'A' && rest_[0] <= 'Z') {
      rest_.remove_prefix(std::min(8 + big_endian(rest_.substr(4, 4)), rest_.size()));
    }
    return rest_.size() == kHashBytes;
  }

 private:
  /// How much of the previous name to drop: seven bits a byte, each byte but the last counting one more.
  std::size_t take_number() {
    std::size_t number = 0;
    for (bool more = true; more && !rest_.empty(); rest_.remove_prefix(1)) {
      const auto byte = static_cast<unsigned char>(rest_[0]);
      more = byte >= 0x80;
      number = (number << 7U | (byte & 0x7FU)) + (more ? 1 : 0);
    }
    return number;
  }

  std::string_view rest_, fields_;
  std::string name_;
  bool shares_prefixes_;
};

std::optional<IndexExcerpt> cut(std::string_view index, std::string_view path, std::time_t written) {
  const std::size_t version = big_endian(index.substr(4, 4));
  const std::size_t count = big_endian(index.substr(8, 4));
  if (!index.starts_with(kSignature) || version < 2 || version > 4 || count <= kMaxTreeEntries)
    return std::nullopt;
  IndexExcerpt excerpt{.written = written};
  EntryReader reader(index.substr(kHeaderBytes), version == 4);
  std::string entries;
  for (std::size_t at = 0; at < count; ++at) {
    if (!reader.next()) return std::nullopt;
    if (!path.empty() && !is_within(reader.name(), path)) continue;
    if (++excerpt.files > kMaxTreeEntries) return excerpt;
    reader.copy_to(entries);
  }
  if (!reader.has_only_optional_extensions()) return std::nullopt;
  // Only `git fsck` looks at the checksum.
  excerpt.text = header_for(excerpt.files) + entries.append(kHashBytes, '\0');
  return excerpt;
}

}  // namespace

std::optional<IndexExcerpt> excerpt_of(const std::string& index_file, std::string_view path) {
  struct stat status {};
  const Descriptor file = open_file(index_file, O_RDONLY);
  if (!file || fstat(file.get(), &status) != 0) return std::nullopt;
  const auto size = static_cast<std::size_t>(status.st_size);
  void* const start = size > kMaxTreeEntries * kFlagsAt
                          ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0)
                          : MAP_FAILED;
  if (start == MAP_FAILED) return std::nullopt;
  const std::shared_ptr<void> mapping(start, [size](void* mapped) { munmap(mapped, size); });
  return cut({static_cast<const char*>(start), size}, path, status.st_mtime);
}

}  // namespace seatbelt::git
