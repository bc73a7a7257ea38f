// The store of saved files: one entry for each call, in one file. docs/undo.md describes the format.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/files.hpp"
#include "host/host.hpp"
#include "policy/rules/policy.hpp"

namespace seatbelt::undo {

struct Settings {
  std::string folder;
  bool is_on = true;
  std::uint64_t days = 14, bytes = 2048ULL << 20U, call_bytes = 256ULL << 20U;
};

/// A project's policy has no say.
Settings settings_of(const Policy& policy, const Host& host);

/// What an entry says of its call.
struct Heading {
  /// As in the audit log.
  std::string id;
  FileTime time = 0;
  std::string project;
  /// Redacted.
  std::string call;
  /// The folder of its conversation.
  std::string conversation;
};

struct Item {
  /// `committed` is a file that git holds, and `absent` one that an undo made.
  enum class Kind : char {
    file = 'f',
    link = 'l',
    folder = 'd',
    absent = 'a',
    committed = 'c',
    index = 'i',
    branch = 'b',
    stash = 's',
  };

  Kind kind = Kind::file;
  /// Absolute, and through no link. For a branch or a stash, the repository.
  std::string path;
  /// A link's target; the repository of a committed file; for an index, the commit of HEAD; for a branch or
  /// a stash, its commit, a space and its name.
  std::string detail;
  mode_t mode = 0;
  std::int64_t modified = 0;
  /// Of its bytes in the entry.
  std::uint64_t size = 0, offset = 0;

  bool is_ref() const { return kind == Kind::branch || kind == Kind::stash; }
  // The two parts of the detail of an index, a branch or a stash.
  std::string commit() const { return detail.substr(0, detail.find(' ')); }
  std::string name() const { return detail.substr(detail.find(' ') + 1); }
};

/// An entry as its file's name describes it.
struct Entry {
  std::string file, id;
  FileTime time = 0;
  std::uint64_t size = 0;
};

/// Oldest first.
std::vector<Entry> entries_in(const std::string& folder);
/// Removes the entry of a call that will not run after all.
void discard(const std::string& folder, std::string_view id);
/// Removes what is too old, the oldest entries of a store that is too large, and what killed hooks left.
/// Returns the bytes that remain.
std::uint64_t sweep(const Settings& settings, FileTime now);

/// Writes an entry under a name that no reader looks at, and renames it once it is whole. Its memory does not
/// grow with the entry. The functions that add throw std::system_error if the store cannot be written.
class EntryWriter {
 public:
  EntryWriter(Settings settings, Heading heading);
  EntryWriter(const EntryWriter&) = delete;
  EntryWriter& operator=(const EntryWriter&) = delete;
  ~EntryWriter();

  /// One without bytes.
  void add(const Item& item);
  /// One with the first `item.size` bytes of the open file. False if those cannot be read.
  bool add(const Item& item, const Descriptor& source);
  /// Whatever lies at the path, without following a link or entering a folder. False if it cannot be read.
  bool add_path(const std::string& path);

  std::size_t items() const { return items_; }
  std::uint64_t size() const { return written_ + buffer_.size(); }
  /// Puts the entry into the store, unless it is empty.
  void commit();

 private:
  void add_head(const Item& item, bool aligns);
  void flush();

  Settings settings_;
  Heading heading_;
  std::string part_;
  Descriptor file_;
  std::string buffer_;
  std::uint64_t written_ = 0;
  std::size_t items_ = 0;
};

/// Throws std::runtime_error, with the file's name and the cause, for an entry that is not whole.
class EntryReader {
 public:
  explicit EntryReader(const Entry& entry);

  const Heading& heading() const { return heading_; }
  std::vector<Item> items() const;
  bool has_same_bytes(const Item& item, const Descriptor& other) const;
  /// On failure errno says why.
  bool copy_bytes(const Item& item, const Descriptor& to) const;

 private:
  [[noreturn]] void fail(std::string_view cause) const;
  std::string line_at(std::uint64_t offset) const;

  Entry entry_;
  Descriptor file_;
  Heading heading_;
  std::uint64_t first_item_ = 0;
};

}  // namespace seatbelt::undo
