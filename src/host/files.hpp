// Whole files on the real disk. Judging reads through a Host instead.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "host/host.hpp"

namespace seatbelt {

inline constexpr mode_t kPrivateFolder = 0700;
inline constexpr mode_t kPrivateFile = 0600;
inline constexpr mode_t kOrdinaryFile = 0666;

/// Follows links, opens regular files only, and never blocks.
FileText read_file(const std::string& path, std::size_t max_bytes);
/// Completes "the file ...", as in "is not a regular file".
std::string_view describe(FileText::Problem problem);

/// Makes the folder and the missing ones above it. On failure errno says why.
bool make_folders(const std::string& folder, mode_t mode = kPrivateFolder);

/// Gives the file new contents in one step, or throws std::system_error and leaves it as it was.
/// A link stays a link, and an existing file keeps its mode and owner. A new file gets `new_mode`
/// less the umask, and its missing folders are as private as it is.
void replace_file(const std::string& path, std::string_view text, mode_t new_mode = kOrdinaryFile);

/// Throws std::system_error if the folder has been deleted.
std::string working_folder();
/// Normalised; a relative path starts at the working folder.
std::string absolute_path(std::string_view path);

}  // namespace seatbelt
