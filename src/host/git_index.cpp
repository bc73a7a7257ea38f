#include "host/git_index.hpp"

#include <zlib.h>

#include <charconv>
#include <climits>
#include <optional>

#include "base/cursor.hpp"
#include "base/strings.hpp"
#include "host/git.hpp"

namespace seatbelt::git {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kDigestBytes = 20;

std::size_t take_number(Cursor& cursor, std::size_t bytes) {
  std::size_t number = 0;
  for (const char byte : cursor.take(bytes)) number = number << 8U | static_cast<unsigned char>(byte);
  return number;
}

/// The digest of the tree that the index would be committed as; empty if it has none at hand. Nothing unless
/// it is a whole index of version 2, as gitformat-index(5) describes it, with SHA-1 and no flag on any file.
std::optional<std::string> tree_of_plain_index(const std::string& root, const Host& host) {
  constexpr std::size_t kMostBytes = 64U << 20U, kBeforeFlags = 60, kFixedBytes = 62, kLongName = 0xFFF;
  const FileText index = host.read(git_folder(root, host) + "/index", kMostBytes);
  Cursor cursor{index.text};
  if (!cursor.skip("DIRC\0\0\0\2"sv)) return std::nullopt;
  for (std::size_t left = take_number(cursor, 4); left > 0; --left) {
    cursor.take(kBeforeFlags);
    // The flags stand above the length of the name.
    const std::size_t length = take_number(cursor, 2);
    if (length >= kLongName || cursor.rest.find('\0') != length) return std::nullopt;
    cursor.take(length + 8 - (kFixedBytes + length) % 8);
  }
  std::string tree;
  while (cursor.rest.size() > kDigestBytes) {
    const std::string_view name = cursor.take(4);
    Cursor extension{cursor.take(take_number(cursor, 4))};
    // One in lower case changes what the entries mean.
    if (name[0] < 'A' || name[0] > 'Z') return std::nullopt;
    if (name == "TREE" && !contains(extension.take_through("\n"), '-')) tree = extension.take(kDigestBytes);
  }
  return cursor.rest.size() == kDigestBytes ? std::optional(tree) : std::nullopt;
}

/// Its digest. Empty unless the branch and its commit have files of their own, as after a commit.
std::string tree_of_head(const std::string& root, const Host& host) {
  const std::string common = common_git_folder(root, host);
  std::string head = host.read(git_folder(root, host) + "/HEAD", PATH_MAX).text;
  if (head.starts_with("ref: "))
    head = host.read(common + '/' + std::string(trim(head.substr(5))), PATH_MAX).text;
  if (head.size() != 2 * kDigestBytes + 1) return {};
  const std::string packed = host.read_part(
      common + "/objects/" + head.substr(0, 2) + '/' + std::string(trim(head.substr(2))), 0, 1024);
  std::string start(128, '\0');
  uLongf size = start.size();
  uncompress(reinterpret_cast<Bytef*>(start.data()), &size, reinterpret_cast<const Bytef*>(packed.data()),
             packed.size());
  Cursor commit{start};
  commit.take_through("\0tree "sv);
  std::string digest(kDigestBytes, '\0');
  for (char& byte : digest) {
    const std::string_view digits = commit.take(2);
    unsigned char value = 0;
    if (std::from_chars(digits.begin(), digits.end(), value, 16).ec != std::errc()) return {};
    byte = static_cast<char>(value);
  }
  return digest;
}

}  // namespace

bool surely_hides_no_file(const std::string& root, const Host& host) {
  return tree_of_plain_index(root, host).has_value();
}

bool surely_stages_nothing(const std::string& root, const Host& host) {
  const std::string tree = tree_of_plain_index(root, host).value_or("");
  return !tree.empty() && tree == tree_of_head(root, host);
}

}  // namespace seatbelt::git
