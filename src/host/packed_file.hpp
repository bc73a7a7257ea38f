// Files of any size that may be compressed, and the archives among them.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "host/host.hpp"

namespace seatbelt {

/// Hands `visit` the bytes part by part, without the compression of gzip, bzip2, xz, zstd or lz4, while it
/// returns true. False if they cannot all be had.
bool read_unpacked(const std::string& path, const Host& host, const std::function<bool(std::string)>& visit);

struct ArchiveListing {
  /// A folder's ends in a slash.
  std::vector<std::string> names;
  bool is_complete = false;
  /// It is incomplete for lack of time.
  bool is_late = false;
};

/// The members of a zip or tar archive.
ArchiveListing list_archive(const std::string& path, const Host& host);

}  // namespace seatbelt
